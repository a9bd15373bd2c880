#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/operators/windows.h"
#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/products.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <algorithm>
#include <cmath>

namespace nntrainer::onnx {
namespace {

struct Stretch {
  int64_t in, out;
  double scale = 1;
};

std::vector<Stretch> stretches_of(const Call &call) {
  const Term &x = call.input(0);
  const Order all = natural_order(x.rank());
  const Integers axes = call.attribute<Integers>("axes").value_or(Integers{all.begin(), all.end()});
  const bool has_sizes = call.has(3) && call.input(3).count() > 0;
  const std::vector<double> given =
      values_of(has_sizes ? call.constant(3, "sizes") : call.constant(2, "scales"));
  if (given.size() != axes_in(axes, x.rank()).size() || x.count() == 0)
    fail("it needs a size or a scale for each of {} axes", axes.size());

  std::vector<Stretch> stretches;
  stretches.reserve(x.rank());
  for (const int64_t size : x.dims)
    stretches.push_back({size, size});
  for (size_t i = 0; i < axes.size(); ++i) {
    Stretch &s = stretches[axis_in(axes[i], x.rank())];
    const auto in = static_cast<double>(s.in);
    // Runtimes multiply in float, where 10 · 0.7 is 7.
    const double out = has_sizes ? given[i] : static_cast<float>(in * given[i]);
    if (!(out >= 1 && out <= most_values))
      fail("cannot resize an axis of {} to {}", in, out);
    if (out != std::floor(out) &&
        call.text("coordinate_transformation_mode", "") == "align_corners")
      fail("with align_corners, scales must give whole sizes, as runtimes differ on the others");
    s = {s.in, static_cast<int64_t>(out), has_sizes ? out / in : given[i]};
  }
  return stretches;
}

class Resizing {
public:
  explicit Resizing(const Call &call)
      : call{call}, mode{call.text("mode", "nearest")},
        coordinates{call.text("coordinate_transformation_mode", "half_pixel")},
        rounding{call.text("nearest_mode", "round_prefer_floor")} {}

  /// Whether `upsample2d` does this to an axis.
  bool is_upsampling(const Stretch &s) const {
    if (s.out % s.in != 0 || s.scale * static_cast<double>(s.in) != static_cast<double>(s.out))
      return false;
    if (mode == "linear")
      return coordinates == "half_pixel" || coordinates == "pytorch_half_pixel";
    return mode == "nearest" && coordinates == "asymmetric" && rounding == "floor";
  }

  Term along(const Term &x, size_t axis, const Stretch &s) const {
    if (mode == "nearest") {
      call.network.spend(s.out);
      Integers positions(s.out);
      for (int64_t i = 0; i < s.out; ++i)
        positions[i] = std::clamp<int64_t>(nearest(source(i, s)), 0, s.in - 1);
      return taken(x, axis, positions);
    }
    const size_t last = x.rank() - 1;
    const Term y = product(transposed(x, moving(x.rank(), axis, last)), interpolation(s));
    return transposed(y, moving(x.rank(), last, axis));
  }

private:
  /// Where position `index` of the output lies in the input.
  double source(int64_t index, const Stretch &s) const {
    const auto i = static_cast<double>(index);
    if (coordinates == "asymmetric")
      return static_cast<float>(i / s.scale);
    if (coordinates == "tf_half_pixel_for_nn")
      return (i + 0.5) / s.scale;
    if (s.out == 1 && coordinates != "half_pixel")
      return 0;
    if (coordinates == "align_corners")
      return i * static_cast<double>(s.in - 1) / static_cast<double>(s.out - 1);
    return (i + 0.5) / s.scale - 0.5;
  }

  int64_t nearest(double at) const {
    return static_cast<int64_t>(rounding == "floor"               ? std::floor(at)
                                : rounding == "ceil"              ? std::ceil(at)
                                : rounding == "round_prefer_ceil" ? std::floor(at + 0.5)
                                                                  : std::ceil(at - 0.5));
  }

  /// Of a cell at that distance.
  double weight(double d) const {
    if (mode == "linear")
      return std::max(1 - d, 0.0);
    const double a = call.real("cubic_coeff_a", -0.75);
    return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : a * (((d - 5) * d + 8) * d - 4);
  }

  /// The [in, out] matrix.
  Term interpolation(const Stretch &s) const {
    const bool leaves_outside = call.integer("exclude_outside", 0) == 1;
    call.network.spend(s.in * s.out);
    std::vector<double> matrix(s.in * s.out);
    for (int64_t i = 0; i < s.out; ++i) {
      const double at = source(i, s);
      const auto below = static_cast<int64_t>(std::floor(at));
      double total = 0;
      for (int64_t cell = below - 1; cell <= below + 2; ++cell)
        if (!leaves_outside || (cell >= 0 && cell < s.in)) {
          const double share = weight(std::abs(at - static_cast<double>(cell)));
          matrix[std::clamp<int64_t>(cell, 0, s.in - 1) * s.out + i] += share;
          total += share;
        }
      for (int64_t cell = 0; cell < s.in; ++cell)
        matrix[cell * s.out + i] /= total;
    }
    return constant(call.network, ElementType::Float, {s.in, s.out}, std::move(matrix));
  }

  const Call &call;
  std::string mode, coordinates, rounding;
};

Terms resize(const Call &call) {
  Term y = call.input(0);
  const std::vector<Stretch> s = stretches_of(call);
  const Resizing resizing{call};
  if (y.rank() == 4 && y.sample_dims()[0] == 1 && s[0].scale == 1 && s[1].scale == 1 &&
      resizing.is_upsampling(s[2]) && resizing.is_upsampling(s[3])) {
    const Draft draft{"upsample2d",
                      {},
                      {{"upsample", call.text("mode", "") == "linear" ? "bilinear" : "nearest"},
                       {"kernel_size", listed({s[2].out / s[2].in, s[3].out / s[3].in})}}};
    return {through_image(as_image(y), draft, {y.dims[1], s[2].out, s[3].out})};
  }
  for (size_t axis = y.rank(); axis-- > 0;)
    if (s[axis].scale != 1)
      y = resizing.along(y, axis, s[axis]);
  return {y};
}

// `extrapolation_value` and the input `roi` are for tf_crop_and_resize alone.
constexpr Operator operators[] = {
    {"Resize", 4,
     "antialias=0 axes "
     "coordinate_transformation_mode=half_pixel|pytorch_half_pixel|align_corners|asymmetric|"
     "tf_half_pixel_for_nn cubic_coeff_a exclude_outside=0|1 extrapolation_value "
     "keep_aspect_ratio_policy=stretch mode=nearest|linear|cubic "
     "nearest_mode=round_prefer_floor|round_prefer_ceil|floor|ceil",
     resize},
};

} // namespace

Operators resize_operators() { return operators; }

} // namespace nntrainer::onnx
