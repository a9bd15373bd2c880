#include "nntrainer/models/footprint.h"

#include "nntrainer/graph/weight_forms.h"

namespace nntrainer {

size_t planned_bytes(const Model &model, bool training) {
  size_t copies_of_trained = 0;
  if (const auto &optimization = model.settings.optimization; training && optimization)
    copies_of_trained =
        optimization->optimizer->state_names().size() + (model.settings.accumulation_steps > 1);

  size_t bytes = Plan{model.graph, model.plan_options(training)}.arena_bytes +
                 model.cpu.threads() * Cpu::workspace_bytes +
                 BatchLoader::planned_bytes(model.sample_format(), model.graph.batch_size);
  for (const Weight &weight : model.graph.weights)
    bytes += working_bytes(weight, training) * (1 + (weight.trains ? copies_of_trained : 0));
  return bytes;
}

} // namespace nntrainer
