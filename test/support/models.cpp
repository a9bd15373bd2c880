#include "test/support/models.h"

#include "nntrainer/formats/ini.h"
#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/models/inference.h"

#include <algorithm>

namespace nntrainer::test {

std::string ini_text(std::string_view compact) {
  std::string text{compact};
  std::ranges::replace(text, ';', '\n');
  return text;
}

std::unique_ptr<Model> model_of(std::string_view compact, uint64_t seed,
                                std::vector<std::string> *warnings) {
  const Warn warn = [warnings](const std::string &message) {
    if (warnings)
      warnings->push_back(message);
  };
  return std::make_unique<Model>(parse_ini(ini_text(compact), "net.ini", warn),
                                 Environment{.threads = 2, .seed = seed, .warn = warn});
}

std::unique_ptr<Model> limited_model(std::string_view compact, size_t memory_limit) {
  const Environment environment{.threads = 2, .memory_limit = memory_limit};
  return std::make_unique<Model>(parse_ini(ini_text(compact), "net.ini", environment.warn),
                                 environment);
}

Values all_weights(Model &model) {
  Values values;
  for (const Weight &weight : model.graph.weights)
    std::ranges::copy(weight_named(model, weight.name()), std::back_inserter(values));
  return values;
}

Values weight_named(Model &model, std::string_view name) {
  for (size_t index = 0; index < model.graph.weights.size(); ++index)
    if (model.graph.weights[index].name() == name) {
      const HeldTensor floats = in_type(model.cpu, model.graph.weights[index],
                                        model.snapshot().weights[index], DataType::FP32);
      const auto values = floats.tensor.values();
      return {values.begin(), values.end()};
    }
  fail("the test names no weight: {}", name);
}

Values predictions(Model &model, const std::vector<std::span<const float>> &inputs) {
  Values values;
  predict(model, *model.open_data({.arrays = inputs}, false),
          [&](size_t, std::span<const Tensor> outputs) {
            std::ranges::copy(outputs[0].values(), std::back_inserter(values));
          });
  return values;
}

} // namespace nntrainer::test
