#pragma once

#include "nntrainer/base/page_buffer.h"
#include "nntrainer/base/profiler.h"
#include "nntrainer/graph/paging.h"

namespace nntrainer {

/// Runs a plan. It allocates its arena when it is made, and nothing afterwards.
class Executor {
public:
  /// Takes the finished gradient of a weight. It is valid during the call, or, for a gradient
  /// that the plan holds, until the next forward pass.
  using GradientSink = FunctionRef<void(size_t weight, const Tensor &gradient)>;

  /// For training, the weights that train must be FP32: see `widen_trained`.
  Executor(const Graph &graph, const PlanOptions &options, const TensorStore &weights, Cpu &cpu,
           Profiler *profiler = nullptr);

  /// Takes planar tensors of one batch size, up to the graph's, and returns the sum of the losses.
  /// `labels` may be empty. Both must stay as they are until the backward pass is over.
  double forward(std::span<const Tensor> inputs, std::span<const Tensor> labels, Random random);

  /// An output or a prediction. It is valid from the forward pass to the next pass.
  Tensor result(const Terminal &terminal) const;

  /// Follows a forward pass with labels.
  void backward(GradientSink sink);

  /// For decoding: takes in tokens from `position` on, which then replace those in the states.
  /// `tokens` must stay as it is while `finish` is called.
  void feed(const Tensor &tokens, size_t position);
  /// The first output for up to `tail_rows` of the tokens that were fed last.
  Tensor finish(size_t first_token, size_t count);
  /// See Declaration::state.
  std::vector<Tensor> states() const;

private:
  void run(size_t first_task, size_t end_task, GradientSink sink);
  void run_task(const Task &task, GradientSink sink);
  void run_layer(const Task &task);
  void bind(const Node &node, const std::vector<size_t> &buffers, std::span<Tensor> views) const;
  void *address(size_t buffer) const;
  Tensor flat(size_t buffer) const;

  const Graph &graph;
  const Plan plan;
  const TensorStore weights;
  const WeightPager pager;
  Cpu &cpu;
  AlignedBuffer arena;
  std::vector<PageBuffer> state_memory;
  /// The views of the running task.
  std::vector<Tensor> tensors, gradients;
  std::vector<const ops::WeightMatrix *> matrices;
  /// Layers draw from streams named after them, so that the passes cannot change their draws.
  std::vector<uint64_t> stream_names;

  Profiler *profiler;
  std::vector<size_t> profiled_items;

  std::span<const Tensor> inputs, labels;
  size_t batch = 0;
  /// While decoding: that of the first token fed, and how many after it the tail starts.
  std::optional<size_t> position;
  size_t skipped = 0;
  Random random{0};
  double loss = 0;
};

} // namespace nntrainer
