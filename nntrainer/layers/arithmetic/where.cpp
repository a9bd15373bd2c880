#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"

namespace nntrainer {
namespace {

/// y = condition ≠ 0 ? a : b, for operands that broadcast to the planar y.
void choose(Cpu &cpu, const Tensor &condition, const Tensor &a, const Tensor &b, const Tensor &y) {
  constexpr size_t floats_per_task = 16384;
  const Shape &shape = y.shape();
  const Tensor test = condition.broadcast(shape), yes = a.broadcast(shape), no = b.broadcast(shape);
  cpu.parallel_ranges(y.rows().size(0), floats_per_task / shape[3], [&](size_t first, size_t last) {
    for (size_t row = first; row < last; ++row) {
      const size_t n = row / shape[2] / shape[1], c = row / shape[2] % shape[1], h = row % shape[2];
      for (size_t w = 0; w < shape[3]; ++w)
        y(n, c, h, w) = test(n, c, h, w) != 0 ? yes(n, c, h, w) : no(n, c, h, w);
    }
  });
}

} // namespace

class WhereLayer final : public PlainLayer {
public:
  static constexpr std::string_view type = "where";
  static constexpr std::string_view summary =
      "Inputs: condition, a and b. y = a where the condition is not 0, and b elsewhere. Each "
      "broadcasts along its axes of length 1. The condition has no gradient.";

  void declare(Declaration &d) override {
    d.expect_inputs(3);
    Shape out{1, 1, 1, 1};
    for (Slot *input : {&condition, &a, &b}) {
      *input = d.input();
      for (size_t axis = 0; const size_t size : d.shape(*input)) {
        if (size != 1 && out[axis] != 1 && size != out[axis])
          fail("inputs must match on every axis where they are not 1: {}, those before it {}",
               d.describe(*input), out.sample_text());
        out[axis] = std::max(out[axis], size);
        ++axis;
      }
    }
    y = d.output(out);
    d.no_gradient(condition);
    d.keep_exact(condition);
    unsummed = d.scratch_like(y, Pass::Backward);
  }

  void forward(const Step &s) const override { choose(s.cpu, s[condition], s[a], s[b], s[y]); }

  void backward(const Step &s) const override {
    float nothing = 0;
    const Tensor zero{&nothing, {1}}, &dy = s.grad(y);
    for (const Slot input : {a, b})
      if (s.grad(input)) {
        choose(s.cpu, s[condition], input == a ? dy : zero, input == a ? zero : dy, s[unsummed]);
        ops::sum(s.cpu, s[unsummed], s.grad(input));
      }
  }

private:
  Slot condition, a, b, y, unsummed;
};

template LayerType layer_type<WhereLayer>();

} // namespace nntrainer
