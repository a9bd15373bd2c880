#pragma once

#include "nntrainer/graph/graph.h"

namespace nntrainer {

/// Tensors that outlive a step, by the number of the weight that they belong to: the weights
/// themselves, or one kind of optimizer state. An entry may be empty. Copies share memory.
class TensorStore {
public:
  explicit TensorStore(size_t count = 0) : tensors(count), owners(count) {}

  const Tensor &operator[](size_t index) const { return tensors[index]; }

  /// Gives the entry zeroed memory of its own.
  const Tensor &allocate(size_t index, const Shape &shape);
  /// Makes the entry a view of memory that `owner` keeps alive, such as a mapped file.
  void adopt(size_t index, const Tensor &tensor, std::shared_ptr<const void> owner);

private:
  std::vector<Tensor> tensors;
  std::vector<std::shared_ptr<const void>> owners;
};

/// Fills the empty entries of `weights` from their initializers. Each draws from a stream named
/// after it, so adding a layer changes no other's start.
void initialize_missing(TensorStore &weights, const Graph &graph, Random random);

/// Gives zeros to each weight that trains and has no entry yet, and returns how many did.
size_t zero_missing(TensorStore &state, const Graph &graph);

} // namespace nntrainer
