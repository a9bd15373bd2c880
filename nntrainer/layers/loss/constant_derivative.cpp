#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

class ConstantDerivative final : public PlainLayer {
public:
  static constexpr std::string_view type = "constant_derivative";
  static constexpr std::string_view summary =
      "Sends back a gradient of 1 for every element, which is that of Σx, and reports a loss of 1. "
      "It takes a label of the input's shape, and ignores it. The output is x.";

  void declare(Declaration &d) override {
    x = d.input();
    y = d.output_like(x);
    label = d.label(d.shape(x), LabelKind::Values);
    d.is_loss();
    d.needs_whole_batch(); // its gradient is no mean over the samples
  }

  void forward(const Step &s) const override {
    ops::copy(s.cpu, s[x], s[y]);
    if (s[label])
      s.add_loss(1);
  }

  void backward(const Step &s) const override { ops::fill(s.cpu, 1, s.grad(x)); }

private:
  Slot x, y, label;
};

template LayerType layer_type<ConstantDerivative>();

} // namespace nntrainer
