#include "nntrainer/models/language/own_model.h"

#include "nntrainer/models/pretrained/weight_views.h"

#include <algorithm>

namespace nntrainer {
namespace {

/// These treat each token alone, or know its position and remember the earlier ones.
constexpr std::string_view decoding_layers[] = {"activation",
                                                "addition",
                                                "cross_softmax",
                                                "dropout",
                                                "embedding",
                                                "fully_connected",
                                                "geglu",
                                                "grouped_query_attention",
                                                "identity",
                                                "input",
                                                "layer_normalization",
                                                "mixture_of_experts",
                                                "multiply",
                                                "position_embedding",
                                                "reglu",
                                                "rms_norm",
                                                "rotary",
                                                "swiglu",
                                                "unembedding"};

void check_kind(const Model &model) {
  const Graph &graph = model.graph;
  const Shape &in = graph.inputs.front().shape, &out = graph.outputs.front().shape;
  if (graph.inputs.size() > 1 || graph.outputs.size() > 1 || graph.inputs[0].index_limit < 256 ||
      out != Shape{in[0], 1, in[3], 256})
    fail("{} this is no language model: one from INI takes T bytes as the ids of an embedding, and "
         "gives 1:T:256",
         model.description.model.place());
  for (const Node &node : graph.nodes)
    if (std::ranges::count(decoding_layers, node.type) == 0)
      fail("{} {} cannot run token by token; a language model is made of {}", node.place, node.type,
           join(decoding_layers, ", "));
}

/// For one token, up to the logits.
Description for_decoding(const Description &trained) {
  Description description{.layers = trained.layers};
  for (Section &layer : description.layers) {
    const bool is_input = layer.find("input_shape") && !layer.find("input_layers");
    layer.erase("input_shape");
    layer.erase("distribute");
    if (is_input)
      layer.set("input_shape", "1:1:1");
  }
  Section &last = description.layers.back();
  const auto has = [&](std::string_view key, std::string_view value) {
    return last.find(key) && lower_case(last.find(key)->value) == value;
  };
  if (has("activation", "softmax"))
    last.set("activation", "none");
  if (has("type", "cross_softmax")) {
    last.set("type", "identity");
    last.erase("label_smoothing");
  }
  return description;
}

} // namespace

Pretrained as_language_model(Model &model) {
  check_kind(model);
  Pretrained result{.path = model.description.model.file,
                    .architecture = "nntrainer",
                    .description = for_decoding(model.description),
                    .context = model.graph.inputs[0].shape[3],
                    .vocabulary = 256,
                    .tokenizer = Tokenizer::bytes()};
  for (size_t index = 0; const Weight &weight : model.graph.weights)
    result.weights[weight.name()] = as_stored(model.cpu, weight, model.snapshot().weights[index++]);
  return result;
}

} // namespace nntrainer
