#include "nntrainer/tensor/ops/query_block.h"

#include "nntrainer/base/error.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace nntrainer::ops::causal {

void check_shapes(const CausalInputs &in, const Tensor &y) {
  const Shape &query = in.query.shape(), &key = in.key.shape();
  if (query.rank() != 4 || key != query.with(2, key[2]) || key[2] == 0 || query[2] % key[2] != 0 ||
      in.value.shape() != key || y.shape() != query ||
      (in.sinks && in.sinks.elements() != query[2]))
    fail("attention: query {}, key {}, value {} and result {} do not fit together", query.text(),
         key.text(), in.value.shape().text(), y.shape().text());
}

void start_softmax(const Tensor &sinks, size_t head, float &largest, float &sum) {
  largest = std::numeric_limits<float>::lowest();
  sum = 0;
  if (sinks && !(sinks(head) * log2_e < largest)) {
    largest = sinks(head) * log2_e;
    sum = 1;
  }
}

size_t QueryBlock::count(const CausalInputs &in) {
  return divide_up(in.query.size(1) * in.query.size(2) / in.key.size(2), query_columns);
}

size_t QueryBlock::room(size_t head_size) {
  return 2 * (query_columns + tile_keys) * padded_width(head_size) + tile_keys * query_columns;
}

QueryBlock::QueryBlock(const Kernels &kernels, const CausalInputs &in, const CausalOptions &options,
                       size_t position, size_t sequence, size_t key_head, size_t index,
                       Pieces &memory, bool in_bf16)
    : kernels{kernels}, in{in}, in_bf16{in_bf16}, window{options.window}, position{position},
      sequence{sequence}, key_head{key_head}, group{in.query.size(2) / in.key.size(2)},
      first{index * query_columns}, head_size{in.query.size(3)}, width{padded_width(head_size)},
      queries{std::min(query_columns, in.query.size(1) * group - first)},
      columns{round_up(queries, kernels.gemm.lanes)},
      query_rows{memory.take(query_columns * width)}, keys{memory.take(tile_keys * width)},
      values{memory.take(tile_keys * width)},
      transposed_queries{memory.take(width * query_columns)},
      scores{memory.take(tile_keys * query_columns)} {
  gather(in.query, options.scale * log2_e, query_rows, transposed_queries);
  if (in_bf16)
    kernels.bf16_gemm.pair_rows({transposed_queries, query_columns, 1}, head_size, columns,
                                transposed_queries, query_columns);
}

void QueryBlock::gather(const Tensor &from, float factor, float *as_rows, float *as_columns) const {
  for (size_t query = 0; query < queries; ++query)
    kernels.gemm.pack({from.data() + row_of(query) * head_size, 0, 1}, 1, head_size,
                      as_rows + query * width, width);
  if (const StridedBlock rows{as_rows, width, 1}; factor != 1)
    kernels.elementwise.binary(BinaryOp::Multiply, rows, {&factor, 0, 0}, rows, queries, head_size);
  kernels.gemm.pack({as_rows, 1, width}, head_size, queries, as_columns, query_columns);
}

void QueryBlock::scatter(const float *from, const Tensor &to) const {
  kernels.elementwise.transpose(from, query_columns, query_rows, width, head_size, queries);
  for (size_t query = 0; query < queries; ++query)
    std::copy_n(query_rows + query * width, head_size, to.data() + row_of(query) * head_size);
}

void QueryBlock::for_each_tile(const KeyValueCache *cache,
                               FunctionRef<void(size_t, ScoreTile)> visit) const {
  const size_t end = position + token_of(queries - 1) + 1;
  for (size_t key = first_seen(position + token_of(0), window); key < end; key += tile_keys) {
    const size_t count = std::min(tile_keys, end - key);
    const auto load = [&](const Tensor &from, float *to) {
      if (cache)
        kernels.quantized->convert_fp16.widen(
            from.data<uint16_t>() + (key_head * from.size(1) + key) * width, to, count * width);
      else // The rows of one head lie far apart, where they would evict each other.
        kernels.gemm.pack({&from(sequence, key, key_head, 0), from.stride(1), 1}, count, head_size,
                          to, width);
    };
    load(cache ? cache->keys : in.key, keys);
    multiply(keys, count, transposed_queries, scores);
    hide_unseen(key, count);
    load(cache ? cache->values : in.value, values);
    visit(key, {scores, count, columns});
  }
}

void QueryBlock::hide_unseen(size_t first_key, size_t count) const {
  const auto queries_before = [&](size_t place) {
    const size_t all = place * group, earlier = position * group + first;
    return std::min(queries, all - std::min(all, earlier));
  };
  if (queries_before(first_key + count - 1) == 0 &&
      (window == 0 || queries_before(first_key + window) == queries))
    return;
  constexpr float hidden = -std::numeric_limits<float>::infinity();
  for (size_t key = first_key; key < first_key + count; ++key) {
    float *row = scores + (key - first_key) * query_columns;
    std::fill_n(row, queries_before(key), hidden);
    if (window != 0)
      std::fill(row + queries_before(key + window), row + queries, hidden);
  }
}

void QueryBlock::multiply(float *rows, size_t count, const float *right, float *result) const {
  if (in_bf16)
    kernels.bf16_gemm.pair_columns({rows, width, 1}, count, head_size, rows, width);
  const auto product = in_bf16 ? kernels.bf16_gemm.multiply : kernels.gemm.multiply;
  product({.m = count,
           .n = columns,
           .k = in_bf16 ? divide_up(head_size, 2) : head_size,
           .a = {rows, width, 1},
           .b = {right, query_columns, kernels.gemm.panel_columns},
           .c = result,
           .c_row_step = query_columns});
}

void QueryBlock::add_transposed(float *rows, size_t count, float *right, float factor,
                                float *result) const {
  if (in_bf16) {
    kernels.bf16_gemm.pair_rows({rows, width, 1}, count, head_size, rows, width);
    kernels.bf16_gemm.pair_rows({right, query_columns, 1}, count, columns, right, query_columns);
  }
  const auto product = in_bf16 ? kernels.bf16_gemm.multiply : kernels.gemm.multiply;
  product({.m = head_size,
           .n = columns,
           .k = in_bf16 ? divide_up(count, 2) : count,
           .a = {rows, 1, width},
           .b = {right, query_columns, kernels.gemm.panel_columns},
           .c = result,
           .c_row_step = query_columns,
           .alpha = factor,
           .add = true});
}

} // namespace nntrainer::ops::causal
