#pragma once

#include "nntrainer/graph/graph.h"

namespace nntrainer {

/// Memory that tasks read or write. Each is written by one task; sharing is the planner's doing.
struct Buffer {
  enum class Home { Arena, Input, Label, State };
  enum class Until { LastUse, EndOfForward, EndOfStep };

  Home home = Home::Arena;
  /// The offset in the arena, or the number of the input, label or state.
  size_t location = 0;
  size_t bytes = 0; ///< for a full batch
  bool batched = false;
  /// Written in a decoder's tail, and so of `tail_rows` rows at most.
  bool in_tail = false;

  Until needed_until = Until::LastUse;
  /// When it is first and last used: see time_of_task.
  size_t first = none, last = 0;
  /// A buffer with the same content, which this one may simply be.
  size_t view_of = none;
  /// Buffers that its writer may overwrite with it, if they are not needed afterwards.
  std::vector<size_t> overwrites;
};

struct Task {
  enum class Kind {
    Forward,
    Backward,
    /// Forward once more. A weight that the layer changes has a buffer here, for a copy.
    Repeat,
    Narrow,    ///< tensors[1] = tensors[0] in BF16
    Widen,     ///< tensors[1] = tensors[0] in FP32
    MakeMask,  ///< tensors[1] = where tensors[0], a ReLU's output, is positive
    ApplyMask, ///< gradients[1] = gradients[0] under the mask tensors[0]
    Zero,      ///< gradients[0] = 0, for an output that no gradient reaches
    Sum,       ///< gradients[2] = gradients[0] + gradients[1], where a tensor has two readers
    Update,    ///< gradients[0] is the finished gradient of `weight`
  };

  Kind kind;
  size_t node;
  /// Buffers or none; for a layer's pass, one for each slot. Weights have none.
  std::vector<size_t> tensors, gradients;
  Activation epilogue = Activation::None;
  size_t weight = none;
  size_t folded_norm = none; ///< a node
};

/// Time runs in steps of two, so that the moment after a pass lies between two tasks.
constexpr size_t time_of_task(size_t index) { return 2 * index + 1; }

struct PlanOptions {
  bool training = false;
  /// Clipping needs the norm of all its gradients at once. Accumulation keeps sums of its own.
  bool hold_clipped_gradients = true;
  /// Results depend on neither of these.
  bool reuse_memory = true;
  bool fuse = true; ///< activations into epilogues, and ReLUs' gradients into masks
  /// For decoding. The layers after the last that has state treat each token alone, so they run
  /// only for tokens whose logits are wanted, and on at most this many at once.
  size_t tail_rows = 0;

  /// For training: what the backward pass needs of the forward pass waits in BF16.
  bool narrow_saved = false;
  /// For training: the outputs of norms, activations and gates are recomputed, not stored.
  bool recompute_cheap = false;
  /// For training: as much is recomputed as it takes to fit the arena into this, at the least cost
  /// in time. If that is impossible the plan is the smallest, so a limit of 0 finds the least.
  size_t arena_limit = none;
};

/// The schedule of one step and the layout of its arena, for up to the graph's batch size.
struct Plan {
  Plan(const Graph &graph, const PlanOptions &options);

  /// The buffer of which this one is a view, or else itself.
  size_t source_of(size_t buffer) const;

  bool training;
  std::vector<Task> tasks;
  /// The tasks before this one are the forward pass.
  size_t first_backward_task = 0;
  /// Without a tail, the end of the forward pass.
  size_t first_tail_task = 0;
  std::vector<Buffer> buffers;
  /// The buffer of each edge. Outputs and predictions stay valid to the end of the forward pass.
  std::vector<size_t> edge_buffers;
  size_t arena_bytes = 0;
  /// The most that is alive at once, which the arena exceeds by its gaps.
  size_t live_bytes = 0;

  /// Without memory: the shapes and types of what layers keep between steps.
  std::vector<Tensor> states;
};

/// The smallest `arena_limit` that a plan with these options meets.
size_t least_arena_bytes(const Graph &graph, PlanOptions options);

} // namespace nntrainer
