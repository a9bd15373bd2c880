#pragma once

#include "nntrainer/tensor/cpu.h"

// What this machine can do at most, on the threads and with the instructions of one Cpu.
namespace nntrainer::benchmarks {

/// Far more than any cache holds.
constexpr size_t uncached_bytes = size_t{256} << 20;

/// The shortest time of `run`, which is repeated for about `seconds`. Other work on the machine
/// only ever adds time.
double best_seconds(double seconds, FunctionRef<void()> run);

/// Operations a second, with a multiply-add as two; 0 for a back end without such a probe.
double float_peak(Cpu &cpu);
double bf16_peak(Cpu &cpu);
double byte_peak(Cpu &cpu);

/// Bytes a second, reading `memory`, whose pages have been written.
double read_bandwidth(Cpu &cpu, const AlignedBuffer &memory);

} // namespace nntrainer::benchmarks
