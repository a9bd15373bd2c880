#pragma once

#include "nntrainer/graph/graph.h"

namespace nntrainer {

/// A tensor and what keeps its memory alive, such as a mapped file. Copies share the memory.
struct HeldTensor {
  /// Zeroed memory of its own.
  static HeldTensor allocate(const Shape &shape, DataType type = DataType::FP32);

  explicit operator bool() const { return tensor || packed; }

  Tensor tensor;
  std::shared_ptr<const void> owner;
  /// If set, this holds the values, and `tensor` tells only their type and their shape, [out, in].
  std::shared_ptr<const ops::WeightMatrix> packed;
  /// The values are read from their file at each use, and never written. Unless they are `packed`,
  /// `tensor` is a mapping of its own.
  bool is_streamed = false;
};

/// Tensors that outlive a step, by the number of the weight that they belong to: the weights
/// themselves, or one kind of optimizer state. An entry may be empty.
using TensorStore = std::vector<HeldTensor>;

/// Fills the empty entries of `weights` from their initializers, in FP32. Each draws from a stream
/// named after it, so adding a layer changes no other's start.
void initialize_missing(TensorStore &weights, const Graph &graph, Random random);

/// Gives zeros to each weight that trains and has no entry yet, and returns how many did.
size_t zero_missing(TensorStore &state, const Graph &graph);

} // namespace nntrainer
