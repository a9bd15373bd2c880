#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

class Roll final : public Layer {
public:
  static constexpr std::string_view type = "roll";
  static constexpr std::string_view summary =
      "Moves position i of an axis of length n to (i + shift) mod n: a, b, c rolled by 1 is "
      "c, a, b.";

  struct Options {
    size_t axis = 0;
    int shift = 0;
  };
  static constexpr std::tuple properties{
      Property{"axis", &Options::axis, required(between(1, 3)), "The axis to roll"},
      Property{"shift", &Options::shift, required(), "How far; a negative shift rolls backwards"}};

  explicit Roll(Options options) : axis{options.axis}, shift{options.shift} {}

  void declare(Declaration &d) override {
    x = d.input(any_layout);
    y = d.output_like(x);
  }

  void forward(const Step &s) const override { roll(s.cpu, s[x], shift, s[y]); }

  void backward(const Step &s) const override { roll(s.cpu, s.grad(y), -shift, s.grad(x)); }

private:
  void roll(Cpu &cpu, const Tensor &from, int64_t by, const Tensor &to) const {
    const auto n = static_cast<int64_t>(from.size(axis));
    const size_t wrapped = (by % n + n) % n, moved = n - wrapped;
    ops::copy(cpu, from.slice(axis, moved, wrapped), to.slice(axis, 0, wrapped));
    ops::copy(cpu, from.slice(axis, 0, moved), to.slice(axis, wrapped, moved));
  }

  size_t axis;
  int64_t shift;
  Slot x, y;
};

template LayerType layer_type<Roll>();

} // namespace nntrainer
