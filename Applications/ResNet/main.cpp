// Builds a ResNet-8 through nntrainer's C++ API, and trains it on Fashion-MNIST.

#include "images.h"

#include <model.h>

#include <cstdio>
#include <stdexcept>

using namespace ml::train;
using std::to_string;

namespace {

constexpr size_t batch_size = 64;

void check(const Model &model, int status) {
  if (status != ML_ERROR_NONE)
    throw std::runtime_error{model.getLastError()};
}

/// Each member adds layers, and returns the name of the last.
struct Builder {
  std::string add(const std::shared_ptr<Layer> &layer) {
    check(model, model.addLayer(layer));
    return layer->getName();
  }

  std::string convolution(const std::string &input, int filters, int size, int stride,
                          const std::string &activation) {
    add(layer::Convolution2D({"input_layers=" + input, "filters=" + to_string(filters),
                              "kernel_size=" + to_string(size), "stride=" + to_string(stride),
                              "padding=same", "disable_bias=true"}));
    return add(layer::BatchNormalization({"momentum=0.9", "activation=" + activation}));
  }

  std::string residual_block(const std::string &input, int filters, int stride) {
    const std::string first = convolution(input, filters, 3, stride, "relu");
    const std::string second = convolution(first, filters, 3, 1, "none");
    const std::string skip = stride == 1 ? input : convolution(input, filters, 1, stride, "none");
    return add(layer::Addition({"input_layers=" + second + "," + skip, "activation=relu"}));
  }

  Model &model;
};

std::unique_ptr<Model> resnet(size_t steps) {
  auto model =
      createModel(ModelType::NEURAL_NET, {"loss=cross", "batch_size=" + to_string(batch_size)});
  Builder b{*model};
  std::string x = b.convolution(b.add(layer::Input({"input_shape=1:28:28"})), 16, 3, 1, "relu");
  x = b.residual_block(x, 16, 1);
  x = b.residual_block(x, 32, 2);
  b.residual_block(x, 64, 2);
  b.add(layer::Pooling2D({"pooling=global_average", "flatten=true"}));
  b.add(layer::FullyConnected({"unit=10", "activation=softmax"}));

  const std::shared_ptr<Optimizer> adam = optimizer::Adam();
  adam->setLearningRateScheduler(optimizer::learning_rate::Cosine(
      {"max_learning_rate=0.005", "min_learning_rate=0", "decay_steps=" + to_string(steps)}));
  check(*model, model->setOptimizer(adam));
  check(*model, model->compile());
  check(*model, model->initialize());
  return model;
}

void show_epoch(void *trained) {
  Model &model = *static_cast<Model *>(trained);
  std::fprintf(stderr, "epoch %u: loss %.4f\n", model.getCurrentEpoch(), model.getTrainingLoss());
}

} // namespace

int main(int argc, char **argv) try {
  if (argc < 3 || argc > 5) {
    std::fprintf(stderr, "usage: %s DATA_FOLDER OUT.gguf [EPOCHS [IMAGES]]\n", argv[0]);
    return 2;
  }
  const std::string folder = argv[1];
  const size_t epochs = argc > 3 ? std::stoul(argv[3]) : 2;
  const size_t most = argc > 4 ? std::stoul(argv[4]) : 60'000;
  Images training{folder + "/train", most}, test{folder + "/t10k", most};

  const auto model = resnet(epochs * ((training.size() + batch_size - 1) / batch_size));
  check(*model, model->setDataset(DatasetModeType::MODE_TRAIN,
                                  createDataset(DatasetType::GENERATOR, Images::next, &training)));
  check(*model, model->setDataset(DatasetModeType::MODE_TEST,
                                  createDataset(DatasetType::GENERATOR, Images::next, &test)));
  check(*model,
        model->train({"epochs=" + to_string(epochs)}, {}, nullptr, show_epoch, model.get()));
  model->save(argv[2]);
  std::printf("test accuracy %.2f%%\n", model->getTestStats().accuracy);
} catch (const std::exception &error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
