#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/elementwise.h"
#include "nntrainer/tensor/tensor.h"

// How ops visit tensors of any strides, in the order of memory and without allocating.
namespace nntrainer::ops::walk {

constexpr size_t most_operands = 4;
/// A tile of each of three operands fits the first-level cache.
constexpr size_t tile_elements = 2048;
/// Elements of the cheapest ops that are worth a task; a smaller job stays on its thread.
constexpr size_t task_elements = 32768;

/// The result comes first, and the others broadcast to its shape.
using Operands = std::initializer_list<Tensor>;
/// A number of elements for each operand.
using Offsets = std::array<size_t, most_operands>;

struct Axis {
  size_t size = 1;
  Offsets steps{};
};

/// Nested loops over several operands at once, innermost first.
class Loops {
public:
  Loops() = default;
  /// The fewest loops that cover the operands, in the order in which the first lies in memory.
  /// With `numbered`, the last offset counts elements in row-major order.
  explicit Loops(Operands operands, bool numbered = false);

  std::span<const Axis> axes() const { return {loops.data(), depth}; }
  void add_outermost(const Axis &axis) { loops[depth++] = axis; }
  /// Removes a loop. Past the outermost, it gives one of a single turn.
  Axis take(size_t index = 0);

  size_t turns() const;
  Offsets offsets(size_t turn) const;

private:
  std::array<Axis, max_rank> loops;
  size_t depth = 0;
};

/// The same small matrix of elements in each operand.
struct Tile {
  size_t rows, columns;
  std::array<StridedBlock, most_operands> blocks;
  /// The row-major index of the first element, for a `numbered` walk. Its steps are in the last
  /// block.
  size_t number;

  float *row(size_t operand, size_t index) const {
    return blocks[operand].data + index * blocks[operand].row_step;
  }
};

struct Options {
  size_t cost = 1; ///< of an element, in copies
  bool numbered = false;
  bool reads_result = false;
  bool takes_scalars = false; ///< the task accepts inputs with a column step of 0
};

/// Covers the operands with tiles, whose borders depend on shapes and strides alone.
void tiles(Cpu &cpu, Operands operands, const Options &options,
           FunctionRef<void(const Tile &)> task);

/// The same with column steps of 1: an operand that has another passes through a buffer.
void packed_tiles(Cpu &cpu, Operands operands, const Options &options,
                  FunctionRef<void(const Tile &)> task);

/// Copies between blocks of any steps.
void copy_block(const Cpu &cpu, const StridedBlock &from, const StridedBlock &to, size_t rows,
                size_t columns);

/// Calls `task` with each whole row of the last axis of operands of one shape, as contiguous
/// memory.
using RowPointers = std::array<float *, most_operands>;
void rows(Cpu &cpu, Operands operands, size_t cost, FunctionRef<void(const RowPointers &)> task);

/// The sum of `part(begin, end)` over [0, count), in an order that no thread count changes. A part
/// has at least `grain` items, unless it is the last.
double sum_of_parts(Cpu &cpu, size_t count, size_t grain, FunctionRef<double(size_t, size_t)> part);

} // namespace nntrainer::ops::walk
