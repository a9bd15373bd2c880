#include "nntrainer/tensor/ops/causal_attention.h"

#include "nntrainer/base/error.h"
#include "nntrainer/tensor/ops/query_block.h"
#include "nntrainer/tensor/ops/walk.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nntrainer::ops {
namespace {

using namespace causal;

void attend_in_blocks(Cpu &cpu, const CausalInputs &in, const CausalOptions &options,
                      const KeyValueCache *cache, size_t position, const Tensor &y,
                      const Tensor &totals, const Tensor &scratch) {
  const Kernels &kernels = cpu.kernels();
  const size_t blocks = QueryBlock::count(in), key_heads = in.key.size(2);
  const bool in_bf16 = cache && cpu.mixed_precision && kernels.bf16_gemm.multiply;
  cpu.parallel_for(in.query.size(0) * key_heads * blocks, [&](size_t task) {
    // Late queries see the most keys. They go first, which leaves small tasks to even out the end.
    const size_t index = blocks - 1 - task % blocks, job = task / blocks;
    Pieces memory{&scratch(cpu.thread_index(), 0)};
    const QueryBlock block{kernels,         in,    options, position, job / key_heads,
                           job % key_heads, index, memory,  in_bf16};

    float largest[query_columns]{}, sums[query_columns]{};
    for (size_t query = 0; query < block.queries; ++query)
      start_softmax(in.sinks, block.head_of(query), largest[query], sums[query]);
    float *context = memory.take(block.width * query_columns);
    std::fill_n(context, block.head_size * query_columns, 0.f);

    block.for_each_tile(cache, [&](size_t, ScoreTile tile) {
      kernels.language.weigh_scores(tile, {largest, sums, context}, block.head_size);
      block.add_transposed(block.values, tile.keys, tile.scores, 1, context);
    });

    float shares[query_columns];
    std::ranges::transform(sums, shares, share_of);
    const StridedBlock result{context, query_columns, 1};
    kernels.elementwise.binary(BinaryOp::Multiply, result, {shares, 0, 1}, result, block.head_size,
                               block.queries);
    block.scatter(context, y);
    for (size_t query = 0; totals && query < block.queries; ++query) {
      totals.data()[2 * block.row_of(query)] = largest[query];
      totals.data()[2 * block.row_of(query) + 1] = shares[query];
    }
  });
}

/// One token. Where the heads of keys do not divide among the threads, each is cut into parts with
/// a softmax of their own, which are then merged.
class SingleToken {
public:
  static size_t room(size_t heads, size_t head_size) {
    return 2 * heads * (padded_width(head_size) + cache_row_multiple);
  }

  SingleToken(Cpu &cpu, const CausalInputs &in, const CausalOptions &options,
              const KeyValueCache &cache, size_t position, const Tensor &scratch)
      : cpu{cpu}, in{in}, cache{cache}, scratch{scratch}, scale{options.scale * log2_e},
        heads{in.query.size(2)}, key_heads{in.key.size(2)}, group{heads / key_heads},
        head_size{in.query.size(3)}, width{padded_width(head_size)},
        first{first_seen(position, options.window)}, count{position + 1 - first},
        parts{std::min(cpu.threads() / std::gcd(cpu.threads(), key_heads),
                       divide_up(count, keys_worth_a_part))} {}

  void attend(const Tensor &y) const {
    cpu.parallel_for(key_heads * parts,
                     [&](size_t task) { attend_part(task / parts, task % parts); });
    for (size_t head = 0; head < heads; ++head)
      merge(head, y.data() + head * head_size);
  }

private:
  static constexpr size_t keys_worth_a_part = 64;

  /// Queries, contexts and totals; those of different tasks share no cache line.
  Pieces memory_of(size_t key_head, size_t part) const {
    return Pieces{&scratch(part, key_head * room(group, head_size))};
  }
  RunningSoftmax softmax_in(Pieces &memory) const {
    float *context = memory.take(group * width),
          *totals = memory.take(2 * group * cache_row_multiple);
    return {totals, totals + group, context};
  }

