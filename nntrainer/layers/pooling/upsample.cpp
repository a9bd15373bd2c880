#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"

#include <cmath>

namespace nntrainer {
namespace {

/// Linear interpolation along one axis, as terms `visit(coarse cells, weight, fine cells, first)`.
/// The fine cells at one position within their coarse cell all have the same two weights: for that
/// cell, which is their first term, and for its nearer neighbour.
void for_each_term(size_t axis, const Tensor &coarse, const Tensor &fine, const auto &visit) {
  const size_t n = coarse.size(axis), factor = fine.size(axis) / n;
  for (size_t position = 0; position < factor; ++position) {
    const Tensor cells = fine.slice(axis, position, n, factor);
    const float offset = (static_cast<float>(position) + 0.5f) / static_cast<float>(factor) - 0.5f;
    const float weight = std::abs(offset);
    visit(coarse, 1 - weight, cells, true);
    if (offset == 0)
      continue;
    const size_t ahead = offset > 0 ? 1 : 0, edge = ahead * (n - 1);
    visit(coarse.slice(axis, ahead, n - 1), weight, cells.slice(axis, 1 - ahead, n - 1), false);
    // The cell at the edge is its own neighbour.
    visit(coarse.slice(axis, edge, 1), weight, cells.slice(axis, edge, 1), false);
  }
}

void interpolate(Cpu &cpu, size_t axis, const Tensor &x, const Tensor &y) {
  for_each_term(axis, x, y, [&](const Tensor &from, float weight, const Tensor &to, bool first) {
    ops::scale(cpu, from, weight, to, first ? ops::Write::Overwrite : ops::Write::Add);
  });
}

void interpolate_backward(Cpu &cpu, size_t axis, const Tensor &dy, const Tensor &dx) {
  ops::fill(cpu, 0, dx);
  for_each_term(axis, dx, dy, [&](const Tensor &to, float weight, const Tensor &from, bool) {
    ops::scale(cpu, from, weight, to, ops::Write::Add);
  });
}

} // namespace

enum class UpsampleMethod { Nearest, Bilinear };
constexpr auto names_of(UpsampleMethod) { return choices("nearest", "bilinear"); }

class Upsample2d final : public Layer {
public:
  static constexpr std::string_view type = "upsample2d";
  static constexpr std::string_view summary = "Enlarges h and w by whole factors.";

  struct Options {
    UpsampleMethod upsample = UpsampleMethod::Nearest;
    std::array<size_t, 2> kernel_size{};
  };
  static constexpr std::tuple properties{
      Property{"upsample", &Options::upsample, required(),
               "`nearest` repeats each cell; `bilinear` reads output i at (i + ½)/factor − ½, "
               "clamped to the edges"},
      Property{"kernel_size", &Options::kernel_size, required(at_least(1)),
               "The factors for h and w"}};

  explicit Upsample2d(Options options)
      : bilinear{options.upsample == UpsampleMethod::Bilinear}, factors{options.kernel_size} {}

  void declare(Declaration &d) override {
    // Channels-last, every strided view below still has whole pixels to work on.
    x = d.input(Layout::channels_last());
    const Shape in = d.shape(x);
    Shape{in[0], in[1], in[2], factors[0], in[3], factors[1]}.check_size();
    const Shape wide = in.with(3, in[3] * factors[1]);
    y = d.output(wide.with(2, in[2] * factors[0]), Layout::channels_last());
    if (bilinear)
      widened = d.scratch(wide);
  }

  void forward(const Step &s) const override {
    if (!bilinear)
      return ops::copy(s.cpu, blocks(s, s[x]), blocks(s, s[y]));
    interpolate(s.cpu, 3, s[x], halfway(s));
    interpolate(s.cpu, 2, halfway(s), s[y]);
  }

  void backward(const Step &s) const override {
    if (!bilinear)
      return ops::sum(s.cpu, blocks(s, s.grad(y)), blocks(s, s.grad(x)));
    interpolate_backward(s.cpu, 2, s.grad(y), halfway(s));
    interpolate_backward(s.cpu, 3, halfway(s), s.grad(x));
  }

private:
  /// b:c:h:m:w:n, with a block of m×n for each cell of the input.
  Tensor blocks(const Step &s, const Tensor &image) const {
    return image.split_axis(3, s[x].size(3)).split_axis(2, s[x].size(2));
  }

  /// The input's height at the output's width.
  Tensor halfway(const Step &s) const {
    return {s[widened].data(), s[x].shape().with(3, s[y].size(3)), DataType::FP32,
            Layout::channels_last()};
  }

  bool bilinear;
  std::array<size_t, 2> factors;
  Slot x, y, widened;
};

template LayerType layer_type<Upsample2d>();

} // namespace nntrainer
