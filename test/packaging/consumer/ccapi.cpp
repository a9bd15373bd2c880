#include <model.h>

#include <cmath>
#include <iostream>

namespace {

int next_sample(float **input, float **label, bool *last, void *counter) {
  const int sample = (*static_cast<int *>(counter))++ % 4;
  input[0][0] = sample >> 1;
  input[0][1] = sample & 1;
  label[0][0] = 2 * input[0][0] - input[0][1];
  *last = sample == 3;
  return 0;
}

} // namespace

int main(int, char **argv) {
  using namespace ml::train;
  int counter = 0;
  const auto model = createModel(ModelType::NEURAL_NET);
  if (model->loadFromConfig(argv[1]) || model->compile() || model->initialize() ||
      model->setDataset(DatasetModeType::MODE_TRAIN,
                        createDataset(DatasetType::GENERATOR, next_sample, &counter)) ||
      model->train())
    return 1;

  float question[] = {3, 2};
  const float answer = model->inference(1, {question})[0][0];
  std::cout << "ml::train: 2 * 3 - 2 = " << answer << '\n';
  return std::abs(answer - 4) < 0.01 ? 0 : 1;
}
