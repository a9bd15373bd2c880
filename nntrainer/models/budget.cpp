#include "nntrainer/models/budget.h"

#include "nntrainer/base/machine_memory.h"
#include "nntrainer/graph/costs.h"
#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/models/streaming.h"
#include "nntrainer/models/weight_memory.h"

#include <algorithm>

namespace nntrainer {
namespace {

/// In the unit of `forward_cost`, for each byte: mapping or packing it, and adding it to a sum.
constexpr double streaming_cost = 3, summing_cost = 3;

/// Keeps all in memory, and the batch whole.
Budget unlimited(const Model &model, bool training) {
  return {{std::shared_ptr<void>{}, &model.graph},
          model.plan_options(training),
          std::vector<bool>(model.graph.weights.size())};
}

std::string run_of(const Model &model, bool training) {
  return fmt::format("{} {} this model", model.description.model.place(),
                     training ? "training" : "running");
}

struct Candidate {
  Budget budget;
  Footprint footprint;
  double cost = 0;
};

/// Tries ever smaller pieces of the batch, each with and without streaming. The planner recomputes
/// whatever the room that is left then calls for.
class Search {
public:
  Search(const Model &model, bool training)
      : model{model}, weights{model.graph.weights}, training{training},
        is_trained{training || model.has_trained},
        limit{model.environment.memory_limit > 0 ? model.environment.memory_limit : none} {
    for (size_t index = 0; index < weights.size(); ++index) {
      streamable.push_back(model.is_in_file(index) && !(is_trained && weights[index].trains));
      trained_bytes += weights[index].trains ? working_bytes(weights[index], true) : 0;
      if (!training && is_trained && weights[index].trains && weights[index].type != DataType::FP32)
        master_bytes += working_bytes(weights[index], true);
    }
  }

  Candidate best() const {
    const Budget whole = unlimited(model, training);
    std::vector<std::vector<bool>> choices{streamable};
    if (!model.settings.fsu && std::ranges::count(streamable, true) > 0)
      choices.emplace(choices.begin(), weights.size());

    if (limit == none)
      return fitted({whole.graph, whole.options, choices.front()});

    std::optional<Candidate> best;
    for (std::optional budget = whole; budget; budget = split(*budget)) {
      // Smaller pieces only cost more than this one would without a limit.
      const double least_cost = cost_of(*budget, {*budget->graph, budget->options});
      for (const std::vector<bool> &streamed : choices) {
        if (best && fits(*best) && best->cost <= least_cost)
          return *best;
        if (Candidate next = fitted({budget->graph, budget->options, streamed});
            !best || is_better(next, *best))
          best = std::move(next);
      }
      if (budget->graph != whole.graph || fits(*best) || !may_split(whole))
        continue;
      // Pieces need sums of the gradients, which may take more than the whole arena.
      if (training && !sums_gradients(whole) && trained_bytes >= best->footprint.arena)
        break;
      // If single samples do not fit either, no piece between will.
      if (Candidate least = fitted(in_pieces({{}, whole.options, streamable}, 1)); !fits(least))
        return is_better(least, *best) ? least : *best;
    }
    return *best;
  }

  bool fits(const Candidate &candidate) const { return candidate.footprint.bytes() <= limit; }

private:
  bool is_better(const Candidate &a, const Candidate &b) const {
    return fits(a) && fits(b) ? a.cost < b.cost : a.footprint.bytes() < b.footprint.bytes();
  }

  bool may_split(const Budget &budget) const {
    const auto needs_whole_batch = [](const Node &node) { return node.spec.needs_whole_batch; };
    return budget.graph->batch_size > 1 &&
           !(training && std::ranges::any_of(model.graph.nodes, needs_whole_batch));
  }

  Budget in_pieces(Budget budget, size_t samples) const {
    budget.graph = std::make_shared<Graph>(model.graph_for(samples));
    budget.options.hold_clipped_gradients = false;
    return budget;
  }

  /// The next smaller of the pieces that divide the batch evenly.
  std::optional<Budget> split(const Budget &budget) const {
    if (!may_split(budget))
      return std::nullopt;
    const size_t batch = model.graph.batch_size, most = budget.graph->batch_size * 3 / 4;
    return in_pieces(budget, divide_up(batch, divide_up(batch, most)));
  }

  bool sums_gradients(const Budget &budget) const {
    return training && (model.settings.accumulation_steps > 1 ||
                        budget.graph->batch_size < model.graph.batch_size);
  }

