#include "nntrainer/tensor/ops/walk.h"

#include "nntrainer/base/error.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <algorithm>
#include <numeric>
#include <optional>

namespace nntrainer::ops::walk {
namespace {

constexpr size_t number_slot = most_operands - 1;

/// Axes that repeat an element go outermost.
size_t sort_key(const Axis &axis) { return axis.steps[0] ? axis.steps[0] : SIZE_MAX; }

bool continues(const Axis &inner, const Axis &outer) {
  for (size_t k = 0; k < most_operands; ++k)
    if (outer.steps[k] != inner.steps[k] * inner.size)
      return false;
  return true;
}

/// The loop along which an input that is strided across the columns is contiguous, if there is one.
std::optional<size_t> transposed_loop(const Loops &loops, const Axis &columns, size_t operands) {
  for (size_t k = 1; k < operands; ++k)
    for (size_t i = 0; columns.steps[k] > 1 && i < loops.axes().size(); ++i)
      if (loops.axes()[i].steps[k] == 1)
        return i;
  return {};
}

} // namespace

Loops::Loops(Operands operands, bool numbered) {
  const Shape &shape = operands.begin()->shape();
  std::array<Axis, max_rank> all;
  for (size_t k = 0; const Tensor &operand : operands) {
    if (operand.type() != DataType::FP32)
      fail("this op takes FP32 tensors, not {}", traits_of(operand.type()).name);
    const Tensor view = operand.broadcast(shape);
    for (size_t axis = 0; axis < shape.rank(); ++axis)
      all[axis].steps[k] = view.stride(axis);
    ++k;
  }
  for (size_t axis = shape.rank(), inside = 1; axis-- > 0; inside *= shape[axis]) {
    all[axis].size = shape[axis];
    if (numbered)
      all[axis].steps[number_slot] = inside;
  }

  std::ranges::sort(all, {}, sort_key);
  for (const Axis &axis : all) {
    if (axis.size == 1)
      continue;
    if (depth > 0 && continues(loops[depth - 1], axis))
      loops[depth - 1].size *= axis.size;
    else
      add_outermost(axis);
  }
}

Axis Loops::take(size_t index) {
  if (index >= depth)
    return {};
  const Axis taken = loops[index];
  std::shift_left(loops.begin() + index, loops.begin() + depth--, 1);
  return taken;
}

size_t Loops::turns() const {
  size_t product = 1;
  for (const Axis &axis : axes())
    product *= axis.size;
  return product;
}

Offsets Loops::offsets(size_t turn) const {
  Offsets offsets{};
  for (const Axis &axis : axes()) {
    for (size_t k = 0; k < most_operands; ++k)
      offsets[k] += turn % axis.size * axis.steps[k];
    turn /= axis.size;
  }
  return offsets;
}

void tiles(Cpu &cpu, Operands operands, const Options &options,
           FunctionRef<void(const Tile &)> task) {
  Loops outer{operands, options.numbered};
  if (outer.turns() == 0)
    return;
  const Axis columns = outer.axes().empty() ? Axis{1, {1, 1, 1, 1}} : outer.take();
  const auto transposed = transposed_loop(outer, columns, operands.size());
  const Axis rows = outer.take(transposed.value_or(0));

  // A transposition wants whole cache lines in both directions; all else wants long rows.
  const auto fitting = [](size_t size, size_t other) {
    const size_t room = tile_elements / other;
    return std::min(size, room < 16 ? room : room / 16 * 16);
  };
  const size_t height = fitting(rows.size, std::min(columns.size, transposed ? 64 : tile_elements));
  const size_t width =
      columns.size * height <= tile_elements ? columns.size : fitting(columns.size, height);
  const size_t across = divide_up(columns.size, width), down = divide_up(rows.size, height);

  const size_t grain = task_elements / (options.cost * height * width);
  cpu.parallel_ranges(outer.turns() * down * across, grain, [&](size_t begin, size_t end) {
    for (size_t index = begin; index < end; ++index) {
      const size_t column = index % across * width, row = index / across % down * height;
      const Offsets offsets = outer.offsets(index / across / down);
      Tile tile{std::min(height, rows.size - row), std::min(width, columns.size - column)};
      for (size_t k = 0; k < most_operands; ++k) {
        const size_t offset = offsets[k] + row * rows.steps[k] + column * columns.steps[k];
        float *data = k < operands.size() ? operands.begin()[k].data() + offset : nullptr;
        tile.blocks[k] = {data, rows.steps[k], columns.steps[k]};
        if (k == number_slot)
          tile.number = offset;
      }
      task(tile);
    }
  });
}

void packed_tiles(Cpu &cpu, Operands operands, const Options &options,
                  FunctionRef<void(const Tile &)> task) {
  tiles(cpu, operands, options, [&](const Tile &tile) {
    alignas(64) float buffers[most_operands][tile_elements];
    Tile packed = tile;
    for (size_t k = 0; k < operands.size(); ++k) {
      const size_t step = tile.blocks[k].column_step;
      if (step == 1 || (step == 0 && k > 0 && options.takes_scalars))
        continue;
      packed.blocks[k] = {buffers[k], tile.columns, 1};
      if (k > 0 || options.reads_result)
        copy_block(cpu, tile.blocks[k], packed.blocks[k], tile.rows, tile.columns);
    }
    task(packed);
    if (tile.blocks[0].column_step != 1)
      copy_block(cpu, packed.blocks[0], tile.blocks[0], tile.rows, tile.columns);
  });
}

void copy_block(const Cpu &cpu, const StridedBlock &from, const StridedBlock &to, size_t rows,
                size_t columns) {
  const ElementwiseKernels &kernels = cpu.kernels().elementwise;
  if (to.column_step == 1 && from.column_step <= 1)
    return kernels.binary(BinaryOp::First, from, from, to, rows, columns);
  // Rows as short as the colours of a pixel would take a masked store each, which is slow.
  constexpr size_t few_columns = 4;
  if (to.column_step == 1 && from.row_step == 1 && columns > few_columns)
    return kernels.transpose(from.data, from.column_step, to.data, to.row_step, columns, rows);
  const auto copy_one = [&](size_t row, size_t column) {
    to.data[row * to.row_step + column * to.column_step] =
        from.data[row * from.row_step + column * from.column_step];
  };
  if (columns <= few_columns)
    for (size_t column = 0; column < columns; ++column)
      for (size_t row = 0; row < rows; ++row)
        copy_one(row, column);
  else
    for (size_t row = 0; row < rows; ++row)
      for (size_t column = 0; column < columns; ++column)
        copy_one(row, column);
}

void rows(Cpu &cpu, Operands operands, size_t cost, FunctionRef<void(const RowPointers &)> task) {
  const Tensor *tensors = operands.begin();
  if (tensors[0].elements() == 0)
    return;
  const size_t last = tensors[0].rank() - 1, width = tensors[0].size(last);
  const auto is_strided = [&](size_t k) { return width > 1 && tensors[k].stride(last) != 1; };
  const size_t buffer_size = cpu.workspace().size() / most_operands;

  Loops loops;
  for (size_t k = 0; k < operands.size(); ++k) {
    if (tensors[k].shape() != tensors[0].shape())
      fail("shapes must match: {} and {}", tensors[0].shape().text(), tensors[k].shape().text());
    if (is_strided(k) && width > buffer_size)
      fail("a row of more than {} values must be contiguous, and this has {}", buffer_size, width);
  }
  for (size_t axis = last; axis-- > 0;) {
    Axis loop{tensors[0].size(axis)};
    for (size_t k = 0; k < operands.size(); ++k)
      loop.steps[k] = tensors[k].stride(axis);
    if (loop.size > 1)
      loops.add_outermost(loop);
  }

  cpu.parallel_ranges(loops.turns(), task_elements / (cost * width), [&](size_t begin, size_t end) {
    for (size_t turn = begin; turn < end; ++turn) {
      const Offsets offsets = loops.offsets(turn);
      const auto row_of = [&](size_t k) {
        return StridedBlock{tensors[k].data() + offsets[k], 0, tensors[k].stride(last)};
      };
      RowPointers row{};
      for (size_t k = 0; k < operands.size(); ++k) {
        row[k] = is_strided(k) ? &cpu.workspace()[k * buffer_size] : row_of(k).data;
        if (k > 0 && is_strided(k))
          copy_block(cpu, row_of(k), {row[k], 0, 1}, 1, width);
      }
      task(row);
      if (is_strided(0))
        copy_block(cpu, {row[0], 0, 1}, row_of(0), 1, width);
    }
  });
}

double sum_of_parts(Cpu &cpu, size_t count, size_t grain,
                    FunctionRef<double(size_t, size_t)> part) {
  std::array<double, 64> sums{};
  grain = std::max({grain, divide_up(count, sums.size()), size_t{1}});
  cpu.parallel_ranges(count, grain,
                      [&](size_t begin, size_t end) { sums[begin / grain] = part(begin, end); });
  return std::accumulate(sums.begin(), sums.end(), 0.);
}

} // namespace nntrainer::ops::walk
