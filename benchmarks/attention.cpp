// Times the attention of language models, each pass beside the machine's limit for it.
//
//     build/benchmarks/attention
//
// NNTR_BACKEND chooses the back end, and `taskset` the cores.

#include "benchmarks/machine_limits.h"
#include "benchmarks/random_tensor.h"
#include "nntrainer/base/error.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "nntrainer/tensor/ops/causal_attention.h"

#include <cstring>

namespace nntrainer::benchmarks {
namespace {

struct Heads {
  const char *model;
  size_t query, key, size;
};

constexpr Heads models[] = {
    {"SmolLM2-135M", 9, 3, 64}, {"Qwen3-0.6B", 16, 8, 128}, {"gpt-oss", 64, 8, 64}};
constexpr size_t prompt = 512, depth = 4096;
constexpr double seconds_each = 0.2;

void print_beside(double rate, double limit) {
  fmt::print("{:>20}", limit == 0
                           ? fmt::format("{:.1f}", rate / 1e9)
                           : fmt::format("{:.1f} ({:.0f}%)", rate / 1e9, 100 * rate / limit));
}

void measure(Cpu &cpu, const Heads &heads, const AlignedBuffer &memory) {
  const Shape queries{1, prompt, heads.query, heads.size}, keys = queries.with(2, heads.key);
  const RandomTensor q{queries}, k{keys}, v{keys}, y{queries}, totals{queries.with(3, 2)};
  const RandomTensor dy{queries}, dq{queries}, dk{keys}, dv{keys};
  const RandomTensor scratch{ops::causal_attention_scratch(cpu, queries)};
  const RandomTensor backward_scratch{ops::causal_attention_backward_scratch(cpu, queries, keys)};
  const ops::CausalOptions options{.scale = 0.125f};

  // The caches of many layers fill the memory, so a token finds none of them in the CPU's caches.
  const Shape shape = ops::cache_shape(keys, depth + prompt);
  const size_t bytes = bytes_of(DataType::FP16, shape.elements());
  const size_t layers = memory.size() / bytes / 2;
  const auto attend = [&](size_t layer, size_t position, size_t tokens) {
    std::byte *start = memory.data() + 2 * layer * bytes;
    const auto first = [&](const Tensor &all) { return all.slice(1, 0, tokens); };
    ops::cached_attention(cpu, {first(q), first(k), first(v)}, options,
                          {{start, shape, DataType::FP16}, {start + bytes, shape, DataType::FP16}},
                          position, first(y), scratch);
  };
  // Only the keys that a query sees count.
  const auto print_products = [&](double products, size_t position, FunctionRef<void()> run) {
    const double each = 2. * queries.elements() * (position + (prompt + 1) / 2.);
    print_beside(products * each / best_seconds(seconds_each, run), float_peak(cpu));
  };

  fmt::print("{:14}", heads.model);
  for (size_t position : {size_t{0}, depth})
    print_products(2, position, [&] { attend(0, position, prompt); });
  ops::causal_attention(cpu, {q, k, v}, options, y, totals, scratch);
  print_products(5, 0, [&] {
    ops::causal_attention_backward(cpu, {q, k, v}, options, y, totals, dy, {dq, dk, dv},
                                   backward_scratch);
  });
  const double token_seconds = best_seconds(seconds_each, [&] {
    for (size_t layer = 0; layer < layers; ++layer)
      attend(layer, depth - 1, 1);
  });
  print_beside(2. * layers * bytes * depth / (depth + prompt) / token_seconds,
               read_bandwidth(cpu, memory));
  fmt::print("\n");
}

void run() {
  Cpu cpu;
  const AlignedBuffer memory{uncached_bytes};
  std::memset(memory.data(), 0x31, memory.size());
  fmt::print("{} on {} threads; prompts of {} tokens, and a depth of {}\n", cpu.kernels().name,
             cpu.threads(), prompt, depth);
  fmt::print("{:14}{:>20}{:>20}{:>20}{:>20}\n", "heads of", "prompt, GFLOP/s", "deep, GFLOP/s",
             "backward, GFLOP/s", "deep token, GB/s");
  for (const Heads &heads : models)
    measure(cpu, heads, memory);
}

} // namespace
} // namespace nntrainer::benchmarks

int main() try { nntrainer::benchmarks::run(); } catch (const nntrainer::Error &error) {
  fmt::print(stderr, "attention: {}\n", error.what());
  return 1;
}
