#pragma once

#include <cstdint>

namespace nntrainer {

/// While it lives, this thread treats denormal floats as zero. Decaying optimizer moments pass
/// through that range, where some CPUs are a hundred times slower.
class FlushDenormals {
public:
  FlushDenormals() : saved{control()} {
    if ((saved & flush_bits) != flush_bits)
      set_control(saved | flush_bits);
  }
  FlushDenormals(const FlushDenormals &) = delete;
  ~FlushDenormals() {
    if ((saved & flush_bits) != flush_bits)
      set_control(saved);
  }

private:
#if defined(__x86_64__)
  static constexpr uint64_t flush_bits = 0x8040; // FTZ and DAZ in MXCSR
  static uint64_t control() { return __builtin_ia32_stmxcsr(); }
  static void set_control(uint64_t bits) { __builtin_ia32_ldmxcsr(static_cast<unsigned>(bits)); }
#elif defined(__aarch64__)
  static constexpr uint64_t flush_bits = 1 << 24; // FZ in FPCR
  static uint64_t control() {
    uint64_t bits;
    asm volatile("mrs %0, fpcr" : "=r"(bits));
    return bits;
  }
  static void set_control(uint64_t bits) { asm volatile("msr fpcr, %0" : : "r"(bits)); }
#else
  static constexpr uint64_t flush_bits = 0;
  static uint64_t control() { return 0; }
  static void set_control(uint64_t) {}
#endif

  uint64_t saved;
};

} // namespace nntrainer
