#include "benchmarks/machine_limits.h"

#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <string_view>

namespace nntrainer::benchmarks {
namespace {

constexpr size_t rounds = 100'000, chains = 12;

/// `loop` does `rounds` times `chains` independent steps, each of `products` multiply-adds.
struct Probe {
  void (*loop)();
  size_t products;
};

#if defined(__x86_64__)
// In assembly, so that the compiler needs no flags and can fold nothing. \i counts the chains.
#define LOOP_OF(step)                                                                              \
  [] {                                                                                             \
    size_t left = rounds;                                                                          \
    asm volatile("vzeroall; 1: .irp i,0,1,2,3,4,5,6,7,8,9,10,11;" step ";.endr;"                   \
                 "dec %0; jnz 1b; vzeroupper"                                                      \
                 : "+r"(left)                                                                      \
                 :                                                                                 \
                 : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8",   \
                   "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15");                  \
  }
#define FMA(mm) LOOP_OF("vfmadd231ps %%" #mm "14, %%" #mm "15, %%" #mm "\\i")
#define VNNI(prefix, mm) LOOP_OF(prefix "vpdpbusd %%" #mm "14, %%" #mm "15, %%" #mm "\\i")
#define BF16_DOT LOOP_OF("vdpbf16ps %%zmm14, %%zmm15, %%zmm\\i")
#define SHORT_SUMS(mm)                                                                             \
  LOOP_OF("vpmaddubsw %%" #mm "14, %%" #mm "15, %%" #mm "13; vpaddw %%" #mm "13, %%" #mm           \
          "\\i, %%" #mm "\\i")
#endif

struct Probes {
  Probe floats, bytes, bf16;
};
const std::map<std::string_view, Probes> probes {
#if defined(__x86_64__)
  {"avx2", {{FMA(ymm), 8}, {SHORT_SUMS(ymm), 32}}},
      {"avx_vnni", {{FMA(ymm), 8}, {VNNI("%{vex%} ", ymm), 32}}},
      {"avx512", {{FMA(zmm), 16}, {SHORT_SUMS(zmm), 64}}},
      {"avx512_vnni", {{FMA(zmm), 16}, {VNNI("", zmm), 64}}},
      {"avx512_bf16", {{FMA(zmm), 16}, {VNNI("", zmm), 64}, {BF16_DOT, 32}}},
#endif
};

double peak(Cpu &cpu, Probe Probes::*kind) {
  const auto found = probes.find(cpu.kernels().name);
  if (found == probes.end() || !(found->second.*kind).loop)
    return 0;
  const Probe probe = found->second.*kind;
  const size_t tasks = 8 * cpu.threads();
  return 2. * tasks * rounds * chains * probe.products /
         best_seconds(0.02, [&] { cpu.parallel_for(tasks, [&](size_t) { probe.loop(); }); });
}

/// Touches each cache line, in several streams at once.
void read_lines(const std::byte *data, size_t bytes, size_t streams) {
  const size_t length = bytes / streams;
  for (size_t at = 0; at < length; at += buffer_alignment)
    for (const std::byte *line = data + at; line < data + bytes; line += length) {
      __builtin_prefetch(line + 8192, 0, 2);
      [[maybe_unused]] const std::byte first = *static_cast<const volatile std::byte *>(line);
    }
}

} // namespace

double best_seconds(double seconds, FunctionRef<void()> run) {
  using Clock = std::chrono::steady_clock;
  double best = 0;
  for (double total = 0; total < seconds;) {
    const auto start = Clock::now();
    run();
    const double took = std::chrono::duration<double>(Clock::now() - start).count();
    best = total == 0 ? took : std::min(best, took);
    total += took;
  }
  return best;
}

double float_peak(Cpu &cpu) { return peak(cpu, &Probes::floats); }

double bf16_peak(Cpu &cpu) { return peak(cpu, &Probes::bf16); }

double byte_peak(Cpu &cpu) { return peak(cpu, &Probes::bytes); }

double read_bandwidth(Cpu &cpu, const AlignedBuffer &memory) {
  double best = 0;
  for (size_t streams : {1, 2, 4}) {
    const double seconds = best_seconds(0.015, [&] {
      cpu.parallel_ranges(memory.size(), size_t{1} << 20, [&](size_t begin, size_t end) {
        read_lines(memory.data() + begin, end - begin, streams);
      });
    });
    best = std::max(best, memory.size() / seconds);
  }
  return best;
}

} // namespace nntrainer::benchmarks
