#include "nntrainer/graph/recomputation.h"

#include "nntrainer/graph/replay.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace nntrainer {
namespace {

using Choice = Replay::Choice;

/// Each trial walks the whole plan, so a very deep graph tries several tasks at once.
std::vector<std::span<const size_t>> trials(const Replay &replay, std::span<const size_t> tasks) {
  constexpr size_t most_tasks_walked = 1'000'000;
  std::vector<std::span<const size_t>> groups;
  const size_t size = divide_up(tasks.size() * replay.forward_tasks(), most_tasks_walked);
  for (size_t first = 0; first < tasks.size(); first += size)
    groups.push_back(tasks.subspan(first, std::min(size, tasks.size() - first)));
  return groups;
}

/// `dropped`, with the fate `to` for what these tasks write and had the fate `from`.
Choice changed(const Replay &replay, Choice dropped, std::span<const size_t> tasks,
               Replay::Fate from, Replay::Fate to) {
  for (size_t task : tasks)
    for (size_t buffer : replay.stage(task).writes)
      if (const Replay::Value &value = replay.value(buffer);
          dropped[buffer] == from && (to == Replay::Stored ? value.may_store : value.may_drop))
        dropped[buffer] = to;
  return dropped;
}

/// Drops what nearly free tasks can bring back from stored values, where that saves memory.
Choice without_the_nearly_free(const Replay &replay, Choice dropped) {
  Replay::Estimate now = replay.estimate(dropped);
  std::vector<size_t> tasks;
  for (size_t task = 0; task < replay.forward_tasks(); ++task)
    if (replay.stage(task).nearly_free)
      tasks.push_back(task);
  for (std::span<const size_t> trial : trials(replay, tasks)) {
    Choice tried = changed(replay, dropped, trial, Replay::Stored, Replay::Dropped);
    if (tried == dropped)
      continue;
    if (Replay::Estimate then = replay.estimate(tried); then.costly_repeats == now.costly_repeats &&
                                                        then.peak_bytes <= now.peak_bytes &&
                                                        then.summed_bytes < now.summed_bytes) {
      dropped = std::move(tried);
      now = std::move(then);
    }
  }
  return dropped;
}

bool is_stored(const Replay::Value &value, size_t cut) {
  return value.last_forward_reader >= cut || (!value.may_drop && value.read_by_backward);
}

/// For each task, where a segment that starts with it ends if the peak is to be least. Nothing if
/// that peak is over `most_bytes`, a bound which spares trying the long segments.
std::optional<std::vector<size_t>> segment_ends(const Replay &replay, size_t most_bytes) {
  const size_t tasks = replay.forward_tasks();
  // The least peak of the tasks from each one on.
  std::vector<size_t> least(tasks + 1, none), ends(tasks);
  least[tasks] = 0;
  for (size_t end = tasks; end > 0; --end) {
    size_t inside = 0, stored = 0;
    for (size_t first = end; least[end] != none && first-- > 0;) {
      inside = std::max(inside, replay.stage(first).working_bytes);
      for (size_t buffer : replay.stage(first).writes) {
        const Replay::Value &value = replay.value(buffer);
        inside += value.read_by_backward ? value.bytes : 0;
        stored += is_stored(value, end) ? value.stored_bytes : 0;
      }
      const size_t peak = std::max(inside, stored + least[end]);
      if (peak > most_bytes)
        break;
      if (peak <= least[first]) {
        least[first] = peak;
        ends[first] = end;
      }
    }
  }
  return least[0] == none ? std::nullopt : std::optional{std::move(ends)};
}

/// Cuts the forward pass into the segments that need the least memory, and stores only what crosses
/// a cut. A segment is repeated while the checkpoints before it are alive, so later ones are
/// shorter.
Choice checkpoints_only(const Replay &replay) {
  const size_t tasks = replay.forward_tasks();
  std::optional<std::vector<size_t>> ends;
  for (size_t most_bytes = 1; !ends; most_bytes = 2 * most_bytes + 1)
    ends = segment_ends(replay, most_bytes);

  Choice dropped = replay.storing_all();
  for (size_t task = 0, end = 0; task < tasks; ++task) {
    end = task == end ? (*ends)[task] : end;
    for (size_t buffer : replay.stage(task).writes)
      if (const Replay::Value &value = replay.value(buffer); value.may_drop)
        dropped[buffer] =
            is_stored(value, end) && value.may_store ? Replay::Stored : Replay::Dropped;
  }
  return dropped;
}

/// The repeated tasks, first those that cost the most for each byte that they save.
std::vector<size_t> by_worth(const Replay &replay, const Choice &dropped,
                             const std::vector<char> &repeated) {
  std::vector<size_t> tasks;
  std::vector<double> worth(repeated.size());
  // Of equals the last comes first, as its values are stored for the shortest time.
  for (size_t task = repeated.size(); task-- > 0;) {
    if (!repeated[task])
      continue;
    size_t bytes = 1;
    for (size_t buffer : replay.stage(task).writes)
      if (const Replay::Value &value = replay.value(buffer);
          dropped[buffer] && (value.read_by_backward || value.last_forward_reader > task))
        bytes += value.stored_bytes;
    worth[task] = replay.stage(task).cost / static_cast<double>(bytes);
    tasks.push_back(task);
  }
  std::ranges::stable_sort(tasks, std::greater{}, [&](size_t task) { return worth[task]; });
  return tasks;
}

/// Spends the room below `bytes` on sparing repeats, as one fills a knapsack.
Choice filled(const Replay &replay, Choice dropped, size_t bytes) {
  Replay::Estimate now = replay.estimate(dropped);
  bytes = std::max(bytes, now.peak_bytes);
  // Storing a value may free others, which were stored only to recompute it.
  for (bool gained = true; std::exchange(gained, false);) {
    const std::vector<size_t> tasks = by_worth(replay, dropped, now.repeated);
    for (const auto &[from, to] :
         {std::pair{Replay::Fleeting, Replay::Dropped}, {Replay::Dropped, Replay::Stored}})
      for (std::span<const size_t> trial : trials(replay, tasks)) {
        if (std::ranges::none_of(trial, [&](size_t task) { return now.repeated[task]; }))
          continue;
        Choice tried = changed(replay, dropped, trial, from, to);
        if (tried == dropped)
          continue;
        if (Replay::Estimate then = replay.estimate(tried); then.peak_bytes <= bytes) {
          dropped = std::move(tried);
          now = std::move(then);
          gained = true;
        }
      }
  }
  return dropped;
}

/// The last resort: drops checkpoints that the cuts did not see through, and holds the cheapest
/// values of a segment not even for its backward pass. That may cost half a forward pass.
Choice squeezed(const Replay &replay, Choice dropped) {
  Replay::Estimate now = replay.estimate(dropped);
  double most_cost = now.cost;
  for (size_t task = 0; task < replay.forward_tasks(); ++task)
    most_cost += replay.stage(task).cost / 2;

  std::vector<size_t> tasks =
      by_worth(replay, dropped, std::vector<char>(replay.forward_tasks(), true));
  std::ranges::reverse(tasks);
  for (const auto &[from, to] :
       {std::pair{Replay::Stored, Replay::Dropped}, {Replay::Dropped, Replay::Fleeting}})
    for (std::span<const size_t> trial : trials(replay, tasks)) {
      Choice tried = changed(replay, dropped, trial, from, to);
      if (tried == dropped)
        continue;
      if (Replay::Estimate then = replay.estimate(tried);
          then.cost <= most_cost && std::pair{then.peak_bytes, then.summed_bytes} <
                                        std::pair{now.peak_bytes, now.summed_bytes}) {
        dropped = std::move(tried);
        now = std::move(then);
      }
    }
  return dropped;
}

} // namespace

