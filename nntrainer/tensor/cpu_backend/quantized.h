#pragma once

#include "nntrainer/tensor/cpu_backend/key_value_cache.h"

#include <cstddef>
#include <cstdint>

namespace nntrainer {

/// Between floats and a 16-bit type. Narrowing rounds to nearest, ties to even, and keeps NaN.
struct ConversionKernels {
  void (*widen)(const uint16_t *x, float *y, size_t n);
  void (*narrow)(const float *x, uint16_t *y, size_t n);
};

/// A packed weight matrix is cut into panels of this many rows, the same on every back end.
///
/// A panel holds its rows' first blocks, then their second blocks, and so on. Those 32 blocks keep
/// their bytes, but take turns field by field: the piece at offset `o` of row r lies at
/// `32 * o + r * size`. Levels go in pieces of four bytes, so a vector load gives each 32-bit lane
/// four weights of a row of its own, and no sum ever crosses lanes.
constexpr size_t panel_rows = 32;

/// `count` pieces of `size` bytes.
struct BlockField {
  uint8_t size, count;
};

/// y = alpha * x * wᵀ + bias + y, for x of m × k and the first n rows of the panel w; the last two
/// terms are optional.
struct PanelProduct {
  size_t m, n, k;
  const std::byte *input; ///< the rows of x as `quantize_input` leaves them, or else as floats
  size_t input_step;      ///< in bytes
  const std::byte *panel;
  float *y;
  size_t y_step;
  float alpha;
  const float *bias;
  bool add;
  float *sums; ///< room for m × `panel_rows` partial sums
};

/// y[c * y_step + r] = element `first + c` of row r, for c below `count`. In a quantised type,
/// `first` and `count` are multiples of 32.
using ExpandPanel = void (*)(const std::byte *panel, size_t first, size_t count, float *y,
                             size_t y_step);

/// The 32 columns from `first` on, in each of a run of quantised panels.
struct PanelColumns {
  ExpandPanel expand;
  size_t first;
  size_t panel_step; ///< in bytes
};

/// A product with transposed panels may read the rows of x up to a multiple of this.
constexpr size_t input_row_multiple = 12;

/// The kernels of one type, on rows of k elements.
struct PanelKernels {
  /// The parts of a block, in order; unused entries are empty.
  BlockField fields[3];

  /// The size of what `quantize_input` makes of each block. 0 if `multiply` reads floats.
  size_t input_bytes;
  /// Rounds a row of x to the levels of Q8_0, or of Q8_K for blocks of 256, with float scales.
  void (*quantize_input)(const float *x, size_t k, std::byte *input);

  /// The bits of a row of y do not depend on the other rows.
  void (*multiply)(const PanelProduct &product);
  ExpandPanel expand;
};

/// The kernels of the half-precision and quantised types.
struct QuantizedKernels {
  ConversionKernels convert_fp16, convert_bf16;
  CacheKernels cache;
  PanelKernels fp32, fp16, bf16, q8_0, q4_0, q4_1, q5_0, q5_1, mxfp4, q4_k, q5_k, q6_k;
  /// The product's w is these columns as rows, rounded to the levels of Q8_0 in blocks of a panel.
  /// Its input is that of `q8_0`, and `sums` has room for all rows that may be read.
  void (*multiply_transposed)(const PanelProduct &product, const PanelColumns &columns);
};

} // namespace nntrainer
