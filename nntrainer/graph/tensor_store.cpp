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

TensorStore initial_weights(const Graph &graph, Random random) {
  TensorStore store{graph.weights.size()};
  for (size_t index = 0; const Weight &weight : graph.weights)
    initialize(store.allocate(index++, weight.spec.shape), weight.spec.initializer,
               random.fork(weight.name()));
  return store;
}

TensorStore zeros_for_trained(const Graph &graph) {
  TensorStore store{graph.weights.size()};
  for (size_t index = 0; index < graph.weights.size(); ++index)
    if (graph.weights[index].trains)
      store.allocate(index, graph.weights[index].spec.shape);
  return store;
}

} // namespace nntrainer
