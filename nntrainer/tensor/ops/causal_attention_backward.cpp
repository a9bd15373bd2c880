#include "nntrainer/tensor/ops/causal_attention.h"
#include "nntrainer/tensor/ops/matmul_blocks.h"
#include "nntrainer/tensor/ops/query_block.h"
#include "nntrainer/tensor/ops/reduce.h"

#include <algorithm>
#include <cmath>

namespace nntrainer::ops {
namespace {

using namespace causal;

/// The floats that a thread takes.
size_t thread_room(size_t head_size) {
  return QueryBlock::room(head_size) + (3 * padded_width(head_size) + tile_keys) * query_columns;
}

/// All blocks of a head add to the gradients of its keys and values, so they run on one thread.
/// Few heads are cut into parts, each of which has sums of its own.
size_t parts_of_a_head(const Cpu &cpu, const Shape &key) {
  return std::min<size_t>(parts_for_each(key[0] * key[2], cpu.threads()), 8);
}

struct Backward {
  /// The mean of the gradients of a query's probabilities, weighted by them.
  float mean_gradient(size_t row) const {
    const size_t n = y.size(3);
    return static_cast<float>(kernels.elementwise.dot(y.data() + row * n, dy.data() + row * n, n));
  }

  /// Adds to d_keys and d_values, which are [tokens, head size].
  void run(const QueryBlock &block, Pieces &memory, float *d_keys, float *d_values) const {
    const size_t size = block.width * query_columns;
    float *dy_rows = memory.take(size), *dy_columns = memory.take(size);
    float *d_queries = memory.take(size), *d_scores = memory.take(tile_keys * query_columns);
    block.gather(dy, 1, dy_rows, dy_columns);
    std::fill_n(d_queries, size, 0.f);

    float largest[query_columns]{}, shares[query_columns]{}, means[query_columns]{};
    for (size_t query = 0; query < block.queries; ++query) {
      const size_t row = block.row_of(query);
      largest[query] = totals.data()[2 * row];
      shares[query] = totals.data()[2 * row + 1];
      means[query] = mean_gradient(row);
    }

    block.for_each_tile(nullptr, [&](size_t first_key, ScoreTile tile) {
      const auto add_product = [&](const float *left, const float *rows, float factor,
                                   float *sums) {
        kernels.gemm.multiply({.m = tile.keys,
                               .n = block.head_size,
                               .k = block.queries,
                               .a = {left, query_columns, 1},
                               .b = {rows, block.width, kernels.gemm.panel_columns},
                               .c = sums + first_key * block.head_size,
                               .c_row_step = block.head_size,
                               .alpha = factor,
                               .add = true});
      };
      block.multiply(block.values, tile.keys, dy_columns, d_scores);
      kernels.language.weigh_scores_backward(tile, d_scores, largest, shares, means);
      if (d_in.value)
        add_product(tile.scores, dy_rows, 1, d_values);
      if (d_in.key)
        add_product(d_scores, block.query_rows, 1 / log2_e, d_keys);
      if (d_in.query)
        block.add_transposed(block.keys, tile.keys, d_scores, scale, d_queries);
    });
    if (d_in.query)
      block.scatter(d_queries, d_in.query);
  }

  float sink_gradient(size_t head, float sink) const {
    const size_t heads = y.size(2), rows = y.size(0) * y.size(1) * heads;
    double sum = 0;
    for (size_t row = head; row < rows; row += heads) {
      const float *total = totals.data() + 2 * row;
      sum -= std::exp2(sink * log2_e - total[0]) * total[1] * mean_gradient(row);
    }
    return static_cast<float>(sum);
  }

  const Kernels &kernels;
  float scale;
  const Tensor &y, &totals, &dy;
  const CausalInputs &d_in;
};

} // namespace

Shape causal_attention_backward_scratch(const Cpu &cpu, const Shape &query, const Shape &key) {
  return {cpu.threads() * thread_room(query[3]) + 2 * parts_of_a_head(cpu, key) * key.elements()};
}

void causal_attention_backward(Cpu &cpu, const CausalInputs &in, const CausalOptions &options,
                               const Tensor &y, const Tensor &totals, const Tensor &dy,
                               const CausalInputs &d_in, const Tensor &scratch) {
  check_shapes(in, dy);
  const Backward backward{cpu.kernels(), options.scale, y, totals, dy, d_in};
  if (d_in.sinks)
    cpu.parallel_for(d_in.sinks.elements(), [&](size_t head) {
      d_in.sinks(head) = backward.sink_gradient(head, in.sinks(head));
    });
  if (!d_in.query && !d_in.key && !d_in.value)
    return;

  const Shape &key = in.key.shape();
  const size_t room = thread_room(key[3]), blocks = QueryBlock::count(in);
  // A short batch may want more parts than the scratch was made for.
  const size_t fitting = (scratch.elements() - cpu.threads() * room) / (2 * key.elements());
  const size_t parts = std::min({parts_of_a_head(cpu, key), blocks, fitting});
  const Tensor sums{scratch.data() + cpu.threads() * room,
                    {2, parts, key[0], key[2], key[1], key[3]}};

  cpu.parallel_for(key[0] * key[2] * parts, [&](size_t task) {
    const size_t part = task % parts, head = task / parts % key[2],
                 sequence = task / parts / key[2];
    float *d_keys = &sums(0, part, sequence, head), *d_values = &sums(1, part, sequence, head);
    std::fill_n(d_keys, key[1] * key[3], 0.f);
    std::fill_n(d_values, key[1] * key[3], 0.f);
    for (size_t index = part; index < blocks; index += parts) {
      Pieces memory{scratch.data() + cpu.thread_index() * room};
      const QueryBlock block{cpu.kernels(), in, options, 0, sequence, head, index, memory};
      backward.run(block, memory, d_keys, d_values);
    }
  });
  if (d_in.key)
    sum(cpu, sums.at(0, 0), d_in.key.swapped(1, 2));
  if (d_in.value)
    sum(cpu, sums.at(0, 1), d_in.value.swapped(1, 2));
}

} // namespace nntrainer::ops
