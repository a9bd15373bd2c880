#pragma once

#include "nntrainer/formats/onnx/operators/call.h"

// What convolution and pooling share. Those along one axis work on images of one row.
namespace nntrainer::onnx {

/// [b, c, h, w] from that or from [b, c, w].
Term as_image(const Term &x);
/// The inverse, to the rank of `like`.
Term from_image(const Term &image, const Term &like);
/// The image after a layer that gives c:h:w.
Term through_image(const Term &image, Draft draft, const Sizes &sizes);

/// How a window moves along one axis.
struct WindowAxis {
  int64_t in, size, stride, dilation, before, after;

  int64_t span() const { return (size - 1) * dilation + 1; }
  /// The number of windows that fit.
  int64_t out() const;
  /// Divides `total` between `before` and `after`, as `auto_pad` says.
  void share_padding(const Call &call, int64_t total);
};

/// Along h and w.
using Window = std::array<WindowAxis, 2>;

/// An attribute with a value for h and for w, or only for w.
std::array<int64_t, 2> per_axis(const Call &call, std::string_view name, int64_t otherwise,
                                int64_t least);

/// From `strides`, `dilations` and `pads`, leaving `auto_pad` aside.
Window stated_window(const Call &call, const Term &image, const std::array<int64_t, 2> &size);
bool pads_to_same(const Call &call);
/// With `auto_pad` applied.
Window window_of(const Call &call, const Term &image, const std::array<int64_t, 2> &size);

/// `size_key`, and of `stride`, `dilation` and `padding` those that differ from a layer's default.
std::vector<Setting> window_settings(const Window &window, const char *size_key);

} // namespace nntrainer::onnx
