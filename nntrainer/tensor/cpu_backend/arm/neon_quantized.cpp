#include "nntrainer/tensor/cpu_backend/arm/neon_integers.h"
#include "nntrainer/tensor/cpu_backend/generic/quantized.h"

namespace nntrainer {
namespace {

/// With `smlal`, whose 16-bit sums are widened only when they could overflow.
struct WithShortSums : NeonIntegers {
  static constexpr size_t tile_rows = 2, tile_vectors = 2;

  template <int bits> struct Dot {
    /// A product is below 2^bits * 128, and below 2^14 if the weight has a sign.
    static constexpr size_t run = bits == 8 ? 2 : 256 >> bits;

    void start(const int32_t *from) { first = from; }
    void add(Words weights, const int8_t *x, size_t quad) {
      const auto w = int8x16_t(weights);
      const auto inputs = int8x16_t(vdupq_n_s32(load_as<int32_t>(x + 4 * quad)));
      if (quad % run != 0) {
        low = vmlal_s8(low, vget_low_s8(w), vget_low_s8(inputs));
        high = vmlal_high_s8(high, w, inputs);
        return;
      }
      if (quad > 0) {
        low_pairs = widened(low_pairs, low);
        high_pairs = widened(high_pairs, high);
        has_pairs = true;
      }
      low = vmull_s8(vget_low_s8(w), vget_low_s8(inputs));
      high = vmull_high_s8(w, inputs);
    }
    Words total() const {
      const int32x4_t sums = vpaddq_s32(widened(low_pairs, low), widened(high_pairs, high));
      return Words(vaddq_s32(sums, vld1q_dup_s32(first)));
    }

    int32x4_t widened(int32x4_t pairs, int16x8_t shorts) const {
      return has_pairs ? vpadalq_s16(pairs, shorts) : vpaddlq_s16(shorts);
    }

    const int32_t *first;
    /// `low` has the four sums of lanes 0 and 1, and `high` those of lanes 2 and 3.
    int16x8_t low{}, high{};
    /// Earlier runs, with two sums for each lane.
    int32x4_t low_pairs{}, high_pairs{};
    bool has_pairs = false;
  };
};

} // namespace

extern constinit const QuantizedKernels neon_quantized = quantized_kernels<WithShortSums>();

} // namespace nntrainer
