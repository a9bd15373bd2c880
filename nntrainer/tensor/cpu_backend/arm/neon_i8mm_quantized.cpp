#include "nntrainer/tensor/cpu_backend/arm/neon_dotprod.h"
#include "nntrainer/tensor/cpu_backend/generic/quantized.h"

namespace nntrainer {
namespace {

/// `smmla` multiplies two rows of eight bytes by two others: twice the work of `sdot`. A single row
/// of x would waste half of it, and stays with `sdot`.
struct NeonI8mm : NeonDotprod {
  /// Afterwards `first` has the eight bytes of lanes 0 and 1, and `second` those of lanes 2 and 3.
  static void pair_quads(Words &first, Words &second) {
    const auto a = uint32x4_t(first), b = uint32x4_t(second);
    first = Words(vzip1q_u32(a, b));
    second = Words(vzip2q_u32(a, b));
  }

  struct PairDot {
    void start(const int32_t *upper, const int32_t *lower) {
      low = high = vcombine_s32(vld1_dup_s32(upper), vld1_dup_s32(lower));
    }
    void add(Words first, Words second, const int8_t *upper, const int8_t *lower, size_t quad) {
      const size_t at = quad / 4 * 16;
      const auto a = load_as<int64x2_t>(upper + at), b = load_as<int64x2_t>(lower + at);
      const auto inputs = int8x16_t(quad % 4 == 0 ? vzip1q_s64(a, b) : vzip2q_s64(a, b));
      low = vmmlaq_s32(low, inputs, int8x16_t(first));
      high = vmmlaq_s32(high, inputs, int8x16_t(second));
    }
    Words total(size_t row) const {
      const auto a = int64x2_t(low), b = int64x2_t(high);
      return Words(row == 0 ? vzip1q_s64(a, b) : vzip2q_s64(a, b));
    }

    /// Two lanes of the upper row, then the same two of the lower row.
    int32x4_t low, high;
  };
};

} // namespace

extern constinit const QuantizedKernels neon_i8mm_quantized = quantized_kernels<NeonI8mm>();

} // namespace nntrainer
