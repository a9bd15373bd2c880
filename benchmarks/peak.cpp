// Prints the machine's multiply-add peaks in operations a second, as JSON: peak [THREADS]

#include "benchmarks/machine_limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

int main(int argc, char **argv) {
  using namespace nntrainer;
  Cpu cpu{argc > 1 ? std::strtoul(argv[1], nullptr, 10) : 0};
  double fp32 = 0, bf16 = 0;
  for (int turn = 0; turn < 5; ++turn) {
    fp32 = std::max(fp32, benchmarks::float_peak(cpu));
    bf16 = std::max(bf16, benchmarks::bf16_peak(cpu));
  }
  fmt::print("{{\"fp32\": {:.0f}, \"bf16\": {:.0f}}}\n", fp32, bf16);
}
