// Times convolutions of cnn.ini, resnet18.ini and mobilenet.ini. An argument picks those whose name
// holds it. Rates count the multiply-adds of the definition, so Winograd's can exceed the peak.

#include "nntrainer/tensor/ops/convolution.h"
#include "benchmarks/machine_limits.h"
#include "benchmarks/random_tensor.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <fmt/core.h>

#include <algorithm>

namespace nntrainer::benchmarks {
namespace {

struct Case {
  std::string_view name;
  size_t batch, channels, filters, size, taps, stride, groups = 1;
};

constexpr Case cases[] = {
    {"cnn c1", 64, 1, 32, 28, 3, 1},
    {"cnn c2", 64, 32, 64, 14, 3, 1},
    {"resnet18 stem", 32, 3, 64, 32, 3, 1},
    {"resnet18 b1_c1", 32, 64, 64, 32, 3, 1},
    {"resnet18 b3_c1", 32, 64, 128, 32, 3, 2},
    {"resnet18 b3_c2", 32, 128, 128, 16, 3, 1},
    {"resnet18 b3_down", 32, 64, 128, 32, 1, 2},
    {"resnet18 b5_c2", 32, 256, 256, 8, 3, 1},
    {"resnet18 b7_c1", 32, 256, 512, 8, 3, 2},
    {"resnet18 b7_c2", 32, 512, 512, 4, 3, 1},
    {"mobilenet stem", 16, 3, 32, 96, 3, 2},
    {"mobilenet b1_dw", 16, 32, 32, 48, 3, 1, 32},
    {"mobilenet b1_pw", 16, 32, 64, 48, 1, 1},
    {"mobilenet b2_dw", 16, 64, 64, 48, 3, 2, 64},
    {"mobilenet b3_pw", 16, 128, 128, 24, 1, 1},
    {"mobilenet b7_dw", 16, 512, 512, 6, 3, 1, 512},
    {"mobilenet b7_pw", 16, 512, 512, 6, 1, 1},
};

void measure(Cpu &cpu, const Case &c) {
  const ops::ConvolutionAxis axis{c.size, c.size / c.stride, c.taps, c.stride, 1, c.taps / 2};
  const ops::Convolution shape{c.channels, c.filters, c.groups, axis, axis};
  const Shape in{c.batch, c.channels, c.size, c.size};
  const RandomTensor x{in, Layout::channels_last()}, dx{in, Layout::channels_last()};
  const RandomTensor y{{c.batch, c.filters, axis.output, axis.output}, Layout::channels_last()};
  const RandomTensor w{{c.filters, c.channels / c.groups, c.taps, c.taps}}, dw{w.shape()};
  const ops::ConvolutionScratch need = ops::convolution_scratch(cpu, shape, c.batch);
  const RandomTensor scratch{{std::max({need.forward, need.input_gradient, need.filter_gradient})}};

  const double operations = 2. * w.elements() * y.elements() / c.filters;
  const double peak = float_peak(cpu);
  const auto report = [&](FunctionRef<void()> run) {
    const double seconds = best_seconds(0.04, run);
    const double rate = operations / seconds;
    fmt::print("{:>9.3f}{:>5.0f}{:>6}", seconds * 1e3, rate / 1e9,
               peak == 0 ? "" : fmt::format("{:.0f}%", 100 * rate / peak));
  };
  fmt::print("{:<17}", c.name);
  report([&] { ops::convolve(cpu, shape, x, w, y, scratch); });
  report([&] { ops::convolve_input_gradient(cpu, shape, y, w, dx, scratch); });
  report([&] { ops::convolve_filter_gradient(cpu, shape, x, y, dw, scratch); });
  fmt::print("\n");
}

} // namespace
} // namespace nntrainer::benchmarks

int main(int argc, char **argv) {
  using namespace nntrainer;
  Cpu cpu;
  fmt::print("{}, {} threads; ms, GFLOP/s and share of the peak, at best\n", cpu.kernels().name,
             cpu.threads());
  fmt::print("{:>37}{:>20}{:>20}\n", "y", "dx", "dw");
  for (const auto &each : benchmarks::cases)
    if (argc < 2 || each.name.find(argv[1]) != std::string_view::npos)
      benchmarks::measure(cpu, each);
}
