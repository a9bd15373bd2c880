#include "nntrainer/layers/window.h"

#include "nntrainer/base/aligned_buffer.h"
#include "nntrainer/tensor/shape.h"

#include <algorithm>

namespace nntrainer {
namespace {

using Kind = Padding<2>::Kind;

constexpr auto kind_names = choices("valid", "same", "causal");
constexpr auto axis_names = choices("height", "width");

size_t span_of(const Window &window, size_t axis) {
  return (window.size[axis] - 1) * window.dilation[axis] + 1;
}

/// The padding before and after one axis.
std::pair<size_t, size_t> sides_of(const Window &window, size_t axis, size_t input) {
  const Padding<2> &padding = window.padding;
  if (padding.kind == Kind::Valid || padding.kind == Kind::Explicit)
    return {padding.sides[2 * axis], padding.sides[2 * axis + 1]};
  const size_t stride = window.stride[axis];
  const size_t reach = (divide_up(input, stride) - 1) * stride + span_of(window, axis);
  const size_t total = std::max(reach, input) - input;
  const size_t before = padding.kind == Kind::Causal ? total : total / 2;
  return {before, total - before};
}

template <class OutputSize>
Placement place_with(const Window &window, Extent input, const OutputSize &output_size) {
  const auto [top, bottom] = sides_of(window, 0, input[0]);
  const auto [left, right] = sides_of(window, 1, input[1]);
  return {top, bottom, left, right, {output_size(0, top + bottom), output_size(1, left + right)}};
}

} // namespace

template <size_t Axes>
Padding<Axes> Value<Padding<Axes>>::parse(std::string_view text, const Rule &) {
  using OwnKind = typename Padding<Axes>::Kind;
  const auto names = std::span{kind_names}.first(Axes == 1 ? 3 : 2);
  if (const auto name = std::ranges::find(names, lower_case(trim(text))); name != names.end())
    return {static_cast<OwnKind>(name - names.begin())};

  Padding<Axes> padding{OwnKind::Explicit};
  const auto items = list_items(text);
  const size_t sides = padding.sides.size();
  if (items.empty() || sides % items.size() != 0 ||
      items[0].find_first_of("0123456789") == std::string_view::npos)
    fail("expected one of: {}", form());
  for (size_t side = 0; side < sides; ++side)
    padding.sides[side] = Value<size_t>::parse(items[side * items.size() / sides]);
  return padding;
}

template <size_t Axes> std::string Value<Padding<Axes>>::print(const Padding<Axes> &padding) {
  if (padding.kind == Padding<Axes>::Kind::Explicit)
    return Value<std::vector<size_t>>::print(padding.sides);
  return std::string{kind_names[static_cast<size_t>(padding.kind)]};
}

template <size_t Axes> std::string Value<Padding<Axes>>::form() {
  return Axes == 1 ? "valid; same; causal; p; left,right"
                   : "valid; same; p; ph,pw; top,bottom,left,right";
}

template struct Value<Padding<1>>;
template struct Value<Padding<2>>;

Padding<2> along_width(const Padding<1> &padding) {
  return {static_cast<Kind>(padding.kind), {0, 0, padding.sides[0], padding.sides[1]}};
}

Placement Window::place(Extent input) const {
  return place_with(*this, input, [&](size_t axis, size_t pads) {
    const size_t span = span_of(*this, axis);
    if (span > input[axis] + pads)
      fail("the window spans {}, but the input's {} is {} with its padding; use a smaller window "
           "or more padding",
           span, axis_names[axis], input[axis] + pads);
    return (input[axis] + pads - span) / stride[axis] + 1;
  });
}

Placement Window::place_transposed(Extent input) const {
  return place_with(*this, input, [&](size_t axis, size_t pads) {
    Shape{input[axis] - 1, stride[axis]}.check_size(); // their product may not fit a size
    const size_t full = (input[axis] - 1) * stride[axis] + span_of(*this, axis);
    if (pads >= full)
      fail("a padding of {} leaves nothing of the output's {} of {}; use less padding", pads,
           axis_names[axis], full);
    return full - pads;
  });
}

} // namespace nntrainer
