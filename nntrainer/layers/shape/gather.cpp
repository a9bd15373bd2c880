#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

class Gather final : public Layer {
public:
  static constexpr std::string_view type = "gather";
  static constexpr std::string_view summary =
      "Inputs: x and index. As `torch.gather`: for axis 3, y[c, h, w] = x[c, h, index[c, h, w]]. "
      "The output has the shape of index, which on the other axes is no larger than x. Indices "
      "count from 0 and lose their fraction; one that is out of range is an error.";

  struct Options {
    size_t axis = 0;
  };
  static constexpr std::tuple properties{
      Property{"axis", &Options::axis, required(between(1, 3)), "The axis that is indexed"}};

  explicit Gather(Options options) : axis{options.axis} {}

  void declare(Declaration &d) override {
    d.expect_inputs(2);
    x = d.input();
    index = d.input();
    const Shape in = d.shape(x), out = d.shape(index);
    for (size_t other : {1, 2, 3})
      if (other != axis && out[other] > in[other])
        fail("the index may be larger than the first input only on axis {}: {}, {}", axis,
             d.describe(x), d.describe(index));
    y = d.output(out.with(0, std::max(in[0], out[0])));
    d.holds_indices(index, in[axis]);
    d.keep_for_backward(index);
  }

  void forward(const Step &s) const override {
    s.cpu.parallel_for(s[y].size(0), [&](size_t b) {
      for_each_pick(b, s[x], s[index], s[y], [](float &source, float &out) { out = source; });
    });
  }

  void backward(const Step &s) const override {
    const Tensor &dx = s.grad(x), &dy = s.grad(y);
    ops::fill(s.cpu, 0, dx);
    // Samples that share one x add to the same gradient, so they stay on one thread.
    s.cpu.parallel_ranges(dy.size(0), dy.size(0) / dx.size(0), [&](size_t first, size_t last) {
      for (size_t b = first; b < last; ++b)
        for_each_pick(b, dx, s[index], dy, [](float &source, float &out) { source += out; });
    });
  }

private:
  /// Calls `visit` with each element of sample b of `out`, after the element that it picks.
  void for_each_pick(size_t b, const Tensor &in, const Tensor &indices, const Tensor &out,
                     const auto &visit) const {
    const Tensor source = in.broadcast(in.shape().with(0, out.size(0)));
    const Tensor picks = indices.broadcast(out.shape());
    for (size_t c = 0; c < out.size(1); ++c)
      for (size_t h = 0; h < out.size(2); ++h)
        for (size_t w = 0; w < out.size(3); ++w) {
          const double pick = picks(b, c, h, w);
          if (!(pick >= 0 && pick < static_cast<double>(in.size(axis))))
            fail("sample {} of the batch has the index {}; axis {} takes 0 to {}", b, pick, axis,
                 in.size(axis) - 1);
          std::array at{b, c, h, w};
          at[axis] = static_cast<size_t>(pick);
          visit(source(at[0], at[1], at[2], at[3]), out(b, c, h, w));
        }
  }

  size_t axis;
  Slot x, index, y;
};

template LayerType layer_type<Gather>();

} // namespace nntrainer
