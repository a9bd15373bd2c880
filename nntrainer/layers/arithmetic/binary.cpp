#include "nntrainer/layers/arithmetic/options.h"
#include "nntrainer/layers/broadcast.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"

namespace nntrainer {

enum class InPlaceDirection { None, Left, Right };
constexpr auto names_of(InPlaceDirection) { return choices("none", "left", "right"); }

/// An element-wise function of two inputs, either of which may broadcast. The gradient of `a` may
/// take the memory of the output's, so it is written last.
class BinaryLayer : public Layer {
public:
  struct Options : InPlaceHint {
    InPlaceDirection inplace_direction = InPlaceDirection::None;
  };
  static constexpr std::tuple properties{
      in_place_hint, Property{"inplace_direction", &Options::inplace_direction, "No effect"}};

  void declare(Declaration &d) final {
    d.expect_inputs(2);
    a = d.input(any_layout);
    b = d.input(any_layout);
    const Shape left = d.shape(a), right = d.shape(b);
    Shape out = left;
    for (size_t axis = 0; axis < out.rank(); ++axis) {
      if (left[axis] != right[axis] && left[axis] != 1 && right[axis] != 1)
        fail("inputs must match on every axis where neither is 1: {}, {}", d.describe(a),
             d.describe(b));
      out[axis] = std::max(left[axis], right[axis]);
    }
    y = out == left ? d.output_like(a, InPlace::Allowed) : d.output(out, any_layout);
    declare_backward(d);
  }

protected:
  virtual void declare_backward(Declaration &d) = 0;

  void passes_gradient_to(Declaration &d, Slot input) const {
    if (d.shape(input) == d.shape(y))
      d.passes_gradient(y, input);
  }

  /// For `write_gradient`.
  void declare_unsummed(Declaration &d) {
    if (d.shape(a) != d.shape(b))
      unsummed = d.scratch_like(y, Pass::Backward);
  }

  /// `compute` writes a gradient of the output's shape, which is summed where `input` broadcasts.
  void write_gradient(const Step &s, Slot input, FunctionRef<void(const Tensor &)> compute) const {
    if (!s.grad(input))
      return;
    if (s[input].shape() == s[y].shape())
      return compute(s.grad(input));
    compute(s[unsummed]);
    ops::sum(s.cpu, s[unsummed], s.grad(input));
  }

  Slot a, b, y;

private:
  Slot unsummed;
};

class AddLayer final : public BinaryLayer {
public:
  static constexpr std::string_view type = "add";
  static constexpr std::string_view summary =
      "y = a + b for two inputs. Either broadcasts along its axes of length 1.";

  void forward(const Step &s) const override { ops::add(s.cpu, s[a], s[b], s[y]); }

  void backward(const Step &s) const override {
    pass_gradient(s.cpu, s.grad(y), s.grad(b));
    pass_gradient(s.cpu, s.grad(y), s.grad(a));
  }

private:
  void declare_backward(Declaration &d) override {
    passes_gradient_to(d, a);
    passes_gradient_to(d, b);
  }
};

class SubtractLayer final : public BinaryLayer {
public:
  static constexpr std::string_view type = "subtract";
  static constexpr std::string_view summary =
      "y = a − b for two inputs. Either broadcasts along its axes of length 1.";

  void forward(const Step &s) const override { ops::subtract(s.cpu, s[a], s[b], s[y]); }

  void backward(const Step &s) const override {
    if (s.grad(b))
      ops::sum(s.cpu, s.grad(y), s.grad(b), -1);
    pass_gradient(s.cpu, s.grad(y), s.grad(a));
  }

private:
  void declare_backward(Declaration &d) override { passes_gradient_to(d, a); }
};

class MultiplyLayer final : public BinaryLayer {
public:
  static constexpr std::string_view type = "multiply";
  static constexpr std::string_view summary =
      "y = a·b, element by element, for two inputs. Either broadcasts along its axes of length 1.";

  void forward(const Step &s) const override { ops::multiply(s.cpu, s[a], s[b], s[y]); }

  void backward(const Step &s) const override {
    write_gradient(s, b, [&](const Tensor &db) { ops::multiply(s.cpu, s.grad(y), s[a], db); });
    write_gradient(s, a, [&](const Tensor &da) { ops::multiply(s.cpu, s.grad(y), s[b], da); });
  }

private:
  void declare_backward(Declaration &d) override {
    d.keep_for_gradient_of(a, b);
    d.keep_for_gradient_of(b, a);
    declare_unsummed(d);
  }
};

class DivideLayer final : public BinaryLayer {
public:
  static constexpr std::string_view type = "divide";
  static constexpr std::string_view summary =
      "y = a / b, element by element, for two inputs. Either broadcasts along its axes of "
      "length 1.";

  void forward(const Step &s) const override { ops::divide(s.cpu, s[a], s[b], s[y]); }

  void backward(const Step &s) const override {
    // db = -dy·y / b, and b is constant wherever it is summed over.
    write_gradient(s, b, [&](const Tensor &db) { ops::multiply(s.cpu, s.grad(y), s[y], db); });
    if (const Tensor &db = s.grad(b)) {
      ops::divide(s.cpu, db, s[b], db);
      ops::scale(s.cpu, db, -1, db);
    }
    write_gradient(s, a, [&](const Tensor &da) { ops::divide(s.cpu, s.grad(y), s[b], da); });
  }

private:
  void declare_backward(Declaration &d) override {
    d.keep_for_backward(b);
    d.keep_for_gradient_of(b, y);
    declare_unsummed(d);
  }
};

template LayerType layer_type<AddLayer>();
template LayerType layer_type<SubtractLayer>();
template LayerType layer_type<MultiplyLayer>();
template LayerType layer_type<DivideLayer>();

} // namespace nntrainer
