#include "nntrainer/layers/dense/weight_product.h"
#include "nntrainer/layers/language/tokens.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/weight_options.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/loss.h"

#include <algorithm>
#include <cmath>

namespace nntrainer {

/// The vocabulary goes by in slices, under a running softmax. The input's gradient is the mean row
/// of the table under that softmax, less the label's row, so forward sums it while each slice is at
/// hand.
class UnembeddingLoss final : public Layer {
public:
  static constexpr std::string_view type = "unembedding_loss";
  static constexpr std::string_view summary =
      "`unembedding` and its cross entropy in one, without ever holding all logits. The label of "
      "1:T:w is 1:1:T token ids, where −1 leaves a position out; the loss is the mean over the "
      "rest. The output is the likeliest token at each of those positions.";

  struct Options : WeightOptions {
    size_t vocabulary = 0;
  };
  static constexpr auto properties = std::tuple_cat(
      std::tuple{Property{"vocabulary", &Options::vocabulary, required(between(1, 1 << 24)),
                          "How many tokens there are"}},
      weight_properties);

  explicit UnembeddingLoss(const Options &options) : options{options} {}

  void declare(Declaration &d) override {
    x = token_input(d);
    const Shape in = d.shape(x);
    const size_t rows = in[0] * in[2];
    y = d.output({in[0], 1, 1, in[2]});
    label = d.label(d.shape(y), LabelKind::Tokens);
    d.is_loss();
    d.needs_whole_batch();

    WeightSpec spec = options.weight("Embedding", {options.vocabulary, in[3]});
    spec.use = WeightUse::Table;
    table = {d, std::move(spec)};
    d.keep_for_gradient_of(table.slot(), x);
    product_scratch = WeightProduct::declare_scratch(d, {&table, 1}, rows);
    targets = d.scratch({rows * sizeof(Target)}, Pass::Both, DataType::U8);
    inputs = d.scratch({rows, in[3]});
    logits = d.scratch({rows, std::min(slice_tokens, options.vocabulary)});
    log_totals = d.saved({rows});
    gradients = d.saved({rows, in[3]});
  }

  void forward(const Step &s) const override {
    const std::span<Target> all = gather(s);
    const Tensor sums = s[gradients] ? s[gradients].slice(0, 0, all.size()) : Tensor{};
    if (sums)
      ops::fill(s.cpu, 0, sums);
    for_each_slice(s, all, [&](const WeightProduct::Slice &slice, const Tensor &scores) {
      for_each_target(s, all, [&](size_t i) {
        take_in(s, all[i], slice.first, scores.at(0, i), sums ? sums.at(0, i) : sums);
      });
      if (sums)
        slice.backward(scores, sums, ops::Write::Add);
    });

    ops::fill(s.cpu, -1, s[y]);
    double loss = 0;
    for (const Target &target : all) {
      s[y].data()[target.row] = static_cast<float>(target.likeliest);
      loss += target.log_total - target.logit;
    }
    if (s[label] && !all.empty())
      s.add_loss(loss / static_cast<double>(all.size()));
    if (sums)
      for_each_target(s, all, [&](size_t i) {
        const Tensor row = s[inputs].at(0, i);
        table.read_row(s, all[i].token, row);
        ops::scale(s.cpu, row, static_cast<float>(std::expm1(all[i].logit - all[i].log_total)),
                   sums.at(0, i), ops::Write::Add);
        s[log_totals](i) = static_cast<float>(all[i].log_total);
      });
  }

  void backward(const Step &s) const override {
    const std::span<Target> all = s.grad(table.slot()) ? gather(s) : find_targets(s);
    const float share = all.empty() ? 0 : 1 / static_cast<float>(all.size());
    if (s.grad(x)) {
      ops::fill(s.cpu, 0, s.grad(x));
      for_each_target(s, all, [&](size_t i) {
        ops::scale(s.cpu, s[gradients].at(0, i), share, s.grad(x).rows().at(0, all[i].row));
      });
    }
    if (s.grad(table.slot()))
      table_backward(s, all, share);
  }

private:
  /// Their logits stay in the second-level cache.
  static constexpr size_t slice_tokens = 512;

