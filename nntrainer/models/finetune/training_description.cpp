#include "nntrainer/models/finetune/training_description.h"

#include "nntrainer/models/settings.h"

#include <algorithm>

namespace nntrainer {
namespace {

void set_default(Section &section, std::string_view key, std::string value) {
  if (!section.find(key))
    section.set(key, std::move(value));
}

bool is_adapted(const Section &layer) { return layer.find("lora_rank") != nullptr; }

} // namespace

Description for_training(Description description, size_t context, float adapter_dropout) {
  std::vector<Section> &layers = description.layers;
  const bool has_adapter = std::ranges::any_of(layers, is_adapted);
  for (Section &layer : layers) {
    const std::string type = layer.find("type")->value;
    if (type == "grouped_query_attention" || type == "position_embedding")
      layer.set("input_layers", layer.find("input_layers")->value + ", positions");
    if (type == "unembedding")
      layer.set("type", "unembedding_loss");
    if (has_adapter && !is_adapted(layer))
      layer.set("trainable", "false");
    if (is_adapted(layer) && adapter_dropout > 0)
      layer.set("lora_dropout", Value<float>::print(adapter_dropout));
  }
  layers.front().set("input_shape", fmt::format("1:1:{}", context));
  Section positions = layers.front();
  positions.name = "positions";
  layers.insert(layers.begin() + 1, std::move(positions));

  description.model.set("input_layers", "tokens, positions");
  set_default(description.model, "epochs", "3");
  set_default(description.model, "clip_grad_by_norm", "1");
  if (!description.optimizer)
    description.optimizer = Section{.name = "optimizer", .file = description.model.file};
  set_default(*description.optimizer, "type", "adam");
  if (lower_case(description.optimizer->find("type")->value) == "adam") { // as PyTorch has it
    set_default(*description.optimizer, "torch_ref", "true");
    set_default(*description.optimizer, "epsilon", "1e-8");
  }
  if (!description.scheduler)
    set_default(*description.optimizer, "learning_rate", has_adapter ? "5e-4" : "5e-5");
  return portable(std::move(description));
}

} // namespace nntrainer
