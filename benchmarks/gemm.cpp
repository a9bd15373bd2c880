// Times the FP32 matrix product beside oneDNN's, on the same number of threads.

#include "benchmarks/machine_limits.h"
#include "benchmarks/random_tensor.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/matmul.h"

#include <dnnl.h>
#include <fmt/core.h>

#include <thread>
#include <vector>

// clang-tidy cannot read the <omp.h> of g++, and the packages of clang's own exclude each other.
extern "C" void omp_set_num_threads(int threads);

namespace nntrainer::benchmarks {
namespace {

struct Case {
  std::string name;
  size_t m, n, k;
  bool transposes_a = false, transposes_b = false;
};

/// The three products of each layer of mlp.ini, and a large square.
std::vector<Case> cases() {
  constexpr size_t batch = 64, widths[] = {784, 512, 256, 10};
  std::vector<Case> all;
  for (size_t layer = 1; layer < std::size(widths); ++layer) {
    const size_t in = widths[layer - 1], out = widths[layer];
    all.push_back({fmt::format("layer {} y", layer), batch, out, in});
    all.push_back({fmt::format("layer {} dx", layer), batch, in, out, false, true});
    all.push_back({fmt::format("layer {} dw", layer), in, out, batch, true, false});
  }
  all.push_back({"square", 1024, 1024, 1024});
  return all;
}

/// Both thread pools spin after a job, so a turn waits until the other one sleeps.
double time_turn(FunctionRef<void()> run) {
  std::this_thread::sleep_for(std::chrono::milliseconds{15});
  return best_seconds(0.025, run);
}

void compare(Cpu &cpu, const Case &c) {
  const RandomTensor a{c.transposes_a ? Shape{c.k, c.m} : Shape{c.m, c.k}};
  const RandomTensor b{c.transposes_b ? Shape{c.n, c.k} : Shape{c.k, c.n}};
  const RandomTensor our_result{{c.m, c.n}}, peer_result{{c.m, c.n}};
  const Tensor left = c.transposes_a ? a.transposed() : Tensor{a},
               right = c.transposes_b ? b.transposed() : Tensor{b};

  // Other tenants of a shared machine slow it down for seconds at a time.
  constexpr int rounds = 12;
  const double operations = 2. * c.m * c.n * c.k;
  double ours = 0, peer = 0, peak = 0;
  for (int round = 0; round < rounds; ++round) {
    ours =
        std::max(ours, operations / time_turn([&] { ops::matmul(cpu, left, right, our_result); }));
    peak = std::max(peak, float_peak(cpu));
    peer = std::max(peer, operations / time_turn([&] {
                            dnnl_sgemm(c.transposes_a ? 'T' : 'N', c.transposes_b ? 'T' : 'N', c.m,
                                       c.n, c.k, 1, a.data(), a.size(1), b.data(), b.size(1), 0,
                                       peer_result.data(), c.n);
                          }));
  }

  float difference = 0;
  for (size_t i = 0; i < c.m * c.n; ++i)
    difference = std::max(difference, std::abs(our_result.data()[i] - peer_result.data()[i]));
  fmt::print("{:<11}{:>5}{:>5}{:>5}{:>7.1f}{:>8.1f}{:>7.1f}{:>13.2f}{:>11.2f}{:>12.1e}\n", c.name,
             c.m, c.n, c.k, ours / 1e9, peer / 1e9, peak / 1e9, ours / peer, ours / peak,
             difference);
}

} // namespace
} // namespace nntrainer::benchmarks

int main() {
  using namespace nntrainer;
  Cpu cpu;
  omp_set_num_threads(static_cast<int>(cpu.threads()));
  fmt::print("{}, {} threads; GFLOP/s at best\n", cpu.kernels().name, cpu.threads());
  fmt::print(
      "               m    n    k   ours  oneDNN   peak  ours/oneDNN  ours/peak  difference\n");
  for (const auto &each : benchmarks::cases())
    benchmarks::compare(cpu, each);
}