  /// A position that counts, and its softmax so far.
  struct Target {
    size_t row, token;
    double log_total = -INFINITY;
    float logit = 0; ///< of `token`
    float largest = -INFINITY;
    size_t likeliest = 0;
  };

  /// Without labels, every position is one.
  std::span<Target> find_targets(const Step &s) const {
    auto *all = s[targets].data<Target>();
    size_t count = 0;
    for (size_t row = 0; row < s[y].elements(); ++row) {
      const float id = s[label] ? s[label].data()[row] : 0;
      if (id == -1)
        continue;
      if (!(id >= 0 && id < static_cast<double>(options.vocabulary)))
        fail("the label {} is neither -1 nor one of the {} tokens", id, options.vocabulary);
      all[count++] = {row, static_cast<size_t>(id)};
    }
    return {all, count};
  }

  /// Also copies their rows to `inputs`.
  std::span<Target> gather(const Step &s) const {
    const std::span<Target> all = find_targets(s);
    for_each_target(s, all, [&](size_t i) {
      ops::copy(s.cpu, s[x].rows().at(0, all[i].row), s[inputs].at(0, i));
    });
    return all;
  }

  static void for_each_target(const Step &s, std::span<Target> all,
                              FunctionRef<void(size_t)> visit) {
    constexpr size_t targets_per_task = 8;
    s.cpu.parallel_ranges(all.size(), targets_per_task, [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i)
        visit(i);
    });
  }

  void for_each_slice(const Step &s, std::span<Target> all,
                      FunctionRef<void(const WeightProduct::Slice &, const Tensor &)> visit) const {
    if (all.empty())
      return;
    table.for_each_slice(s, product_scratch, slice_tokens, [&](const WeightProduct::Slice &slice) {
      const Tensor scores = s[logits].memory_as({all.size(), slice.count});
      slice.forward(s[inputs].slice(0, 0, all.size()), scores);
      visit(slice, scores);
    });
  }

  /// Turns `scores` into shares of the new total, to which it also brings the earlier `sum`. The
  /// label's own share is left out: a product's rounding would swamp what is left of 1 - share.
  static void take_in(const Step &s, Target &target, size_t first, const Tensor &scores,
                      const Tensor &sum) {
    const bool has_label = target.token >= first && target.token - first < scores.size(0);
    if (has_label)
      target.logit = scores(target.token - first);
    const auto [largest, total] = ops::softmax_in_place(s.cpu, scores.values());
    if (largest > target.largest) {
      target.largest = largest;
      target.likeliest =
          first + (std::ranges::max_element(scores.values()) - scores.values().begin());
    }
    const double before = target.log_total, here = largest + std::log(double{total});
    target.log_total = std::max(before, here) + std::log1p(std::exp(-std::abs(before - here)));
    if (!sum)
      return;
    if (has_label)
      scores(target.token - first) = 0;
    ops::scale(s.cpu, scores, static_cast<float>(std::exp(here - target.log_total)), scores);
    ops::scale(s.cpu, sum, static_cast<float>(std::exp(before - target.log_total)), sum);
  }

  void table_backward(const Step &s, std::span<Target> all, float share) const {
    const Tensor &d_table = s.grad(table.slot());
    if (all.empty())
      ops::fill(s.cpu, 0, d_table);
    for_each_slice(s, all, [&](const WeightProduct::Slice &slice, const Tensor &scores) {
      for_each_target(s, all, [&](size_t i) {
        const Tensor row = scores.at(0, i);
        const auto [largest, total] = ops::softmax_in_place(s.cpu, row.values());
        ops::scale(s.cpu, row, total * std::exp(largest - s[log_totals](i)), row);
        if (const size_t token = all[i].token;
            token >= slice.first && token - slice.first < slice.count)
          row(token - slice.first) -= 1;
      });
      ops::matmul(s.cpu, scores.transposed(), s[inputs].slice(0, 0, all.size()),
                  d_table.slice(0, slice.first, slice.count), {.alpha = share});
    });
  }

  Options options;
  WeightProduct table;
  Slot x, y, label, product_scratch, targets, inputs, logits, log_totals, gradients;
};

template LayerType layer_type<UnembeddingLoss>();

} // namespace nntrainer
