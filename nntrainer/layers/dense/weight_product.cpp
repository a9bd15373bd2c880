#include "nntrainer/layers/dense/weight_product.h"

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

void WeightProduct::forward(const Step &s, const Tensor &x, const Tensor &y, Slot scratch,
                            const ops::MatmulOptions &options) const {
  const ops::WeightMatrix *matrix = s.packed(weight);
  if (!matrix)
    return ops::matmul(s.cpu, x, oriented(s[weight]), y, options);
  matrix->for_each_band(s.cpu, [&](const ops::PackedMatrix &band, size_t first) {
    const size_t count = band.shape()[0];
    ops::MatmulOptions part = options;
    if (options.bias)
      part.bias = options.bias.slice(0, first, count);
    ops::matmul(s.cpu, x, band, y.slice(1, first, count), s[scratch], part);
  });
}

void WeightProduct::backward(const Step &s, const Tensor &dy, const Tensor &dx, Slot scratch,
                             ops::Write write) const {
  const ops::WeightMatrix *matrix = s.packed(weight);
  if (!matrix)
    return ops::matmul(s.cpu, dy, oriented(s[weight]).transposed(), dx, {.write = write});
  matrix->for_each_band(s.cpu, [&](const ops::PackedMatrix &band, size_t first) {
    ops::matmul_backward(s.cpu, dy.slice(1, first, band.shape()[0]), band, dx, s[scratch],
                         first == 0 ? write : ops::Write::Add);
  });
}

void WeightProduct::weight_backward(const Step &s, const Tensor &x, const Tensor &dy) const {
  if (s.grad(weight))
    ops::matmul(s.cpu, x.transposed(), dy, oriented(s.grad(weight)));
}

} // namespace nntrainer
