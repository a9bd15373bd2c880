#include "nntrainer/tensor/ops/packed_matrix.h"

#include "nntrainer/base/error.h"
#include "nntrainer/tensor/cpu_backend/blocks/panel.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/quantize.h"

#include <algorithm>

namespace nntrainer::ops {
namespace {

constexpr std::pair<DataType, PanelKernels QuantizedKernels::*> packed_types[] = {
    {DataType::FP16, &QuantizedKernels::fp16},   {DataType::BF16, &QuantizedKernels::bf16},
    {DataType::Q8_0, &QuantizedKernels::q8_0},   {DataType::Q4_0, &QuantizedKernels::q4_0},
    {DataType::Q4_1, &QuantizedKernels::q4_1},   {DataType::Q5_0, &QuantizedKernels::q5_0},
    {DataType::Q5_1, &QuantizedKernels::q5_1},   {DataType::Q4_K, &QuantizedKernels::q4_k},
    {DataType::Q5_K, &QuantizedKernels::q5_k},   {DataType::Q6_K, &QuantizedKernels::q6_k},
    {DataType::MXFP4, &QuantizedKernels::mxfp4}, {DataType::FP32, &QuantizedKernels::fp32},
};

/// The rows of a plain matrix that make up one panel.
BlockRows rows_of_panel(const Tensor &weight, size_t index) {
  if (!weight.is_contiguous())
    fail("a packed matrix needs contiguous blocks, not a strided view of {}",
         weight.shape().text());
  const size_t first = index * panel_rows, row_bytes = bytes_of(weight.type(), weight.size(1));
  return {weight.data<std::byte>() + first * row_bytes,
          std::min(panel_rows, weight.size(0) - first), row_bytes};
}

} // namespace

const PanelKernels &panel_kernels(const Cpu &cpu, DataType type) {
  for (const auto &[candidate, kernels] : packed_types)
    if (candidate == type)
      return cpu.kernels().quantized->*kernels;
  fail("{} is no type for packed weights; convert them to fp16 or q8_0, for example",
       traits_of(type).name);
}

bool PackedMatrix::can_hold(DataType type) {
  return std::ranges::any_of(packed_types, [&](const auto &entry) { return entry.first == type; });
}

size_t PackedMatrix::bytes_for(const Cpu &cpu, DataType type, const Shape &shape) {
  panel_kernels(cpu, type);
  const TypeTraits &traits = traits_of(type);
  if (shape.rank() != 2)
    fail("packed weights have two axes, not {}", shape.text());
  if (shape[1] % traits.block_elements != 0)
    fail("rows of {} are not whole {} blocks of {}", shape[1], traits.name, traits.block_elements);
  return round_up(shape[0], panel_rows) * bytes_of(type, shape[1]);
}

PackedMatrix::PackedMatrix(Cpu &cpu, const Tensor &weight)
    : kind{weight.type()}, sizes{weight.shape()}, own_memory{bytes_for(cpu, kind, sizes)},
      start{own_memory.data()} {
  pack(cpu, weight);
}

void PackedMatrix::pack(Cpu &cpu, const Tensor &rows, size_t first_row) {
  if (rows.type() != kind || rows.size(1) != sizes[1] || first_row % panel_rows != 0 ||
      first_row + rows.size(0) > sizes[0])
    fail("cannot pack {} of {} at row {} of {} of {}", traits_of(rows.type()).name,
         rows.shape().text(), first_row, traits_of(kind).name, sizes.text());
  const auto &fields = panel_kernels(cpu, kind).fields;
  cpu.parallel_for(divide_up(rows.size(0), panel_rows), [&](size_t index) {
    pack_panel(fields, rows_of_panel(rows, index),
               const_cast<std::byte *>(panel(first_row / panel_rows + index)));
  });
}

void PackedMatrix::read_row(Cpu &cpu, size_t row, const Tensor &values) const {
  // A stretch at a time, since the plain blocks must fit into the workspace.
  constexpr size_t stretch = 65536;
  for (size_t first = 0; first < sizes[1]; first += stretch) {
    const Tensor plain{cpu.workspace().data(), {std::min(stretch, sizes[1] - first)}, kind};
    unpack_panel(panel_kernels(cpu, kind).fields,
                 panel(row / panel_rows) + panel_rows * bytes_of(kind, first),
                 {plain.data<std::byte>(), 1, plain.bytes().size()}, row % panel_rows);
    convert(cpu, plain, values.slice(0, first, plain.size(0)));
  }
}

void PackedMatrix::unpack(Cpu &cpu, const Tensor &weight) const {
  if (weight.type() != kind || weight.shape() != sizes)
    fail("cannot unpack {} of {} into {} of {}", traits_of(kind).name, sizes.text(),
         traits_of(weight.type()).name, weight.shape().text());
  const auto &fields = panel_kernels(cpu, kind).fields;
  cpu.parallel_for(panels(), [&](size_t index) {
    unpack_panel(fields, panel(index), rows_of_panel(weight, index));
  });
}

PackedMatrix PackedMatrix::rows(size_t first, size_t count) const {
  return {kind, sizes.with(0, count), const_cast<std::byte *>(panel(first / panel_rows))};
}

size_t PackedMatrix::panels() const { return divide_up(sizes[0], panel_rows); }

const std::byte *PackedMatrix::panel(size_t index) const {
  return start + index * panel_rows * bytes_of(kind, sizes[1]);
}

} // namespace nntrainer::ops
