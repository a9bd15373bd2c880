#pragma once

#include "nntrainer/graph/plan.h"

namespace nntrainer {

/// How the backward pass gets the values of the forward pass. Each is stored, perhaps in 16 bits,
/// or dropped. The task that wrote a dropped value is repeated just before the value is first
/// needed, and so are those that it depends on, back to stored values.
class Replay {
public:
  enum Fate : char {
    Stored,
    Dropped,
    Fleeting, ///< dropped once more after each use
  };
  /// For each buffer.
  using Choice = std::vector<Fate>;

  /// A buffer that the forward pass writes, together with its views.
  struct Value {
    size_t writer = none;
    size_t last_forward_reader = 0;
    size_t bytes = 0, stored_bytes = 0;
    bool read_by_backward = false;
    bool may_drop = true, may_store = true;

    bool is_narrowed() const { return stored_bytes < bytes; }
  };

  /// A task of the plain schedule.
  struct Stage {
    std::vector<size_t> reads, writes; ///< values
    size_t overwrites = none;          ///< a value that it may write over
    double cost = 0;
    bool nearly_free = false;
    /// Of gradients and scratch, before and during a task of the backward pass. For a forward task,
    /// `working_bytes` is that of its layer's backward task.
    size_t carried_bytes = 0, working_bytes = 0;
  };

  /// It knows neither the forward pass nor gaps in the arena, and takes microseconds.
  struct Estimate {
    size_t peak_bytes = 0;
    size_t summed_bytes = 0; ///< over the backward tasks
    double cost = 0;
    size_t costly_repeats = 0;
    std::vector<char> repeated; ///< for each forward task
  };

  /// `plain` has tasks and buffers, and no places yet.
  Replay(const Graph &graph, const Plan &plain, const PlanOptions &options);

  size_t forward_tasks() const { return plain.first_backward_task; }
  const Stage &stage(size_t task) const { return stages[task]; }
  const Value &value(size_t buffer) const { return values[buffer]; }

  /// The choice that repeats only what it must.
  Choice storing_all() const;
  Estimate estimate(const Choice &dropped) const;
  Plan plan(const Choice &dropped) const;

private:
  struct Event {
    enum class Kind { Plain, Repeat, Widen };
    Kind kind;
    size_t index; ///< of a task, or of the value to widen
  };
  class Walk;
  class Rewriter;

  void note_task(size_t index);
  void repeat_what_rounding_would_contradict();
  void store_small_values();
  void note_working_memory();

  const Graph &graph;
  const Plan &plain;
  const PlanOptions &options;
  std::vector<Value> values;
  std::vector<Stage> stages;
};

} // namespace nntrainer
