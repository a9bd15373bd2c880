#include "nntrainer/graph/tensor_store.h"

namespace nntrainer {

HeldTensor HeldTensor::allocate(const Shape &shape, DataType type) {
  const auto memory = std::make_shared<AlignedBuffer>(bytes_of(type, shape.elements()));
  return {{memory->data(), shape, type}, memory};
}

void initialize_missing(TensorStore &weights, const Graph &graph, Random random) {
  weights.resize(graph.weights.size());
  for (size_t index = 0; index < weights.size(); ++index)
    if (const Weight &weight = graph.weights[index]; !weights[index]) {
      weights[index] = HeldTensor::allocate(weight.spec.shape);
      initialize(weights[index].tensor, weight.spec.initializer, random.fork(weight.name()));
    }
}

size_t zero_missing(TensorStore &state, const Graph &graph) {
  state.resize(graph.weights.size());
  size_t added = 0;
  for (size_t index = 0; index < state.size(); ++index)
    if (graph.weights[index].trains && !state[index]) {
      state[index] = HeldTensor::allocate(graph.weights[index].spec.shape);
      ++added;
    }
  return added;
}

} // namespace nntrainer
