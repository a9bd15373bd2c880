#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

/// c:h:w, or nothing for `-1`.
struct TargetShape {
  std::optional<Shape> sizes;
};

template <> struct Value<TargetShape> {
  static TargetShape parse(std::string_view text, const Rule &rule) {
    return {text == "-1" ? std::nullopt : std::optional{Value<Shape>::parse(text, rule)}};
  }
  static std::string print(const TargetShape &target) {
    return target.sizes ? target.sizes->sample_text() : "-1";
  }
  static std::string form() { return "c:h:w or -1"; }
};

/// Gives the values of each sample, in planar order, another shape.
class Reshaping : public Layer {
public:
  void declare(Declaration &d) final {
    x = d.input();
    const Shape in = d.shape(x), out = reshape(in);
    if (out.elements() != in.elements())
      fail("cannot turn {} values into {}: {}, the target is {}", in.elements() / in[0],
           out.elements() / in[0], d.describe(x), out.sample_text());
    y = d.output_view(x, out);
  }

  void forward(const Step &s) const final { ops::copy(s.cpu, s[x].reshaped(s[y].shape()), s[y]); }

  void backward(const Step &s) const final {
    ops::copy(s.cpu, s.grad(y).reshaped(s[x].shape()), s.grad(x));
  }

private:
  virtual Shape reshape(Shape in) const = 0;

  Slot x, y;
};

class Flatten final : public Reshaping {
public:
  static constexpr std::string_view type = "flatten";
  static constexpr std::string_view summary =
      "Joins a range of axes into the last of them; the others of the range become 1. By default "
      "c:h:w becomes 1:1:(c·h·w).";

  struct Options {
    size_t start_dimension = 1;
    size_t end_dimension = 3;
  };
  static constexpr std::tuple properties{
      Property{"start_dimension", &Options::start_dimension, between(1, 3), "First axis to join"},
      Property{"end_dimension", &Options::end_dimension, between(1, 3), "Last axis to join"}};

  explicit Flatten(Options options) : first{options.start_dimension}, last{options.end_dimension} {}

private:
  Shape reshape(Shape shape) const override {
    if (first > last)
      fail("start_dimension {} must not lie after end_dimension {}", first, last);
    for (size_t axis = first; axis < last; ++axis) {
      shape[last] *= shape[axis];
      shape[axis] = 1;
    }
    return shape;
  }

  size_t first, last;
};

class Reshape final : public Reshaping {
public:
  static constexpr std::string_view type = "reshape";
  static constexpr std::string_view summary =
      "Gives each sample another shape with as many values, in the same row-major order.";

  struct Options {
    TargetShape target_shape;
  };
  static constexpr std::tuple properties{
      Property{"target_shape", &Options::target_shape, required(), "The new shape; `-1` flattens"}};

  explicit Reshape(const Options &options) : target{options.target_shape.sizes} {}

private:
  Shape reshape(Shape in) const override {
    const Shape out = target.value_or(Shape{1, 1, 1, in.elements() / in[0]}).with(0, in[0]);
    out.check_size();
    return out;
  }

  std::optional<Shape> target;
};

template LayerType layer_type<Flatten>();
template LayerType layer_type<Reshape>();

} // namespace nntrainer
