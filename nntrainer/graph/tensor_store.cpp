#include "nntrainer/graph/tensor_store.h"

namespace nntrainer {

const Tensor &TensorStore::allocate(size_t index, const Shape &shape) {
  const auto memory = std::make_shared<AlignedBuffer>(bytes_of(DataType::FP32, shape.elements()));
  adopt(index, {memory->data(), shape}, memory);
  return tensors[index];
}

void TensorStore::adopt(size_t index, const Tensor &tensor, std::shared_ptr<const void> owner) {
  tensors[index] = tensor;
  owners[index] = std::move(owner);
}

void initialize_missing(TensorStore &weights, const Graph &graph, Random random) {
  for (size_t index = 0; index < graph.weights.size(); ++index)
    if (const Weight &weight = graph.weights[index]; !weights[index])
      initialize(weights.allocate(index, weight.spec.shape), weight.spec.initializer,
                 random.fork(weight.name()));
}

size_t zero_missing(TensorStore &state, const Graph &graph) {
  size_t added = 0;
  for (size_t index = 0; index < graph.weights.size(); ++index)
    if (graph.weights[index].trains && !state[index]) {
      state.allocate(index, graph.weights[index].spec.shape);
      ++added;
    }
  return added;
}

} // namespace nntrainer
