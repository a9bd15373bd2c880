#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

class Split final : public Layer {
public:
  static constexpr std::string_view type = "split";
  static constexpr std::string_view summary =
      "Cuts an axis into equal parts; output i is part i, which others read as `name(i)`.";

  struct Options {
    size_t axis = 0;
    std::optional<size_t> split_number;
  };
  static constexpr std::tuple properties{
      Property{"axis", &Options::axis, required(between(1, 3)), "The axis to cut"},
      Property{"split_number", &Options::split_number, at_least(1),
               "The number of parts; by default the length of the axis"}};

  explicit Split(Options options) : axis{options.axis}, split_number{options.split_number} {}

  void declare(Declaration &d) override {
    x = d.input(any_layout);
    const Shape in = d.shape(x);
    const size_t count = split_number.value_or(in[axis]);
    if (in[axis] % count != 0)
      fail("cannot cut the length {} of axis {} into {} equal parts: {}", in[axis], axis, count,
           d.describe(x));
    while (parts.size() < count)
      parts.push_back(d.output(in.with(axis, in[axis] / count), any_layout));
  }

  void forward(const Step &s) const override {
    for (size_t i = 0; i < parts.size(); ++i)
      ops::copy(s.cpu, part_of(s[x], i), s[parts[i]]);
  }

  void backward(const Step &s) const override {
    for (size_t i = 0; i < parts.size(); ++i)
      ops::copy(s.cpu, s.grad(parts[i]), part_of(s.grad(x), i));
  }

private:
  Tensor part_of(const Tensor &whole, size_t index) const {
    return whole.split_axis(axis, parts.size()).at(axis, index);
  }

  size_t axis;
  std::optional<size_t> split_number;
  Slot x;
  std::vector<Slot> parts;
};

class Slice final : public Layer {
public:
  static constexpr std::string_view type = "slice";
  static constexpr std::string_view summary =
      "Keeps a range of one axis. Positions count from 1, and the end is left out: "
      "`start_index = 1`, `end_index = 3` keeps the first two.";

  struct Options {
    size_t axis = 0;
    size_t start_index = 0;
    size_t end_index = 0;
  };
  static constexpr std::tuple properties{
      Property{"axis", &Options::axis, required(between(1, 3)), "The axis to cut"},
      Property{"start_index", &Options::start_index, required(at_least(1)),
               "The first position kept"},
      Property{"end_index", &Options::end_index, required(at_least(2)),
               "One past the last position kept"}};

  explicit Slice(Options options)
      : axis{options.axis}, first{options.start_index - 1}, last{options.end_index - 1} {}

  void declare(Declaration &d) override {
    x = d.input(any_layout);
    const Shape in = d.shape(x);
    if (first >= last || last > in[axis])
      fail("needs start_index < end_index <= {} on axis {}, but has {} and {}: {}", in[axis] + 1,
           axis, first + 1, last + 1, d.describe(x));
    y = d.output(in.with(axis, last - first), any_layout);
  }

  void forward(const Step &s) const override { ops::copy(s.cpu, kept_part(s[x]), s[y]); }

  void backward(const Step &s) const override {
    const Tensor &dx = s.grad(x);
    ops::fill(s.cpu, 0, dx.slice(axis, 0, first));
    ops::copy(s.cpu, s.grad(y), kept_part(dx));
    ops::fill(s.cpu, 0, dx.slice(axis, last, dx.size(axis) - last));
  }

private:
  Tensor kept_part(const Tensor &whole) const { return whole.slice(axis, first, last - first); }

  size_t axis, first, last;
  Slot x, y;
};

template LayerType layer_type<Split>();
template LayerType layer_type<Slice>();

} // namespace nntrainer
