#include "nntrainer/models/inference.h"

#include "nntrainer/formats/npy.h"
#include "nntrainer/graph/updater.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {
namespace {

Executor executor_for(Model &model, const Budget &budget) {
  return {*budget.graph, budget.options, budget.load(model.cpu, model.snapshot().weights),
          model.cpu, model.profiler()};
}

Shape array_shape(const Graph &graph, size_t samples) {
  if (graph.outputs.size() > 1) {
    size_t values = 0;
    for (const Terminal &output : graph.outputs)
      values += output.shape.with(0, 1).elements();
    return {samples, values};
  }
  const Shape &shape = graph.outputs[0].shape;
  if (shape[1] > 1)
    return shape.with(0, samples);
  return shape[2] > 1 ? Shape{samples, shape[2], shape[3]} : Shape{samples, shape[3]};
}

} // namespace

std::optional<Score> evaluate(Model &model, const Dataset &data, Confusion *confusion,
                              const std::function<bool()> &should_stop) {
  const Budget budget = budget_for(model, false);
  Executor executor = executor_for(model, budget);
  const Scorer scorer{*budget.graph};
  if (confusion)
    *confusion = scorer.empty_confusion();
  const double penalty = regularization_loss(model.graph, model.snapshot().weights, model.cpu);

  BatchLoader loader{data, model.sample_format(), budget.graph->batch_size};
  loader.start(std::nullopt);
  Score score;
  while (const Batch *batch = loader.next()) {
    if (should_stop && should_stop())
      return std::nullopt;
    const double loss = executor.forward(batch->inputs, batch->labels, Random{0});
    scorer.add(executor, *batch, loss + penalty, score, confusion);
  }
  return score;
}

Predictor::Predictor(Model &model)
    : model{model}, budget{budget_for(model, false)}, executor{executor_for(model, budget)} {}

void Predictor::run(const Dataset &data, OutputSink on_batch) {
  BatchLoader loader{data, model.sample_format(), budget.graph->batch_size};
  loader.start(std::nullopt);
  std::vector<Tensor> outputs(model.graph.outputs.size());
  std::vector<std::vector<float>> repeats(outputs.size());
  for (size_t first = 0; const Batch *batch = loader.next(); first += batch->size) {
    executor.forward(batch->inputs, {}, Random{0});
    for (size_t k = 0; k < outputs.size(); ++k) {
      outputs[k] = executor.result(budget.graph->outputs[k]);
      if (outputs[k].is_contiguous())
        continue;
      repeats[k].resize(outputs[k].elements());
      const Tensor repeated{repeats[k].data(), outputs[k].shape()};
      ops::copy(model.cpu, outputs[k], repeated);
      outputs[k] = repeated;
    }
    on_batch(first, outputs);
  }
}

void predict_to_npy(Model &model, const Dataset &data, const std::string &path,
                    const std::function<void()> &between_batches) {
  if (extension_of(path) != ".npy")
    fail("{}: predictions are written as a NumPy array, so the name must end in .npy", path);
  if (data.is_stream())
    fail("{}: an array's size comes first in its file, and a generator's is not known", path);
  NpyWriter file{path, array_shape(model.graph, data.size())};
  predict(model, data, [&](size_t, std::span<const Tensor> outputs) {
    if (between_batches)
      between_batches();
    if (outputs.size() == 1)
      return file.append(outputs[0].values());
    for (size_t sample = 0; sample < outputs[0].size(0); ++sample)
      for (const Tensor &output : outputs)
        file.append(output.at(0, sample).values());
  });
  file.commit();
}

} // namespace nntrainer
