#include "nntrainer/formats/onnx/export/exporters.h"

#include <cmath>

namespace nntrainer::onnx::exporting {
namespace {

/// [rows, heads·size] as [heads, rows, size], or for keys as [heads, size, rows].
Name as_heads(GraphWriter &out, const Name &x, int64_t rows, int64_t heads, int64_t width,
              bool are_keys = false) {
  return out.transpose(out.reshape(x, {rows, heads, width / heads}),
                       are_keys ? Integers{0, 2, 3, 1} : Integers{0, 2, 1, 3});
}

Name joined_heads(GraphWriter &out, const Name &x, int64_t rows, int64_t width) {
  return out.reshape(out.transpose(x, {0, 2, 1, 3}), {rows, width});
}

Name scores_of(GraphWriter &out, const Name &queries, const Name &key_columns, float scale) {
  const Name products = out.op("MatMul", {queries, key_columns});
  return scale == 1 ? products : out.op("Mul", {products, out.scalar(scale)});
}

float inverse_root(int64_t width) { return 1 / std::sqrt(static_cast<float>(width)); }

/// Each query sees the keys up to its own; only `window` of them, unless that is 0.
Name causal(GraphWriter &out, const Name &scores, size_t queries, size_t keys, size_t window = 0) {
  const auto mask = HeldTensor::allocate({queries, keys});
  for (size_t query = 0; query < queries; ++query)
    for (size_t key = 0; key < keys; ++key)
      if (key > query || (window > 0 && query - key >= window))
        mask.tensor(query, key) = -INFINITY;
  const Shape &shape = mask.tensor.shape();
  return out.op("Add",
                {scores, out.initializer("causal_mask", mask, {shape.begin(), shape.end()})});
}

/// A query that sees no key attends to nothing.
Name masked_softmax(GraphWriter &out, const Name &scores, const Name &mask) {
  const Name shares = out.op("Softmax", {out.op("Add", {scores, mask})});
  return out.op("Where", {out.op("IsNaN", {shares}), out.scalar(0), shares});
}

void attention(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const int heads = layer.get<int>("num_heads");
  const auto operand = [&](size_t index, bool are_keys = false) {
    const Integers sizes = layer.input_sizes(index);
    if (heads > 1)
      return as_heads(out, layer.input(index, 2), sizes[1], heads, sizes[2], are_keys);
    return are_keys ? out.transpose(layer.input(index, 3), {0, 1, 3, 2}) : layer.input(index, 3);
  };
  const size_t key = layer.inputs.size() > 2 ? 2 : 1;
  const Integers queries = layer.input_sizes(0);
  const int64_t width = layer.get<bool>("scaled_dot_product") ? queries[2] / heads : 1;
  Name scores = scores_of(out, operand(0), operand(key, true),
                          layer.get<float>("scale") * inverse_root(width));
  if (layer.get<bool>("causal_mask"))
    scores = causal(out, scores, queries[1], layer.input_sizes(key)[1]);
  const Name shares = layer.inputs.size() == 4 ? masked_softmax(out, scores, layer.input(3, 3))
                                               : out.op("Softmax", {scores});
  const Name context = out.op("MatMul", {shares, operand(1)});
  if (heads > 1)
    layer.give(joined_heads(out, context, queries[1], layer.input_sizes(1)[2]), 2);
  else
    layer.give(context, 3);
}

void multi_head_attention(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const int heads = layer.get<int>("num_heads");
  const auto width_of = [&](const std::string &name) {
    return static_cast<int64_t>(layer.values(name + "_weight").tensor.size(1));
  };
  const auto project = [&](const Name &x, const std::string &name) {
    return linear(layer, x, 2, layer.weight(name + "_weight"), name + "_bias");
  };
  const auto branch = [&](size_t index, const std::string &name) {
    return as_heads(out, project(layer.input(index, 2), name), layer.input_sizes(index)[1], heads,
                    width_of(name), name == "key_fc");
  };
  const Name queries = branch(0, "query_fc"), keys = branch(1, "key_fc");
  const Name values = branch(2, "value_fc");

  const Name scores = scores_of(out, queries, keys, inverse_root(width_of("key_fc") / heads));
  const Name shares = layer.inputs.size() == 4 ? masked_softmax(out, scores, layer.input(3, 3))
                                               : out.op("Softmax", {scores});
  const Name context = joined_heads(out, out.op("MatMul", {shares, values}),
                                    layer.input_sizes(0)[1], width_of("value_fc"));
  layer.give(project(context, "fc"), 2);
  if (layer.choice("return_attention_weight") != "none")
    layer.give(layer.get<bool>("average_attention_weight")
                   ? out.op("ReduceMean", {shares}, {{"axes", Integers{1}}})
                   : shares,
               3);
}

/// Each position of 0 starts a text, whose tokens see no other's.
Name within_texts(LayerExport &layer, const Name &scores, int64_t tokens) {
  GraphWriter &out = layer.out;
  const Name starts = out.op("Equal", {layer.indices_as(3, {1, 1, tokens}), out.integers({0})});
  const Name texts = out.op("CumSum", {out.cast(starts, ElementType::Int64), out.integers({3})});
  return out.op("Where", {out.op("Equal", {texts, out.transpose(texts, {0, 1, 3, 2})}), scores,
                          out.scalar(-INFINITY)});
}

Name softmax_with_sinks(LayerExport &layer, const Name &scores, int64_t heads, int64_t tokens) {
  GraphWriter &out = layer.out;
  const Name sinks = out.op(
      "Pad", {layer.weight("sinks", Integers{heads, 1, 1}), out.integers({0, 0, tokens, 0, 0, 0})});
  const Name wider = out.op("Pad", {scores, out.integers({0, 0, 0, 0, 0, 0, 0, 1})});
  return out.slice(out.op("Softmax", {out.op("Add", {wider, sinks})}), 3, 0, tokens);
}

void grouped_query_attention(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const int64_t tokens = layer.input_sizes(0)[1], width = layer.input_sizes(0)[2];
  const int heads = layer.get<int>("num_heads");
  const int key_heads = layer.find<int>("num_kv_heads").value_or(heads);
  const auto shared = [&](size_t index) {
    Name own = as_heads(out, layer.input(index, 2), tokens, key_heads, width / heads * key_heads,
                        index == 1);
    if (key_heads == heads)
      return own;
    Integers sources;
    while (std::ssize(sources) < heads)
      sources.push_back(std::ssize(sources) / (heads / key_heads));
    return out.op("Gather", {own, out.integers(sources)}, {{"axis", 1}});
  };
  const Name queries = as_heads(out, layer.input(0, 2), tokens, heads, width);
  const Name keys = shared(1), values = shared(2);

  const float scale = layer.find<float>("scale").value_or(inverse_root(width / heads));
  Name scores = causal(out, scores_of(out, queries, keys, scale), tokens, tokens,
                       layer.get<size_t>("window"));
  if (layer.inputs.size() == 4)
    scores = within_texts(layer, scores, tokens);
  const Name shares = layer.has_weight("sinks") ? softmax_with_sinks(layer, scores, heads, tokens)
                                                : out.op("Softmax", {scores});
  layer.give(joined_heads(out, out.op("MatMul", {shares, values}), tokens, width), 2);
}

void mol_attention(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const int64_t rows = layer.input_sizes(1)[1];
  const Name hidden =
      out.op("Tanh", {linear(layer, layer.input(0, 2), 2, layer.weight("fc_w"), "fc_bias")});
  const Names mixture = out.op_with_outputs(
      3, "Split", {out.op("MatMul", {hidden, layer.weight("fc_proj_w")})}, {{"axis", 2}});
  const Name means = out.op("Add", {layer.input(2, 2), out.op("Exp", {mixture[0]})});
  const Name scales = out.op("Add", {out.op("Exp", {mixture[1]}), out.scalar(1e-8f)});

  // Row u lies between the borders u - 1 and u.
  std::vector<float> borders;
  while (std::ssize(borders) <= rows)
    borders.push_back(static_cast<float>(borders.size()) + 0.5f);
  const Name offsets = out.op("Sub", {out.floats(borders, {rows + 1, 1}), means});
  const Name below = out.op("Sigmoid", {out.op("Div", {offsets, scales})});
  const Name masses =
      out.op("Sub", {out.slice(below, 1, 1, rows + 1), out.slice(below, 1, 0, rows)});
  Name scores =
      out.op("MatMul", {out.op("Softmax", {mixture[2]}), out.transpose(masses, {0, 2, 1})});
  if (layer.inputs.size() == 4) {
    borders.pop_back();
    const Name counts = out.op("Less", {out.floats(borders, {rows}), layer.input(3, 2)});
    scores = out.op("Where", {counts, scores, out.scalar(0)});
  }
  layer.give(out.op("MatMul", {scores, layer.input(1, 2)}), 2);
  if (layer.node.outputs.size() > 1)
    layer.give(means, 2);
}

constexpr Exporter exporters[] = {
    {"attention", attention},
    {"multi_head_attention", multi_head_attention},
    {"grouped_query_attention", grouped_query_attention},
    {"mol_attention", mol_attention},
};

} // namespace

std::span<const Exporter> attention_exporters() { return exporters; }

} // namespace nntrainer::onnx::exporting
