// Times the products with packed weights, each beside the machine's limit for it.
//
//     build/benchmarks/products [TYPE...]
//
// NNTR_BACKEND chooses the back end, and `taskset` the cores.

#include "benchmarks/machine_limits.h"
#include "nntrainer/base/error.h"
#include "nntrainer/base/random.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/packed_matrix.h"

#include <algorithm>
#include <cstring>
#include <vector>

namespace nntrainer::benchmarks {
namespace {

/// A prompt through a feed-forward matrix of Qwen3-0.6B.
constexpr size_t m = 512, n = 3072, k = 1024;
constexpr double seconds_each = 0.1;

std::string beside(double rate, double limit) {
  if (limit == 0)
    return fmt::format("{:7.1f}{:16}", rate / 1e9, "");
  return fmt::format("{:7.1f} {:3.0f}% of {:7.1f}", rate / 1e9, 100 * rate / limit, limit / 1e9);
}

class Products {
public:
  Products() {
    std::memset(uncached.data(), 1, uncached.size());
    std::ranges::generate(x_values, [&] { return random.normal(); });
    fmt::print("{} on {} threads; weights of {} x {}\n", cpu.kernels().name, cpu.threads(), n, k);
    fmt::print("{:6}{:>23}{:>25}{:>25}{:>12}\n", "type", fmt::format("{} rows, Gop/s", m),
               "1 row, uncached, GB/s", "backward, Gop/s", "pack, GB/s");
  }

  void measure(DataType type) {
    // Bytes in this range make every half a finite, normal number.
    std::vector<uint8_t> blocks(bytes_of(type, n * k));
    std::ranges::generate(blocks, [&] { return 4 + random.below(56); });
    std::vector<ops::PackedMatrix> copies(divide_up(uncached_bytes, blocks.size()));
    const double bytes = 1. * copies.size() * blocks.size(), operations = 2. * m * n * k;
    const double packing = best_seconds(1e-9, [&] {
      for (ops::PackedMatrix &copy : copies)
        copy = {cpu, {blocks.data(), {n, k}, type}};
    });

    const AlignedBuffer memory{ops::packed_matmul_scratch(cpu, type, m, n, k)};
    const Tensor scratch{memory.data(), {memory.size()}, DataType::U8};
    const Tensor x{x_values.data(), {m, k}}, dx{dx_values.data(), {m, k}},
        y{y_values.data(), {m, n}};
    const auto many_rows = [&] { ops::matmul(cpu, x, copies[0], y, scratch); };
    const auto backward = [&] { ops::matmul_backward(cpu, y, copies[0], dx, scratch); };
    const auto one_row = [&] {
      for (const ops::PackedMatrix &copy : copies)
        ops::matmul(cpu, x.slice(0, 0, 1), copy, y.slice(0, 0, 1), scratch);
    };

    // A shared machine's limits drift, so each is measured next to the product that it bounds.
    const bool is_half = traits_of(type).block_elements == 1;
    fmt::print("{:6}", traits_of(type).name);
    fmt::print("{}  ", beside(operations / best_seconds(seconds_each, many_rows),
                              is_half ? float_peak(cpu) : byte_peak(cpu)));
    fmt::print("{}  ",
               beside(bytes / best_seconds(seconds_each, one_row), read_bandwidth(cpu, uncached)));
    fmt::print("{}", beside(operations / best_seconds(seconds_each, backward),
                            is_half ? float_peak(cpu) : byte_peak(cpu)));
    fmt::print("{:12.1f}\n", bytes / packing / 1e9);
  }

private:
  Cpu cpu;
  Random random{1};
  AlignedBuffer uncached{uncached_bytes};
  std::vector<float> x_values = std::vector<float>(m * k), dx_values = x_values;
  std::vector<float> y_values = std::vector<float>(m * n);
};

std::vector<DataType> types_named(std::span<char *const> names) {
  using enum DataType;
  const std::vector all{Q4_0, Q8_0, Q4_K, Q6_K, Q4_1, Q5_0, Q5_1, Q5_K, MXFP4, FP16, BF16};
  std::vector<DataType> types;
  for (const std::string_view name : names) {
    const auto found = std::ranges::find(all, name, [](DataType t) { return traits_of(t).name; });
    if (found == all.end())
      fail("no packed type is named \"{}\"; give names such as q4_0 or bf16, or none for all",
           name);
    types.push_back(*found);
  }
  return types.empty() ? all : types;
}

} // namespace
} // namespace nntrainer::benchmarks

int main(int argc, char **argv) try {
  const auto types = nntrainer::benchmarks::types_named({argv + 1, argv + argc});
  nntrainer::benchmarks::Products products;
  for (const nntrainer::DataType type : types)
    products.measure(type);
} catch (const nntrainer::Error &error) {
  fmt::print(stderr, "products: {}\n", error.what());
  return 1;
}
