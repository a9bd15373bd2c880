#pragma once

#include "nntrainer/base/value.h"

namespace nntrainer {

/// The `padding` property of a layer that slides a window along `Axes` axes: w, or h and w.
template <size_t Axes> struct Padding {
  enum class Kind { Valid, Same, Causal, Explicit };

  Kind kind = Kind::Valid;
  /// Before and after each axis, if explicit: top, bottom, left, right.
  std::array<size_t, 2 * Axes> sides{};
};

/// `valid`, `same`, or one number for all sides, for each axis or for each side; in 1-D `causal`.
template <size_t Axes> struct Value<Padding<Axes>> {
  static Padding<Axes> parse(std::string_view text, const Rule & = {});
  static std::string print(const Padding<Axes> &padding);
  static std::string form();
};

/// A 1-D padding as that of an image of one row.
Padding<2> along_width(const Padding<1> &padding);

/// Height and width.
using Extent = std::array<size_t, 2>;

/// Where a window goes on one input.
struct Placement {
  size_t top, bottom, left, right;
  Extent output;
};

/// The window of a convolution or a pooling. A 1-D one has height 1.
struct Window {
  Extent size;
  Extent stride{1, 1};
  Extent dilation{1, 1};
  Padding<2> padding;

  /// Each output size is (input + padding - span) / stride + 1, where the span is
  /// (size - 1) * dilation + 1. Throws if the window does not fit the padded input.
  Placement place(Extent input) const;

  /// For a transposed convolution: (input - 1) * stride + span - padding. Throws if none is left.
  Placement place_transposed(Extent input) const;
};

} // namespace nntrainer
