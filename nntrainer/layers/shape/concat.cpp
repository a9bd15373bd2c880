#include "nntrainer/layers/broadcast.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

class Concat final : public Layer {
public:
  static constexpr std::string_view type = "concat";
  static constexpr std::string_view summary =
      "Joins any number of inputs, in order, along one axis. They must match on the other axes.";

  struct Options {
    std::optional<size_t> axis;
  };
  static constexpr std::tuple properties{
      Property{"axis", &Options::axis, between(1, 3),
               "The axis that grows; by default 3 if the first input has c > 1, and otherwise 1"}};

  explicit Concat(Options options) : options{options} {}

  void declare(Declaration &d) override {
    do
      parts.push_back(d.input(any_layout));
    while (parts.size() < d.input_count());
    axis = options.axis.value_or(d.shape(parts[0])[1] > 1 ? 3 : 1);

    Shape joined = matching_shape(d, parts, axis).with(axis, 0);
    for (Slot part : parts)
      joined[axis] += d.shape(part)[axis];
    y = d.output(joined, any_layout);
  }

  void forward(const Step &s) const override {
    for_each_part(s, s[y], [&](Slot x, const Tensor &place) { ops::copy(s.cpu, s[x], place); });
  }

  void backward(const Step &s) const override {
    for_each_part(s, s.grad(y),
                  [&](Slot x, const Tensor &place) { pass_gradient(s.cpu, place, s.grad(x)); });
  }

private:
  void for_each_part(const Step &s, const Tensor &joined, const auto &visit) const {
    for (size_t first = 0; Slot part : parts) {
      visit(part, joined.slice(axis, first, s[part].size(axis)));
      first += s[part].size(axis);
    }
  }

  Options options;
  size_t axis = 0;
  std::vector<Slot> parts;
  Slot y;
};

template LayerType layer_type<Concat>();

} // namespace nntrainer
