#pragma once

#include "nntrainer/tensor/cpu_backend/arm/neon_vector.h"
#include "nntrainer/tensor/cpu_backend/generic/integers.h"

namespace nntrainer {
namespace {

/// All but the dot product. Arm multiplies signed bytes by signed bytes.
struct NeonIntegers {
  using Floats = Neon;
  using Words = Neon::Bits;
  static constexpr uint32_t byte_zero = 0;

  static Words load_bytes(const void *from) {
    const auto bytes = int8x8_t(vdup_n_u32(load_as<uint32_t>(from)));
    return Words(vmovl_s16(vget_low_s16(vmovl_s8(bytes))));
  }
  static void store_bytes(Words words, void *to) {
    const uint16x4_t shorts = vmovn_u32(uint32x4_t(words));
    store_as(vget_lane_u32(uint32x2_t(vmovn_u16(vcombine_u16(shorts, shorts))), 0), to);
  }
  static Words load_shorts(const void *from) { return Words(vmovl_u16(load_as<uint16x4_t>(from))); }
  static void store_shorts(Words words, void *to) { store_as(vmovn_u32(uint32x4_t(words)), to); }
  static Floats load_halves(const void *from) { return vcvt_f32_f16(load_as<float16x4_t>(from)); }
  static void store_halves(Floats floats, void *to) { store_as(vcvt_f16_f32(floats.raw), to); }

  static Floats to_floats(Words words) { return vcvtq_f32_s32(int32x4_t(words)); }
  static Words round(Floats floats) { return Words(vcvtnq_s32_f32(floats.raw)); }

  static Words look_up(const void *table, Words indices) {
    return Words(vqtbl1q_u8(load_as<uint8x16_t>(table), uint8x16_t(indices)));
  }
};

} // namespace
} // namespace nntrainer
