#include "nntrainer/graph/updater.h"

#include "nntrainer/graph/paging.h"
#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"

#include <cmath>

namespace nntrainer {

Updater::Updater(const Graph &graph, const TensorStore &weights, const Optimizer &optimizer,
                 std::span<const TensorStore> state, bool accumulates, Cpu &cpu)
    : graph{graph}, weights{weights}, optimizer{optimizer}, state{state}, cpu{cpu},
      state_views(state.size()) {
  if (accumulates)
    zero_missing(sums.emplace(), graph);
  clipped.reserve(graph.weights.size());
}

void Updater::begin_batch(size_t samples, bool is_last, size_t step_number, float rate) {
  step_samples = samples + (ends_step ? 0 : step_samples);
  batch_samples = samples;
  ends_step = is_last;
  step = step_number;
  learning_rate = rate;
  clipped.clear();
}

void Updater::take(size_t weight, const Tensor &gradient) {
  const Tensor &total = sums ? (*sums)[weight].tensor : gradient;
  if (sums)
    ops::scale(cpu, gradient, static_cast<float>(batch_samples), total,
               step_samples == batch_samples ? ops::Write::Overwrite : ops::Write::Add);
  if (!ends_step)
    return;
  if (graph.weights[weight].clip_norm > 0)
    clipped.emplace_back(weight, total);
  else
    apply(weight, total, 1);
}

void Updater::end_batch() {
  double squares = 0;
  for (const auto &[weight, gradient] : clipped)
    squares += ops::sum_of_squares(cpu, gradient);
  constexpr double epsilon = 1e-6;
  const double norm = std::sqrt(squares) / static_cast<double>(sums ? step_samples : 1) + epsilon;
  for (const auto &[weight, gradient] : clipped)
    apply(weight, gradient,
          static_cast<float>(std::min(1., graph.weights[weight].clip_norm / norm)));
}

void Updater::apply(size_t weight, const Tensor &gradient, float scale) {
  for (size_t kind = 0; kind < state.size(); ++kind)
    state_views[kind] = state[kind][weight].tensor;
  const WeightSpec &spec = graph.weights[weight].spec;
  optimizer.apply(cpu, {.weight = weights[weight].tensor,
                        .gradient = gradient,
                        .state = state_views,
                        .step = step,
                        .learning_rate = learning_rate,
                        .gradient_scale = scale / static_cast<float>(sums ? step_samples : 1),
                        .l2 = spec.l2,
                        .decay = spec.decay});
}

double regularization_loss(const Graph &graph, const TensorStore &weights, Cpu &cpu) {
  double loss = 0;
  for (size_t index = 0; index < graph.weights.size(); ++index)
    if (const Weight &weight = graph.weights[index]; weight.trains && weight.spec.l2 > 0) {
      const HeldTensor floats = in_type(cpu, weight, weights[index], DataType::FP32);
      loss += weight.spec.l2 * std::sqrt(ops::sum_of_squares(cpu, floats.tensor)) / 2;
      release(floats);
    }
  return loss;
}

} // namespace nntrainer
