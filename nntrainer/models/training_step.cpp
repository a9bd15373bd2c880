#include "nntrainer/models/training_step.h"

#include "nntrainer/graph/weight_forms.h"

#include <algorithm>
#include <cmath>

namespace nntrainer {

namespace {

const TensorStore &widened(Model &model, TensorStore &weights) {
  widen_trained(model.cpu, model.graph, weights);
  return weights;
}

} // namespace

TrainingStep::TrainingStep(Model &model, TensorStore &weights, TrainingState &state,
                           Progress &progress)
    : model{model}, budget{budget_for(model, true)}, slicer{*budget.graph},
      weights{widened(model, weights)}, progress{progress},
      executor{*budget.graph, budget.options, budget.load(model.cpu, this->weights), model.cpu,
               model.profiler()},
      scorer{*budget.graph} {
  const auto &optimization = model.settings.optimization;
  if (!optimization)
    return;
  for (std::string_view name : optimization->optimizer->state_names()) {
    TensorStore &store = state.optimizer[std::string{name}];
    zero_missing(store, model.graph);
    optimizer_state.push_back(store);
  }
  updater.emplace(model.graph, weights, *optimization->optimizer, optimizer_state,
                  model.settings.accumulation_steps > 1 ||
                      budget.graph->batch_size < model.graph.batch_size,
                  model.cpu);
  if (model.profiler() && std::ranges::any_of(model.graph.weights, &Weight::clip_norm))
    clipping_item = model.profiler()->item("(clipped weights)", "update");
}

void TrainingStep::run(const Batch &batch, bool ends_step) {
  for (size_t done = 0; done < batch.size;) {
    const Batch piece = slicer.piece(batch, done);
    done += piece.size;
    run_piece(piece, ends_step && done == batch.size);
  }
}

void TrainingStep::run_piece(const Batch &batch, bool ends_step) {
  const Random random =
      Random{progress.seed}.fork("steps").fork(progress.epochs).fork(progress.score.samples);
  const double loss = executor.forward(batch.inputs, batch.labels, random) +
                      regularization_loss(model.graph, weights, model.cpu);
  if (!std::isfinite(loss))
    fail_diverged(model, progress, std::isnan(loss) ? "the loss is NaN" : "the loss is infinite");
  const size_t terms = scorer.add(executor, batch, loss, progress.score);

  if (updater) {
    const auto rate = static_cast<float>(model.settings.optimization->schedule(progress.steps));
    updater->begin_batch(terms, ends_step, progress.steps, rate);
    executor.backward([&](size_t weight, const Tensor &grad) { updater->take(weight, grad); });
    const auto start = Profiler::Clock::now();
    updater->end_batch();
    if (clipping_item)
      model.profiler()->record(*clipping_item, start, Profiler::Clock::now());
  }
  progress.steps += ends_step;
}

void fail_diverged(const Model &model, const Progress &progress, std::string_view what) {
  fail("{} {} in epoch {}, after {}: training has diverged, and no file was overwritten with it; "
       "try a lower learning rate, clip_grad_by_norm, or inputs of a smaller range",
       model.description.model.place(), what, progress.epochs + 1,
       count_of(progress.steps, "step"));
}

} // namespace nntrainer
