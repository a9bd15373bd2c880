#pragma once

#include "nntrainer/graph/tensor_store.h"
#include "nntrainer/optimizers/optimizer.h"

namespace nntrainer {

/// Turns gradients into changes of the weights. A weight is updated as its gradient arrives,
/// unless clipping must first see the others or accumulation waits for more batches.
class Updater {
public:
  /// `state` has a store for each of the optimizer's state names.
  Updater(const Graph &graph, const TensorStore &weights, const Optimizer &optimizer,
          std::span<const TensorStore> state, bool accumulates, Cpu &cpu);

  /// Before a backward pass. The weights change only in a batch that `ends_step`, as if all the
  /// step's samples had been one batch.
  void begin_batch(size_t samples, bool ends_step, size_t step, float learning_rate);
  void take(size_t weight, const Tensor &gradient);
  /// After the backward pass.
  void end_batch();

private:
  void apply(size_t weight, const Tensor &gradient, float scale);

  const Graph &graph;
  const TensorStore &weights;
  const Optimizer &optimizer;
  std::span<const TensorStore> state;
  Cpu &cpu;

  /// Sums of gradients, each weighted by its batch's size.
  std::optional<TensorStore> sums;
  /// The gradients that wait for the norm of all of them.
  std::vector<std::pair<size_t, Tensor>> clipped;
  std::vector<Tensor> state_views;

  size_t batch_samples = 0, step_samples = 0;
  bool ends_step = true;
  size_t step = 0;
  float learning_rate = 0;
};

/// What the regularizers add to the reported loss: λ·‖W‖/2 for each weight. The norm is not
/// squared, as in nntrainer.
double regularization_loss(const Graph &graph, const TensorStore &weights, Cpu &cpu);

} // namespace nntrainer
