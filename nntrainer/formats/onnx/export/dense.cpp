#include "nntrainer/formats/onnx/export/exporters.h"

#include "nntrainer/tensor/ops/matmul.h"

namespace nntrainer::onnx::exporting {
namespace {

void fully_connected(LayerExport &layer) {
  const HeldTensor values = adapted(layer, "weight", [](const Tensor &weight) { return weight; });
  const Name matrix = layer.weight_as("weight", values);
  const int64_t rank = layer.rank();
  layer.give(linear(layer, layer.input(0, rank), rank, matrix, "bias"), rank);
}

void matmul(LayerExport &layer) {
  const int64_t rank = layer.rank(2);
  const auto operand = [&](size_t index, std::string_view key) {
    const Name x = layer.input(index, rank);
    return layer.get<bool>(key)
               ? layer.out.transpose(x, rank == 2 ? Integers{0, 2, 1} : Integers{0, 1, 3, 2})
               : x;
  };
  layer.give(layer.out.op("MatMul", {operand(0, "transpose_a"), operand(1, "transpose_b")}), rank);
}

void embedding(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const Name ids = layer.indices_as(0, {layer.input_sizes(0)[2]});
  const Name rows = out.op("Gather", {layer.weight("Embedding"), ids});
  const auto scale = layer.get<float>("scale");
  layer.give(scale == 1 ? rows : out.op("Mul", {rows, out.scalar(scale)}), 2);
}

/// The table stays one tensor with that of an embedding.
Name logits(LayerExport &layer, int64_t rank) {
  const Name columns = layer.out.transpose(layer.weight("Embedding"), {1, 0});
  return layer.out.op("MatMul", {layer.input(0, rank), columns});
}

void unembedding(LayerExport &layer) { layer.give(logits(layer, layer.rank()), layer.rank()); }

void likeliest_tokens(LayerExport &layer) {
  const Name ids = layer.out.op("ArgMax", {logits(layer, 2)}, {{"axis", -1}, {"keepdims", 0}});
  layer.give(layer.out.cast(ids, ElementType::Float), 1);
}

Name expert_activation(LayerExport &layer, const Name &gate, const Name &up) {
  GraphWriter &out = layer.out;
  const auto limit = layer.find<float>("swiglu_limit");
  if (!limit)
    return out.op("Mul", {activated(out, gate, Activation::Swish), up});
  const Name g = out.op("Min", {gate, out.scalar(*limit)});
  const Name u = out.op("Clip", {up, out.scalar(-*limit), out.scalar(*limit)});
  const Name steep = out.op("Mul", {g, out.scalar(layer.get<float>("swiglu_alpha"))});
  return out.op(
      "Mul", {out.op("Mul", {g, out.op("Sigmoid", {steep})}), out.op("Add", {u, out.scalar(1)})});
}

/// Every expert sees every row, and those that were not chosen get a share of 0.
void mixture_of_experts(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const int64_t rank = layer.rank();
  const auto product = [&](const Name &x, const std::string &name, const std::string &number) {
    return linear(layer, x, rank, layer.weight(name + number), name + "_bias" + number);
  };
  const Name x = layer.input(0, rank), scores = product(x, "router", "");
  const bool normalizes = layer.get<bool>("normalize");
  const Names best = out.op_with_outputs(2, "TopK",
                                         {normalizes ? scores : out.op("Softmax", {scores}),
                                          out.integers({layer.get<int>("experts_per_token")})});
  const Name shares = out.op("ScatterElements",
                             {out.op("Mul", {scores, out.scalar(0)}), best[1],
                              normalizes ? out.op("Softmax", {best[0]}) : best[0]},
                             {{"axis", -1}});
  Names terms;
  for (int expert = 0, experts = layer.get<int>("experts"); expert < experts; ++expert) {
    const std::string number = std::to_string(expert);
    const Name gate = product(x, "gate", number), up = product(x, "up", number);
    terms.push_back(out.op("Mul", {product(expert_activation(layer, gate, up), "down", number),
                                   out.slice(shares, -1, expert, expert + 1)}));
  }
  layer.give(out.op("Sum", terms), rank);
}

void centroid_knn(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const auto features = static_cast<int64_t>(layer.values("map").tensor.size(1));
  const Name offsets = out.op("Sub", {layer.input_as(0, {1, features}), layer.weight("map")});
  const Name distances = out.op("ReduceL2", {offsets}, {{"axes", Integers{-1}}, {"keepdims", 0}});
  const Name is_unseen = out.op("Equal", {layer.weight("num_samples"), out.scalar(0)});
  layer.give(out.op("Where", {is_unseen, out.scalar(std::numeric_limits<float>::lowest()),
                              out.op("Neg", {distances})}),
             1);
}

constexpr Exporter exporters[] = {
    {"fully_connected", fully_connected},
    {"matmul", matmul},
    {"embedding", embedding},
    {"unembedding", unembedding},
    {"unembedding_loss", likeliest_tokens},
    {"mixture_of_experts", mixture_of_experts},
    {"centroid_knn", centroid_knn},
};

} // namespace

Name linear(LayerExport &layer, const Name &x, int64_t rank, const Name &matrix,
            std::string_view bias) {
  GraphWriter &out = layer.out;
  if (!layer.has_weight(bias))
    return out.op("MatMul", {x, matrix});
  return rank == 1 ? out.op("Gemm", {x, matrix, layer.weight(bias)})
                   : out.op("Add", {out.op("MatMul", {x, matrix}), layer.weight(bias)});
}

HeldTensor adapted(LayerExport &layer, std::string_view name, Tensor as_product(const Tensor &)) {
  const auto rank = layer.find<float>("lora_rank");
  if (!rank)
    return layer.values(name);
  HeldTensor merged = layer.copy_of(layer.values(name).tensor);
  ops::matmul(
      layer.cpu(), layer.values("loraA").tensor, layer.values("loraB").tensor,
      as_product(merged.tensor),
      {.alpha = layer.find<float>("lora_alpha").value_or(*rank) / *rank, .write = ops::Write::Add});
  return merged;
}

std::span<const Exporter> dense_exporters() { return exporters; }

} // namespace nntrainer::onnx::exporting
