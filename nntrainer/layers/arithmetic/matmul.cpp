#include "nntrainer/tensor/ops/matmul.h"
#include "nntrainer/layers/arithmetic/options.h"
#include "nntrainer/layers/layer_type.h"

namespace nntrainer {

class MatmulLayer final : public Layer {
public:
  static constexpr std::string_view type = "matmul";
  static constexpr std::string_view summary =
      "A matrix product for each sample and channel of two inputs: c:m:k times c:k:n gives c:m:n. "
      "Either input broadcasts where its b or c is 1.";

  struct Options : InPlaceHint {
    bool transpose_a = false;
    bool transpose_b = false;
  };
  static constexpr std::tuple properties{
      Property{"transpose_a", &Options::transpose_a, "The first input is c:k:m"},
      Property{"transpose_b", &Options::transpose_b, "The second input is c:n:k"}, in_place_hint};

  explicit MatmulLayer(Options options) : options{options} {}

  void declare(Declaration &d) override {
    d.expect_inputs(2);
    a = d.input();
    b = d.input();
    const Shape l = left({nullptr, d.shape(a)}).shape(), r = right({nullptr, d.shape(b)}).shape();
    if (l[3] != r[2])
      fail("cannot multiply {}×{} by {}×{} matrices: {}, {}; see transpose_a and transpose_b", l[2],
           l[3], r[2], r[3], d.describe(a), d.describe(b));
    if (l[1] != r[1] && l[1] != 1 && r[1] != 1)
      fail("inputs must have the same c, or one of them 1: {}, {}", d.describe(a), d.describe(b));
    y = d.output({std::max(l[0], r[0]), std::max(l[1], r[1]), l[2], r[3]});
    d.keep_for_gradient_of(a, b);
    d.keep_for_gradient_of(b, a);
  }

  void forward(const Step &s) const override { ops::matmul(s.cpu, left(s[a]), right(s[b]), s[y]); }

  void backward(const Step &s) const override {
    if (s.grad(a))
      ops::matmul(s.cpu, s.grad(y), right(s[b]).transposed(), left(s.grad(a)));
    if (s.grad(b))
      ops::matmul(s.cpu, left(s[a]).transposed(), s.grad(y), right(s.grad(b)));
  }

private:
  Tensor left(const Tensor &t) const { return options.transpose_a ? t.transposed() : t; }
  Tensor right(const Tensor &t) const { return options.transpose_b ? t.transposed() : t; }

  Options options;
  Slot a, b, y;
};

template LayerType layer_type<MatmulLayer>();

} // namespace nntrainer
