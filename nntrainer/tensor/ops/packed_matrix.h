#pragma once

#include "nntrainer/tensor/ops/matmul.h"
#include "nntrainer/tensor/ops/weight_matrix.h"

namespace nntrainer {

struct PanelKernels;

namespace ops {

/// A weight matrix of [n, k] in memory, with its rows interleaved for products. It serves every
/// back end.
class PackedMatrix final : public WeightMatrix {
public:
  PackedMatrix() = default;
  /// `weight` is contiguous, with blocks along k.
  PackedMatrix(Cpu &cpu, const Tensor &weight);
  /// A matrix still to be packed, in `bytes_for` zeroed and aligned bytes that outlive it.
  PackedMatrix(DataType type, const Shape &shape, std::byte *memory)
      : kind{type}, sizes{shape}, start{memory} {}

  /// Replaces rows from `first_row` on, which is a multiple of `panel_rows`, with plain blocks.
  void pack(Cpu &cpu, const Tensor &rows, size_t first_row = 0);

  /// All the float and quantised types but Q8_K.
  static bool can_hold(DataType type);
  /// The size of the plain blocks, with n rounded up to whole panels.
  static size_t bytes_for(const Cpu &cpu, DataType type, const Shape &shape);

  explicit operator bool() const { return sizes.rank() != 0; }
  DataType type() const { return kind; }
  const Shape &shape() const { return sizes; }
  size_t bytes() const { return sizes.rank() == 0 ? 0 : panel(panels()) - start; }

  /// A view of some rows, from a multiple of `panel_rows` on.
  PackedMatrix rows(size_t first, size_t count) const;

  /// Writes the plain blocks again, bit for bit.
  void unpack(Cpu &cpu, const Tensor &weight) const;

  void for_each_band(Cpu &, BandVisitor visit) const override { visit(*this, 0); }
  void read_row(Cpu &cpu, size_t row, const Tensor &values) const override;

  /// Panels are what kernels work on; `cpu_backend/quantized.h` has their layout.
  size_t panels() const;
  const std::byte *panel(size_t index) const;

private:
  DataType kind = DataType::FP16;
  Shape sizes;
  AlignedBuffer own_memory;
  std::byte *start = nullptr;
};

/// Throws unless a PackedMatrix can hold the type.
const PanelKernels &panel_kernels(const Cpu &cpu, DataType type);

/// The bytes of scratch that the products below need for up to m rows.
size_t packed_matmul_scratch(const Cpu &cpu, DataType type, size_t m, size_t n, size_t k);

/// y = activation(alpha * x * wᵀ + bias), for x of [m, k] and y of [m, n], with contiguous rows.
///
/// For a quantised w, x is first rounded to 8 bits, in blocks as long as those of w, and the same
/// way on every back end. Half-precision products are summed in FP32. The bits of a row of y depend
/// neither on the other rows nor on the number of threads.
///
/// `scratch` is contiguous, of any type, and aligned like a float.
void matmul(Cpu &cpu, const Tensor &x, const PackedMatrix &w, const Tensor &y,
            const Tensor &scratch, const MatmulOptions &options = {});

/// dx = dy * w, for dy of [m, n] and dx of [m, k]. For a quantised w, the rows of dy and the
/// columns of w are first rounded to 8 bits, in blocks of 32.
void matmul_backward(Cpu &cpu, const Tensor &dy, const PackedMatrix &w, const Tensor &dx,
                     const Tensor &scratch, Write write = Write::Overwrite);

/// The same two without rounding to 8 bits: w becomes floats a tile at a time, for products in the
/// precision of `cpu`.
void expanded_matmul(Cpu &cpu, const Tensor &x, const PackedMatrix &w, const Tensor &y,
                     const Tensor &scratch, const MatmulOptions &options = {});
void expanded_matmul_backward(Cpu &cpu, const Tensor &dy, const PackedMatrix &w, const Tensor &dx,
                              const Tensor &scratch, Write write = Write::Overwrite);

} // namespace ops
} // namespace nntrainer
