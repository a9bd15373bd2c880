#include "nntrainer/tensor/ops/attention.h"

#include "nntrainer/tensor/ops/activation.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/matmul.h"
#include "nntrainer/tensor/ops/multiplier.h"
#include "nntrainer/tensor/ops/reduce.h"

#include <algorithm>

namespace nntrainer::ops {
namespace {

/// A block's scores should stay in the L2 cache, but every block packs the keys and values anew.
size_t queries_per_block(size_t queries, size_t keys) {
  return std::min(queries, keys <= 256 ? size_t{128} : size_t{64});
}

size_t block_count(const AttentionInputs &in) {
  return divide_up(in.query.size(2), queries_per_block(in.query.size(2), in.key.size(2)));
}

void check_shapes(const AttentionInputs &in, const Tensor &context) {
  const Shape &query = in.query.shape(), &key = in.key.shape(), &value = in.value.shape();
  if (query.rank() != 4 || value.rank() != 4 || key != query.with(2, value[2]) ||
      value != key.with(3, value[3]) || context.shape() != query.with(3, value[3]))
    fail("attention: query {}, key {}, value {} and context {} do not fit together", query.text(),
         key.text(), value.text(), context.shape().text());
}

/// Some consecutive queries of one head, and the keys that any of them sees.
class Block {
public:
  Block(Cpu &cpu, const AttentionInputs &in, const AttentionOptions &options, size_t sample,
        size_t head, size_t index)
      : cpu{cpu}, in{in}, options{options}, sample{sample}, head{head} {
    const size_t all_queries = in.query.size(2), all_keys = in.key.size(2);
    const size_t most = queries_per_block(all_queries, all_keys);
    first = index * most;
    queries = std::min(most, all_queries - first);
    keys = options.causal ? std::min(all_keys, first + queries) : all_keys;
  }

  void forward(const AttentionOutputs &out, const Tensor &scratch) const {
    const Tensor p = probabilities(tile(scratch, 0), key_rows(in.value));
    if (!options.weights_after_dropout)
      add_weights(p, out.weights);
    drop_out(p, p);
    if (options.weights_after_dropout)
      add_weights(p, out.weights);
    matmul(cpu, p, key_rows(in.value), query_rows(out.context), {.upcoming = of_next_head(in.key)});
  }

  /// `write` applies to the gradients of keys and values, which all blocks of a head share.
  void backward(const AttentionOutputs &d_out, const AttentionInputs &d_in, Write write,
                const Tensor &scratch) const {
    const Tensor d_context = query_rows(d_out.context);
    const Tensor p = probabilities(tile(scratch, 0), d_context), d = tile(scratch, 1);
    if (d_in.value)
      matmul(cpu, drop_out(p, d).transposed(), d_context, key_rows(d_in.value),
             {.write = write, .upcoming = key_rows(in.value)});
    if (!d_in.query && !d_in.key && !d_in.mask)
      return;

    matmul(cpu, d_context, key_rows(in.value).transposed(), d);
    if (options.weights_after_dropout)
      add_weight_gradient(d_out.weights, d);
    drop_out(d, d);
    if (!options.weights_after_dropout)
      add_weight_gradient(d_out.weights, d);
    activate_backward(cpu, Activation::Softmax, p, d, d);

    if (d_in.mask)
      sum(cpu, d, scores_of(d_in.mask), 1, Write::Add);
    if (d_in.query)
      matmul(cpu, d, key_rows(in.key), query_rows(d_in.query),
             {.alpha = options.scale, .upcoming = of_next_head(in.query)});
    if (d_in.key)
      matmul(cpu, d.transposed(), query_rows(in.query), key_rows(d_in.key),
             {.alpha = options.scale,
              .write = d_in.key.is_same_view(d_in.value) ? Write::Add : write,
              .upcoming = of_next_head(in.key)});
  }

private:
  Tensor matrix(const Tensor &all) const {
    return all.at(0, sample).at(0, all.size(1) == 1 ? 0 : head);
  }
  Tensor query_rows(const Tensor &all) const { return matrix(all).slice(0, first, queries); }
  Tensor key_rows(const Tensor &all) const { return matrix(all).slice(0, 0, keys); }
  Tensor scores_of(const Tensor &all) const {
    return (all.size(2) == 1 ? matrix(all) : query_rows(all)).slice(1, 0, keys);
  }
  /// Its rows are padded, as products also read it by columns.
  Tensor tile(const Tensor &scratch, size_t which) const {
    return scratch.at(0, cpu.thread_index())
        .at(0, which)
        .memory_as({queries, scratch.shape().back()})
        .slice(1, 0, keys);
  }