  Candidate fitted(Budget budget) const {
    const size_t samples = budget.graph->batch_size;
    const auto &optimization = model.settings.optimization;
    const size_t states =
        is_trained && optimization ? optimization->optimizer->state_names().size() : 0;
    WeightMemory memory{model.graph, model.cpu, training, budget.streamed};
    Footprint footprint{.weights = memory.bytes() + master_bytes,
                        .optimizer = trained_bytes * (states + sums_gradients(budget)),
                        .buffers =
                            model.cpu.threads() * Cpu::workspace_bytes +
                            BatchLoader::planned_bytes(model.sample_format(),
                                                       training ? model.graph.batch_size : samples),
                        .samples_at_once = samples};
    const auto room = [&] { return limit - std::min(limit, footprint.bytes()); };

    if (limit != none)
      budget.options.arena_limit = room();
    const Plan plan{*budget.graph, budget.options};
    footprint.arena = plan.arena_bytes;
    footprint.repeated_layers = std::ranges::count(plan.tasks, Task::Kind::Repeat, &Task::kind);

    if (!model.settings.fsu)
      memory.keep_what_fits(memory.bytes() + room());
    budget.streamed = memory.streamed();
    footprint.weights = memory.bytes() + master_bytes;
    for (size_t index = 0; index < weights.size(); ++index)
      footprint.streamed_bytes += budget.streamed[index] ? resting_bytes(weights[index]) : 0;
    const double cost = cost_of(budget, plan);
    return {std::move(budget), footprint, cost};
  }

  double cost_of(const Budget &budget, const Plan &plan) const {
    double piece = plan_cost(*budget.graph, plan);
    for (size_t index = 0; index < weights.size(); ++index)
      if (budget.streamed[index])
        piece +=
            streaming_cost * static_cast<double>(bytes_read(weights[index]) * (training ? 2 : 1));
    if (sums_gradients(budget))
      piece += summing_cost * static_cast<double>(trained_bytes);
    return piece * static_cast<double>(model.graph.batch_size) /
           static_cast<double>(budget.graph->batch_size);
  }

  const Model &model;
  const std::vector<Weight> &weights;
  const bool training, is_trained;
  const size_t limit;
  std::vector<bool> streamable;
  size_t trained_bytes = 0;
  /// What an earlier run has left beside the narrow weights that inference reads.
  size_t master_bytes = 0;
};

/// Far more than a run takes, and far quicker to find than a plan.
size_t generous_bytes(const Model &model) {
  constexpr size_t copies = 8; // a value, its gradient, their sums, repeats, moments and batches
  size_t elements = 0;
  for (const Node &node : model.graph.nodes)
    for (const SlotSpec &slot : node.spec.slots)
      elements = std::min(elements + slot.shape.elements(), SIZE_MAX / 64);
  return copies * elements * sizeof(float) + model.cpu.threads() * Cpu::workspace_bytes;
}

void check_machine(const Model &model, bool training, const Footprint &footprint) {
  size_t bytes = footprint.bytes();
  if (model.has_weights()) {
    // Those that the run only reads are in memory already, or the system pages them from a file.
    bytes -= footprint.weights;
    for (const Weight &weight : model.graph.weights)
      bytes += training && weight.trains ? working_bytes(weight, true) : 0;
  }
  check_machine_holds(bytes, run_of(model, training),
                      "try a memory limit, a smaller batch or a smaller model");
}

} // namespace

TensorStore Budget::load(Cpu &cpu, TensorStore weights) const {
  for (size_t index = 0; index < weights.size(); ++index)
    if (weights[index].is_streamed && !streamed[index])
      weights[index] = made_resident(cpu, graph->weights[index], weights[index]);
  return weights;
}

Budget budget_for(const Model &model, bool training) {
  if (!model.may_stream() && machine_holds(generous_bytes(model)))
    return unlimited(model, training);
  const Search search{model, training};
  Candidate best = search.best();
  if (!search.fits(best)) {
    const size_t kilobytes = divide_up(best.footprint.bytes(), 1024);
    fail("{} needs a memory limit of at least {}", run_of(model, training),
         kilobytes < 100'000 ? fmt::format("{}K", kilobytes)
                             : fmt::format("{}M", divide_up(kilobytes, 1024)));
  }
  check_machine(model, training, best.footprint);
  return std::move(best.budget);
}

Footprint footprint_of(const Model &model, bool training) {
  return Search{model, training}.best().footprint;
}

} // namespace nntrainer
