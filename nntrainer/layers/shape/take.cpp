#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

class Take final : public Layer {
public:
  static constexpr std::string_view type = "take";
  static constexpr std::string_view summary =
      "Inputs: x, and a row of n indices, 1:1:n. As `torch.index_select`: position i of the axis, "
      "whose length becomes n, is position index[i] of x. Indices count from 0 and lose their "
      "fraction; one that is out of range is an error.";

  struct Options {
    size_t axis = 0;
  };
  static constexpr std::tuple properties{
      Property{"axis", &Options::axis, required(between(1, 3)), "The axis that is indexed"}};

  explicit Take(Options options) : axis{options.axis} {}

  void declare(Declaration &d) override {
    d.expect_inputs(2);
    x = d.input(any_layout);
    index = d.input();
    const Shape in = d.shape(x), picks = d.shape(index);
    if (picks[1] * picks[2] != 1 || picks[0] > in[0])
      fail("takes one row of indices for each x, 1:1:n, but {}", d.describe(index));
    y = d.output(in.with(axis, picks[3]), any_layout);
    d.holds_indices(index, in[axis]);
    d.keep_for_backward(index);
  }

  void forward(const Step &s) const override {
    for_each_pick(s, s[x], s[y],
                  [&](const Tensor &in, const Tensor &out) { ops::copy(s.cpu, in, out); });
  }

  void backward(const Step &s) const override {
    ops::fill(s.cpu, 0, s.grad(x));
    for_each_pick(s, s.grad(x), s.grad(y), [&](const Tensor &dx, const Tensor &dy) {
      ops::copy(s.cpu, dy, dx, ops::Write::Add);
    });
  }

private:
  /// Calls `visit` with each slice of `out`, after the slice of `in` that it copies. Samples that
  /// share their indices are visited together.
  void for_each_pick(const Step &s, const Tensor &in, const Tensor &out, const auto &visit) const {
    const Tensor picks = s[index].rows();
    const size_t samples = in.size(0) / picks.size(0);
    for (size_t row = 0; row < picks.size(0); ++row)
      for (size_t i = 0; i < picks.size(1); ++i) {
        const double pick = picks(row, i);
        if (!(pick >= 0 && pick < static_cast<double>(in.size(axis))))
          fail("the index {} is outside axis {}, which takes 0 to {}", pick, axis,
               in.size(axis) - 1);
        visit(in.slice(0, row, samples).slice(axis, static_cast<size_t>(pick), 1),
              out.slice(0, row, samples).slice(axis, i, 1));
      }
  }

  size_t axis;
  Slot x, index, y;
};

template LayerType layer_type<Take>();

} // namespace nntrainer
