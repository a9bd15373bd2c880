#include "nntrainer/models/named_weights.h"

#include "nntrainer/tensor/ops/packed_matrix.h"

#include <algorithm>
#include <map>

namespace nntrainer {
namespace {

bool is_adapter(const Graph &graph, const Weight &weight) {
  const auto is_adapted = [&](size_t other) {
    return graph.weights[other].spec.role == WeightRole::Adapted;
  };
  return weight.spec.role == WeightRole::Trained &&
         std::ranges::any_of(graph.nodes[weight.users.front()].weights, is_adapted);
}

/// Axes of size 1 move no value, so [in, unit] is also 1:1:in:unit.
bool same_arrangement(const Shape &a, const Shape &b) {
  const auto real_axes = [](const Shape &shape) {
    std::vector<size_t> sizes{shape.begin(), shape.end()};
    std::erase(sizes, 1);
    return sizes;
  };
  return real_axes(a) == real_axes(b);
}

} // namespace

std::vector<NamedTensor> named_tensors(const Graph &graph, const TensorStore &store,
                                       std::string_view suffix) {
  std::vector<NamedTensor> tensors;
  for (size_t index = 0; index < graph.weights.size(); ++index)
    if (store[index])
      tensors.push_back({graph.weights[index].name().append(suffix), store[index].tensor});
  return tensors;
}

TensorStore weights_by_name(const Graph &graph, std::span<const NamedWeight> tensors,
                            Frozen frozen) {
  std::map<std::string_view, HeldTensor> unclaimed{tensors.begin(), tensors.end()};
  TensorStore store(graph.weights.size());
  for (size_t index = 0; index < graph.weights.size(); ++index) {
    const Weight &weight = graph.weights[index];
    const auto found = unclaimed.extract(weight.name());
    if (!found && (frozen == Frozen::LeftOut ? !weight.trains : is_adapter(graph, weight)))
      continue;
    if (!found)
      fail("it has no tensor {}, which this model needs; are these another model's weights?",
           weight.name());
    Tensor &tensor = (store[index] = found.mapped()).tensor;
    if (tensor.type() != DataType::FP32 && !ops::PackedMatrix::can_hold(tensor.type()))
      fail("{} is {}, which is no type of weights", weight.name(), traits_of(tensor.type()).name);
    const Shape shape = weight.spec.shape_in(tensor.type());
    if (!same_arrangement(tensor.shape(), shape))
      fail("{} is {} in the file, but {} in this model; are these another model's weights?",
           weight.name(), tensor.shape().text(), shape.text());
    tensor = tensor.reshaped(shape);
  }
  if (!unclaimed.empty())
    fail("it has a tensor {}, which this model lacks; are these another model's weights?",
         unclaimed.begin()->first);
  return store;
}

} // namespace nntrainer
