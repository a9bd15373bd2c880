#include "nntrainer/layers/dense/weight_product.h"

#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/packed_matrix.h"

#include <algorithm>

namespace nntrainer {

WeightProduct::WeightProduct(Declaration &d, WeightSpec spec)
    : is_table{spec.use == WeightUse::Table} {
  weight = d.weight(std::move(spec));
}

Slot WeightProduct::declare_scratch(Declaration &d, std::span<const WeightProduct> products,
                                    size_t rows) {
  size_t bytes = 0;
  for (const WeightProduct &product : products)
    if (d.is_packed(product.weight)) {
      const Shape shape = d.shape(product.weight);
      const size_t out = shape[product.is_table ? 0 : 1];
      bytes = std::max(bytes, ops::packed_matmul_scratch(d.cpu(), d.type(product.weight), rows, out,
                                                         shape.elements() / out));
    }
  return bytes > 0 ? d.scratch({bytes}, Pass::Both, DataType::U8) : Slot{};
}

void WeightProduct::Slice::forward(const Tensor &x, const Tensor &y,
                                   const ops::MatmulOptions &options) const {
  if (expands)
    ops::expanded_matmul(cpu, x, *packed, y, memory, options);
  else if (packed)
    ops::matmul(cpu, x, *packed, y, memory, options);
  else
    ops::matmul(cpu, x, memory, y, options);
}

void WeightProduct::Slice::backward(const Tensor &dy, const Tensor &dx, ops::Write write) const {
  if (expands)
    ops::expanded_matmul_backward(cpu, dy, *packed, dx, memory, write);
  else if (packed)
    ops::matmul_backward(cpu, dy, *packed, dx, memory, write);
  else
    ops::matmul(cpu, dy, memory.transposed(), dx, {.write = write});
}

void WeightProduct::for_each_slice(const Step &s, Slot scratch, size_t most,
                                   FunctionRef<void(const Slice &)> visit) const {
  if (const ops::WeightMatrix *matrix = s.packed(weight))
    return matrix->for_each_band(s.cpu, [&](const ops::PackedMatrix &band, size_t start) {
      for (size_t first = 0, rows = band.shape()[0]; first < rows; first += most) {
        const ops::PackedMatrix part = band.rows(first, std::min(most, rows - first));
        visit({start + first, part.shape()[0], s.cpu, &part, s[scratch],
               s.training && !s.cpu.mixed_precision && is_quantized(part.type())});
      }
    });
  const Tensor floats = oriented(s[weight]);
  for (size_t first = 0; first < floats.size(1); first += most) {
    const size_t count = std::min(most, floats.size(1) - first);
    visit({first, count, s.cpu, nullptr, floats.slice(1, first, count)});
  }
}

void WeightProduct::forward(const Step &s, const Tensor &x, const Tensor &y, Slot scratch,
                            const ops::MatmulOptions &options) const {
  for_each_slice(s, scratch, SIZE_MAX, [&](const Slice &slice) {
    ops::MatmulOptions part = options;
    if (options.bias)
      part.bias = options.bias.slice(0, slice.first, slice.count);
    slice.forward(x, y.slice(1, slice.first, slice.count), part);
  });
}

void WeightProduct::backward(const Step &s, const Tensor &dy, const Tensor &dx, Slot scratch,
                             ops::Write write) const {
  for_each_slice(s, scratch, SIZE_MAX, [&](const Slice &slice) {
    slice.backward(dy.slice(1, slice.first, slice.count), dx,
                   slice.first == 0 ? write : ops::Write::Add);
  });
}

void WeightProduct::read_row(const Step &s, size_t output, const Tensor &values) const {
  if (const ops::WeightMatrix *matrix = s.packed(weight))
    matrix->read_row(s.cpu, output, values);
  else
    ops::copy(s.cpu, oriented(s[weight]).at(1, output), values);
}

void WeightProduct::weight_backward(const Step &s, const Tensor &x, const Tensor &dy) const {
  if (s.grad(weight))
    ops::matmul(s.cpu, x.transposed(), dy, oriented(s.grad(weight)));
}

} // namespace nntrainer
