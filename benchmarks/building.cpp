// Builds a chain of as many layers as the argument says through nntrainer's C++ API, which uses
// ours, and reads all their weights. scaling.py times it.

#include <model.h>

#include <cstdio>

using namespace ml::train;

int main(int argc, char **argv) {
  const auto model = createModel(ModelType::NEURAL_NET, {"loss=mse", "threads=1"});
  model->addLayer(layer::Input({"input_shape=16"}));
  std::vector<std::shared_ptr<Layer>> layers(argc > 1 ? std::stoul(argv[1]) : 1);
  for (auto &each : layers)
    model->addLayer(each = layer::FullyConnected({"unit=16", "activation=tanh"}));
  model->setOptimizer(optimizer::Adam());
  if (model->compile() != ML_ERROR_NONE || model->initialize() != ML_ERROR_NONE) {
    std::fprintf(stderr, "%s\n", model->getLastError().c_str());
    return 1;
  }

  size_t weights = 0;
  for (const auto &each : layers)
    weights += each->getWeights().size();
  std::printf("%zu weights\n", weights);
}
