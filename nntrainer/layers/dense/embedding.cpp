#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/weight_options.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/quantize.h"
#include "nntrainer/tensor/ops/weight_matrix.h"

#include <algorithm>

namespace nntrainer {

class Embedding final : public Layer {
public:
  static constexpr std::string_view type = "embedding";
  static constexpr std::string_view summary =
      "Looks up a row of the weight `Embedding` [in_dim, out_dim] for each id: 1:1:n becomes "
      "1:n:out_dim. Ids count from 0, and their fractions are dropped. The table trains; the ids "
      "have no gradient.";

  struct Options : WeightOptions {
    size_t in_dim = 0;
    size_t out_dim = 0;
    float scale = 1;
  };
  static constexpr auto properties = std::tuple_cat(
      std::tuple{
          Property{"in_dim", &Options::in_dim, required(at_least(1)), "Size of the vocabulary"},
          Property{"out_dim", &Options::out_dim, required(at_least(1)), "Width of a row"},
          Property{"scale", &Options::scale, above(0), "Multiplies each row that is looked up"}},
      weight_properties);

  explicit Embedding(const Options &options) : options{options} {}

  void declare(Declaration &d) override {
    ids = d.input();
    const Shape in = d.shape(ids);
    if (in[1] != 1 || in[2] != 1)
      fail("takes one row of ids, 1:1:n, but {}", d.describe(ids));
    y = d.output({in[0], 1, in[3], options.out_dim});
    WeightSpec spec = options.weight("Embedding", {options.in_dim, options.out_dim});
    spec.use = WeightUse::Rows;
    table = d.weight(std::move(spec));
    d.holds_indices(ids, options.in_dim);
    d.keep_for_gradient_of(table, ids);
  }

  void forward(const Step &s) const override {
    const std::span<const float> id = s[ids].values();
    // Before the threads start, so that the error is always about the first bad id.
    std::ranges::for_each(id, [&](float each) { check(each); });

    const Tensor rows = s[y].rows();
    s.cpu.parallel_ranges(id.size(), floats_per_task / options.out_dim,
                          [&](size_t begin, size_t end) {
                            for (size_t i = begin; i < end; ++i)
                              if (const auto row = static_cast<size_t>(id[i]); s.packed(table))
                                s.packed(table)->read_row(s.cpu, row, rows.at(0, i));
                              else
                                ops::convert(s.cpu, s[table].at(0, row), rows.at(0, i));
                          });
    if (options.scale != 1)
      ops::scale(s.cpu, rows, options.scale, rows);
  }

  void backward(const Step &s) const override {
    const std::span<const float> id = s[ids].values();
    const Tensor dy = s.grad(y).rows(), &d_table = s.grad(table);
    // Each thread owns a range of the table, so repeated ids add up in a fixed order.
    const size_t share = divide_up(options.in_dim, s.cpu.threads());
    s.cpu.parallel_ranges(options.in_dim, share, [&](size_t begin, size_t end) {
      ops::fill(s.cpu, 0, d_table.slice(0, begin, end - begin));
      for (size_t i = 0; i < id.size(); ++i)
        if (const auto row = static_cast<size_t>(id[i]); row >= begin && row < end)
          ops::copy(s.cpu, dy.at(0, i), d_table.at(0, row), ops::Write::Add);
    });
    if (options.scale != 1)
      ops::scale(s.cpu, d_table, options.scale, d_table);
  }

private:
  static constexpr size_t floats_per_task = 16384;

  void check(float id) const {
    if (!(id >= 0 && id < static_cast<double>(options.in_dim)))
      fail("id {} is outside the vocabulary of {}: ids run from 0 to in_dim - 1", id,
           options.in_dim);
  }

  Options options;
  Slot ids, y, table;
};

template LayerType layer_type<Embedding>();

} // namespace nntrainer
