#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/operators/windows.h"
#include "nntrainer/formats/onnx/terms/products.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

/// The padding that `ceil_mode` adds at the end. No window may start in padding there.
int64_t overhang(const Call &call, const WindowAxis &a) {
  const int64_t rest = a.before + a.in + a.after - a.span();
  if (call.integer("ceil_mode", 0) == 0 || rest % a.stride == 0 || rest <= -a.stride)
    return 0;
  const int64_t last_start = rest < 0 ? 0 : (rest / a.stride + 1) * a.stride;
  return last_start < a.before + a.in ? last_start - rest : 0;
}

/// The layer has no dilation, so each window's cells are first brought next to each other. A cell
/// in the padding repeats another, which does not change a maximum.
Term without_dilation(const Term &image, size_t axis, WindowAxis &a, bool may_repeat) {
  const int64_t out = a.out();
  image.network->spend(element_count(std::array{out, a.size}));
  Integers positions;
  for (int64_t start = -a.before; std::ssize(positions) < out * a.size; start += a.stride) {
    const size_t first = positions.size();
    for (int64_t cell = start; cell < start + a.span(); cell += a.dilation)
      if (cell >= 0 && cell < a.in)
        positions.push_back(cell);
    if (positions.size() == first || (positions.size() < first + a.size && !may_repeat))
      fail("dilations with this padding are not supported");
    positions.resize(first + a.size, Integers::value_type{positions[first]});
  }
  a = {out * a.size, a.size, a.size, 1, 0, 0};
  return taken(image, axis, positions);
}

Terms pool(const Call &call, bool takes_maximum) {
  Term image = as_image(call.input(0));
  Window window = window_of(call, image, per_axis(call, "kernel_shape", 0, 1));
  auto &[h, w] = window;
  const std::array beyond{overhang(call, h), overhang(call, w)};

  if (call.integer("count_include_pad", 0) == 1 && h.before + h.after + w.before + w.after > 0) {
    const Draft zeros{"pad", {}, {{"padding", listed({h.before, h.after, w.before, w.after})}}};
    for (WindowAxis &a : window)
      a = {a.before + a.in + a.after, a.size, a.stride, a.dilation, 0, 0};
    image = through_image(image, zeros, {image.dims[1], h.in, w.in});
  }
  for (size_t i = 0; i < 2; ++i) {
    WindowAxis &a = window[i];
    a.after += beyond[i];
    if (a.dilation > 1)
      image = without_dilation(image, 2 + i, a, takes_maximum);
  }
  Draft draft{"pooling2d", {}, window_settings(window, "pool_size")};
  draft.settings.insert(draft.settings.begin(), {"pooling", takes_maximum ? "max" : "average"});
  return {from_image(through_image(image, std::move(draft), {image.dims[1], h.out(), w.out()}),
                     call.input(0))};
}

template <Reduction reduction> Terms global_pool(const Call &call) {
  return {from_image(reduced(as_image(call.input(0)), {2, 3}, reduction), call.input(0))};
}

// `storage_order` is about the second output of MaxPool, which is refused.
constexpr Operator operators[] = {
    {"AveragePool", 1,
     "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER ceil_mode=0|1 count_include_pad=0|1 dilations "
     "kernel_shape pads strides",
     [](const Call &call) { return pool(call, false); }},
    {"GlobalAveragePool", 1, "", global_pool<Reduction::Mean>},
    {"GlobalMaxPool", 1, "", global_pool<Reduction::Max>},
    {"MaxPool", 1,
     "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER ceil_mode=0|1 dilations kernel_shape pads "
     "storage_order strides",
     [](const Call &call) { return pool(call, true); }},
};

} // namespace

Operators pooling_operators() { return operators; }

} // namespace nntrainer::onnx
