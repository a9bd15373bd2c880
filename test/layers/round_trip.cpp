#include "test/layers/round_trip.h"

#include "test/layers/gradient_check.h"
#include "test/support/files.h"
#include "test/support/models.h"
#include "test/support/numbers.h"

#include <algorithm>

namespace nntrainer::test {
namespace {

/// Inputs feed the layer, and each of its outputs feeds an identity.
Description description_of(const LayerCase &layer, size_t outputs) {
  Description description;
  std::vector<std::string> inputs;
  for (const Shape &shape : layer.inputs)
    description.layers.push_back({inputs.emplace_back(fmt::format("in{}", inputs.size())),
                                  {{"type", "input"}, {"input_shape", shape.text()}}});
  description.model.set("batch_size", std::to_string(batch_of(layer)));
  description.model.set("input_layers", join(inputs, ","));

  description.layers.emplace_back(section_of(layer, "layer"))
      .set("input_layers", join(inputs, ","));
  for (size_t k = 0; k < outputs && outputs > 1; ++k)
    description.layers.push_back(
        {fmt::format("out{}", k),
         {{"type", "identity"}, {"input_layers", fmt::format("layer({})", k)}}});
  return description;
}

} // namespace

void check_round_trip(const LayerCase &given) {
  // A model's inputs all have the batch's size.
  LayerCase layer = given;
  for (Shape &shape : layer.inputs)
    shape[0] = batch_of(given);

  LayerHarness alone{layer};
  const RandomArguments arguments{layer, alone, batch_of(layer)};
  alone.forward(arguments.inputs, true, arguments.label); // moves any running statistics
  const Values expected = alone.forward(arguments.inputs, false)[0];

  const Description description = description_of(layer, alone.spec().outputs.size());
  Model model{description, {.threads = layer.threads}};
  for (size_t i = 0; i < alone.weight_count(); ++i)
    std::ranges::copy(alone.weight(i).values(), model.snapshot().weights[i].tensor.data());
  const std::vector<std::span<const float>> inputs{arguments.inputs.begin(),
                                                   arguments.inputs.end()};
  const Values before = predictions(model, inputs);
  // The engine may choose another layout, and so another order of sums.
  ASSERT_TRUE(near(std::span{before}.first(expected.size()), expected, 1e-5));

  const TempFolder folder;
  for (const std::string name : {"m.gguf", "m.safetensors", "m.bin"}) {
    model.save(folder.path(name), format_of(name));
    Model loaded{description, {.threads = layer.threads, .seed = 1}};
    loaded.load(folder.path(name), format_of(name));
    EXPECT_EQ(all_weights(loaded), all_weights(model)) << name;
  }
  const auto opened = Model::open(folder.path("m.gguf"), "", {}, {.threads = layer.threads});
  EXPECT_EQ(predictions(*opened, inputs), before);
}

} // namespace nntrainer::test
