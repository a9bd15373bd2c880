#include "nntrainer/models/benchmark.h"

#include "nntrainer/models/training_step.h"

#include <algorithm>

namespace nntrainer {
namespace {

std::vector<double> repeat(FunctionRef<void()> step, double seconds) {
  const auto run_for = [&](double budget, size_t least_steps) {
    std::vector<double> times;
    for (double spent = 0; spent < budget || times.size() < least_steps; spent += times.back()) {
      const auto start = Profiler::Clock::now();
      step();
      times.push_back(seconds_between(start, Profiler::Clock::now()));
    }
    return times;
  };
  run_for(seconds / 10, 1); // touches the arena's pages and wakes the threads
  return run_for(seconds, 3);
}

} // namespace

RandomBatch::RandomBatch(const Graph &graph, Random random) {
  for (const Terminal &input : graph.inputs)
    std::ranges::generate(inputs.emplace_back(allocate(input.shape)).values(), [&] {
      return input.index_limit ? static_cast<float>(random.below(input.index_limit))
                               : random.uniform();
    });
  for (const Terminal &label : graph.labels) {
    const Tensor rows = labels.emplace_back(allocate(label.shape)).rows();
    if (label.kind != LabelKind::Classes)
      std::ranges::generate(rows.values(), [&] { return random.uniform(); });
    else
      for (size_t row = 0; row < rows.size(0); ++row)
        rows(row, random.below(rows.size(1))) = 1;
  }
}

Tensor RandomBatch::allocate(const Shape &shape) {
  return {memory.emplace_back(shape.elements() * sizeof(float)).data(), shape};
}

std::vector<double> time_steps(Model &model, bool training, double seconds) {
  if (const std::string lack = model.lacks_for_training(); training && !lack.empty())
    fail("{}", lack);
  const Budget budget = budget_for(model, training);
  const Random random{model.environment.seed};
  const RandomBatch data{training ? model.graph : *budget.graph, random};
  const Batch batch = data.view();
  TensorStore weights(model.graph.weights.size());
  for (size_t index = 0; index < weights.size(); ++index)
    if (model.is_in_file(index))
      weights[index] = model.snapshot().weights[index];
  initialize_missing(weights, model.graph, random);

  if (!training) {
    Executor executor{*budget.graph, budget.options, budget.load(model.cpu, std::move(weights)),
                      model.cpu, model.profiler()};
    BatchSlicer slicer{*budget.graph};
    const auto step = [&] {
      for (size_t left = model.graph.batch_size; left > 0; left -= std::min(left, batch.size))
        executor.forward(slicer.piece(batch, batch.size - std::min(left, batch.size)).inputs, {},
                         random);
    };
    return repeat(step, seconds);
  }
  TrainingState state;
  TrainingStep step{model, weights, state};
  return repeat([&] { step.run(batch, true); }, seconds);
}

} // namespace nntrainer