  /// What this thread is likely to read next, if a head is one block.
  Tensor of_next_head(const Tensor &all) const {
    const size_t heads = all.size(1), next = sample * heads + head + 1;
    return queries == in.query.size(2) && next < all.size(0) * heads
               ? all.at(0, next / heads).at(0, next % heads)
               : Tensor{};
  }

  Tensor probabilities(const Tensor &p, const Tensor &upcoming) const {
    matmul(cpu, query_rows(in.query), key_rows(in.key).transposed(), p,
           {.alpha = options.scale, .upcoming = upcoming});
    if (in.mask)
      add(cpu, p, scores_of(in.mask), p);
    if (options.causal)
      for (size_t row = 0, seen = first + 1; seen < keys; ++row, ++seen)
        std::fill_n(&p(row, seen), keys - seen, -std::numeric_limits<float>::infinity());
    activate(cpu, Activation::Softmax, p, p);
    return p;
  }

  /// Returns the result: `to`, or `from` if there is no dropout.
  Tensor drop_out(const Tensor &from, const Tensor &to) const {
    if (options.dropout_rate == 0)
      return from;
    const uint64_t seed = options.random.fork(sample).fork(head).fork(first).bits();
    dropout(cpu, from, options.dropout_rate, seed, to);
    return to;
  }

  float share_of(const Tensor &weights) const {
    return static_cast<float>(weights.size(1)) / static_cast<float>(in.query.size(1));
  }
  void add_weights(const Tensor &p, const Tensor &weights) const {
    if (weights)
      scale(cpu, p, share_of(weights), scores_of(weights), Write::Add);
  }
  void add_weight_gradient(const Tensor &d_weights, const Tensor &d) const {
    if (d_weights)
      scale(cpu, scores_of(d_weights), share_of(d_weights), d, Write::Add);
  }

  Cpu &cpu;
  const AttentionInputs &in;
  const AttentionOptions &options;
  size_t sample, head, first, queries, keys;
};

/// Calls `task(sample, head, part)` in parallel. If the heads add up in `shared`, those of a
/// sample and part run in order on one thread.
void for_each_head(Cpu &cpu, const AttentionInputs &in, size_t parts, const Tensor &shared,
                   FunctionRef<void(size_t, size_t, size_t)> task) {
  const size_t heads = in.query.size(1);
  const size_t groups = shared ? shared.size(1) : heads, group_size = heads / groups;
  cpu.parallel_for(in.query.size(0) * groups * parts, [&](size_t index) {
    const size_t part = index % parts, group = index / parts % groups;
    for (size_t head = group * group_size; head < (group + 1) * group_size; ++head)
      task(index / parts / groups, head, part);
  });
}

} // namespace

Shape attention_scratch(const Cpu &cpu, size_t queries, size_t keys) {
  return {cpu.threads(), 2, queries_per_block(queries, keys), odd_lines(keys)};
}

void attention(Cpu &cpu, const AttentionInputs &in, const AttentionOptions &options,
               const AttentionOutputs &out, const Tensor &scratch) {
  check_shapes(in, out.context);
  if (out.weights)
    fill(cpu, 0, out.weights);
  for_each_head(cpu, in, block_count(in), out.weights,
                [&](size_t sample, size_t head, size_t block) {
                  Block{cpu, in, options, sample, head, block}.forward(out, scratch);
                });
}

void attention_backward(Cpu &cpu, const AttentionInputs &in, const AttentionOptions &options,
                        const AttentionOutputs &d_out, const AttentionInputs &d_in,
                        const Tensor &scratch) {
  check_shapes(in, d_out.context);
  if (d_in.mask)
    fill(cpu, 0, d_in.mask);
  const size_t queries = in.query.size(2), keys = in.key.size(2);
  if (options.causal && keys > queries)
    for (const Tensor &unseen : {d_in.key, d_in.value})
      if (unseen)
        fill(cpu, 0, unseen.slice(2, queries, keys - queries));

  const size_t blocks = block_count(in);
  for_each_head(cpu, in, 1, d_in.mask, [&](size_t sample, size_t head, size_t) {
    // The last block sees every key that any block sees, so it is the one that overwrites.
    for (size_t block = blocks; block-- > 0;)
      Block{cpu, in, options, sample, head, block}.backward(
          d_out, d_in, block + 1 == blocks ? Write::Overwrite : Write::Add, scratch);
  });
}

} // namespace nntrainer::ops