  void attend_part(size_t key_head, size_t part) const {
    Pieces memory = memory_of(key_head, part);
    const RunningSoftmax softmax = softmax_in(memory);
    float *queries = memory.take(group * width), factor = scale;
    std::fill_n(softmax.context, group * width, 0.f);
    std::fill_n(queries, group * width, 0.f);
    cpu.kernels().elementwise.binary(BinaryOp::Multiply,
                                     {&in.query(0, 0, key_head * group, 0), head_size, 1},
                                     {&factor, 0, 0}, {queries, width, 1}, group, head_size);
    const Tensor sinks = part == 0 ? in.sinks : Tensor{};
    for (size_t h = 0; h < group; ++h)
      start_softmax(sinks, key_head * group + h, softmax.largest[h], softmax.sums[h]);

    const size_t begin = count * part / parts, end = count * (part + 1) / parts;
    const size_t offset = (key_head * cache.keys.size(1) + first + begin) * width;
    const CachedRows rows{cache.keys.data<uint16_t>() + offset,
                          cache.values.data<uint16_t>() + offset, end - begin, width};
    cpu.kernels().quantized->cache.attend(queries, group, rows, softmax);
  }

  void merge(size_t head, float *y) const {
    const size_t h = head % group;
    const auto softmax_of = [&](size_t part) {
      Pieces memory = memory_of(head / group, part);
      return softmax_in(memory);
    };
    float largest = softmax_of(0).largest[h], sum = 0;
    for (size_t part = 1; part < parts; ++part)
      largest = std::max(largest, softmax_of(part).largest[h]);
    const auto weight_of = [&](size_t part) {
      return std::exp2(softmax_of(part).largest[h] - largest);
    };
    for (size_t part = 0; part < parts; ++part)
      sum += weight_of(part) * softmax_of(part).sums[h];
    for (size_t part = 0; part < parts; ++part) {
      float factor = weight_of(part) * share_of(sum);
      cpu.kernels().elementwise.binary(part == 0 ? BinaryOp::Multiply : BinaryOp::MultiplyAdd,
                                       {softmax_of(part).context + h * width, 0, 1},
                                       {&factor, 0, 0}, {y, 0, 1}, 1, head_size);
    }
  }

  Cpu &cpu;
  const CausalInputs &in;
  const KeyValueCache &cache;
  const Tensor &scratch;
  float scale;
  size_t heads, key_heads, group, head_size, width;
  size_t first, count; ///< of the positions that the token sees
  size_t parts;
};

void append(Cpu &cpu, const CausalInputs &in, const KeyValueCache &cache, size_t position) {
  const size_t tokens = in.key.size(1), heads = in.key.size(2), head_size = in.key.size(3);
  const size_t capacity = cache.keys.size(1), width = cache.keys.size(2);
  if (in.key.size(0) != 1 || cache.keys.shape() != cache_shape(in.key.shape(), capacity) ||
      cache.values.shape() != cache.keys.shape())
    fail("attention: keys of {} do not fit a cache of {}", in.key.shape().text(),
         cache.keys.shape().text());
  if (position + tokens > capacity)
    fail("{} tokens after {} do not fit a context of {}", tokens, position, capacity);

  const auto store = cpu.kernels().quantized->cache.store;
  const size_t grain = walk::task_elements / (2 * heads * head_size);
  cpu.parallel_ranges(tokens, grain, [&](size_t begin, size_t end) {
    for (size_t head = 0; head < heads; ++head)
      for (size_t token = begin; token < end; ++token) {
        const size_t offset = (head * capacity + position + token) * width;
        store(&in.key(0, token, head, 0), cache.keys.data<uint16_t>() + offset, head_size);
        store(&in.value(0, token, head, 0), cache.values.data<uint16_t>() + offset, head_size);
      }
  });
}

} // namespace

Shape cache_shape(const Shape &key, size_t positions) {
  return {key[2], positions, padded_width(key[3])};
}

Shape causal_attention_scratch(const Cpu &cpu, const Shape &query) {
  const size_t block = QueryBlock::room(query[3]) + padded_width(query[3]) * query_columns;
  return {cpu.threads(), std::max(block, SingleToken::room(query[2], query[3]))};
}

void causal_attention(Cpu &cpu, const CausalInputs &in, const CausalOptions &options,
                      const Tensor &y, const Tensor &totals, const Tensor &scratch) {
  check_shapes(in, y);
  attend_in_blocks(cpu, in, options, nullptr, 0, y, totals, scratch);
}

void cached_attention(Cpu &cpu, const CausalInputs &in, const CausalOptions &options,
                      const KeyValueCache &cache, size_t position, const Tensor &y,
                      const Tensor &scratch) {
  check_shapes(in, y);
  append(cpu, in, cache, position);
  if (in.query.size(1) == 1)
    SingleToken{cpu, in, options, cache, position, scratch}.attend(y);
  else
    attend_in_blocks(cpu, in, options, &cache, position, y, {}, scratch);
}

} // namespace nntrainer::ops