Plan plan_recomputation(const Graph &graph, const Plan &plain, const PlanOptions &options) {
  const Replay replay{graph, plain, options};
  const size_t limit = options.arena_limit;
  const Choice all = replay.storing_all();
  if (!options.recompute_cheap)
    if (Plan plan = replay.plan(all); plan.arena_bytes <= limit)
      return plan;

  const Choice thin = without_the_nearly_free(replay, all);
  Plan fallback = replay.plan(thin);
  const bool thin_fits = fallback.arena_bytes <= limit;
  if (thin_fits && options.recompute_cheap)
    return fallback;

  const auto consider = [&](const Choice &choice) {
    if (Plan plan = replay.plan(choice); plan.arena_bytes < fallback.arena_bytes)
      fallback = std::move(plan);
  };
  Choice start = thin;
  if (!thin_fits) {
    consider(all);
    const Choice checkpoints = checkpoints_only(replay);
    consider(start = filled(replay, checkpoints, 0));
    if (fallback.arena_bytes > limit)
      consider(start = filled(replay, squeezed(replay, checkpoints), 0));
  }

  // The estimate knows no gaps, so aim lower by as much as the arena turns out too large.
  constexpr size_t attempts = 6;
  size_t aim = limit;
  for (size_t attempt = 0; attempt < attempts && fallback.arena_bytes <= limit; ++attempt) {
    Choice choice = filled(replay, start, aim);
    if (!thin_fits) // a checkpoint may have become cheap to recompute
      choice = filled(replay, without_the_nearly_free(replay, choice), aim);
    Plan plan = replay.plan(choice);
    if (plan.arena_bytes <= limit)
      return plan;
    aim = std::min(aim, replay.estimate(choice).peak_bytes);
    aim -= std::min(aim, (plan.arena_bytes - limit) << attempt);
  }
  return fallback;
}

} // namespace nntrainer
