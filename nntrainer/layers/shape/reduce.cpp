#include "nntrainer/tensor/ops/reduce.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

/// A factor times the sum along one axis.
class Reduction : public Layer {
public:
  struct Options {
    size_t axis = 0;
  };
  static constexpr std::tuple properties{
      Property{"axis", &Options::axis, required(between(1, 3)), "The axis to reduce"}};

  explicit Reduction(Options options) : axis{options.axis} {}

  void declare(Declaration &d) final {
    x = d.input(any_layout);
    y = d.output(d.shape(x).with(axis, 1), any_layout);
  }

  void forward(const Step &s) const final { ops::sum(s.cpu, s[x], s[y], factor(s[x].size(axis))); }

  void backward(const Step &s) const final {
    ops::scale(s.cpu, s.grad(y), factor(s[x].size(axis)), s.grad(x));
  }

private:
  virtual float factor(size_t length) const = 0;

  size_t axis;
  Slot x, y;
};

class ReduceMean final : public Reduction {
public:
  static constexpr std::string_view type = "reduce_mean";
  static constexpr std::string_view summary = "The mean along one axis, whose length becomes 1.";

  using Reduction::Reduction;

private:
  float factor(size_t length) const override { return 1 / static_cast<float>(length); }
};

class ReduceSum final : public Reduction {
public:
  static constexpr std::string_view type = "reduce_sum";
  static constexpr std::string_view summary = "The sum along one axis, whose length becomes 1.";

  using Reduction::Reduction;

private:
  float factor(size_t) const override { return 1; }
};

template LayerType layer_type<ReduceMean>();
template LayerType layer_type<ReduceSum>();

} // namespace nntrainer
