#include "nntrainer/models/inference.h"

#include "nntrainer/formats/npy.h"
#include "nntrainer/graph/updater.h"
#include "nntrainer/models/budget.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {
namespace {

/// One pass over the data in its own order.
struct InferencePass {
  InferencePass(Model &model, const Dataset &data)
      : budget{budget_for(model, false)},
        executor{*budget.graph, budget.options, budget.load(model.cpu, model.snapshot().weights),
                 model.cpu, model.profiler()},
        format{model.sample_format()}, loader{data, format, budget.graph->batch_size} {
    loader.start(std::nullopt);
  }

  Budget budget;
  Executor executor;
  SampleFormat format;
  BatchLoader loader;
};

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
  InferencePass pass{model, data};
  const Scorer scorer{*pass.budget.graph};
  if (confusion)
    *confusion = scorer.empty_confusion();
  const double penalty = regularization_loss(model.graph, model.snapshot().weights, model.cpu);

  Score score;
  while (const Batch *batch = pass.loader.next()) {
    if (should_stop && should_stop())
      return std::nullopt;
    const double loss = pass.executor.forward(batch->inputs, batch->labels, Random{0});
    scorer.add(pass.executor, *batch, loss + penalty, score, confusion);
  }
  return score;
}

void predict(Model &model, const Dataset &data,
             FunctionRef<void(size_t, std::span<const Tensor>)> on_batch) {
  InferencePass pass{model, data};
  std::vector<Tensor> outputs(model.graph.outputs.size());
  std::vector<std::vector<float>> repeats(outputs.size());
  for (size_t first = 0; const Batch *batch = pass.loader.next(); first += batch->size) {
    pass.executor.forward(batch->inputs, {}, Random{0});
    for (size_t k = 0; k < outputs.size(); ++k) {
      outputs[k] = pass.executor.result(pass.budget.graph->outputs[k]);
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

void predict_to_npy(Model &model, const Dataset &data, const std::string &path) {
  if (extension_of(path) != ".npy")
    fail("{}: predictions are written as a NumPy array, so the name must end in .npy", path);
  NpyWriter file{path, array_shape(model.graph, data.size())};
  predict(model, data, [&](size_t, std::span<const Tensor> outputs) {
    if (outputs.size() == 1)
      return file.append(outputs[0].values());
    for (size_t sample = 0; sample < outputs[0].size(0); ++sample)
      for (const Tensor &output : outputs)
        file.append(output.at(0, sample).values());
  });
  file.commit();
}

} // namespace nntrainer
