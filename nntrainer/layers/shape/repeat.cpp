#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"

namespace nntrainer {

class Repeat final : public Layer {
public:
  static constexpr std::string_view type = "repeat";
  static constexpr std::string_view summary =
      "Tiles the whole input along one axis, as `torch.Tensor.repeat` does: twice a, b is "
      "a, b, a, b. For a, a, b, b along h or w, see `upsample2d`.";

  struct Options {
    size_t axis = 0;
    size_t repeats = 0;
  };
  static constexpr std::tuple properties{
      Property{"axis", &Options::axis, required(between(1, 3)), "The axis that grows"},
      Property{"repeats", &Options::repeats, required(at_least(1)), "The number of copies"}};

  explicit Repeat(Options options) : axis{options.axis}, repeats{options.repeats} {}

  void declare(Declaration &d) override {
    x = d.input(any_layout);
    const Shape in = d.shape(x);
    // As an axis of its own first, since the product may not fit a size.
    Shape{repeats, in[0], in[1], in[2], in[3]}.check_size();
    y = d.output(in.with(axis, in[axis] * repeats), any_layout);
  }

  void forward(const Step &s) const override {
    ops::copy(s.cpu, s[x].split_axis(axis, 1), s[y].split_axis(axis, repeats));
  }

  void backward(const Step &s) const override {
    ops::sum(s.cpu, s.grad(y).split_axis(axis, repeats), s.grad(x).split_axis(axis, 1));
  }

private:
  size_t axis, repeats;
  Slot x, y;
};

template LayerType layer_type<Repeat>();

} // namespace nntrainer
