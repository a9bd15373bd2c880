#include "nntrainer/formats/onnx/operators/windows.h"

#include "nntrainer/formats/onnx/terms/flows.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

/// Keeps the products of two such numbers, and their sums, far from overflow.
constexpr int64_t largest_step = 1 << 24;

/// A list of `groups` values for each spatial axis.
Integers checked_list(const Call &call, std::string_view name, size_t groups, int64_t otherwise,
                      int64_t least) {
  const size_t count = groups * (call.input(0).rank() - 2);
  Integers list = call.attribute<Integers>(name).value_or(Integers(count, otherwise));
  if (list.size() != count || std::ranges::min(list) < least ||
      std::ranges::max(list) > largest_step)
    fail("{} must be {} numbers from {} to {}, not {}", name, count, least, largest_step,
         text_of(list));
  return list;
}

} // namespace

Term as_image(const Term &x) {
  if (x.rank() != 3 && x.rank() != 4)
    fail("only 1 or 2 spatial axes are supported");
  Term image = as_flow(x);
  if (image.batch && image.batch->axis != 0)
    throw MixesSamples{};
  if (image.sample_dims()[0] != 1)
    fail("it takes one image of each sample, not {}", image.sample_dims()[0]);
  return x.rank() == 3 ? reshaped(image, {x.dims[0], x.dims[1], 1, x.dims[2]}) : image;
}

Term from_image(const Term &image, const Term &like) {
  return like.rank() == 3 ? reshaped(image, without(image.dims, 2)) : image;
}

Term through_image(const Term &image, Draft draft, const Sizes &sizes) {
  draft.inputs = {arranged(image, {image.dims[1], image.dims[2], image.dims[3]})};
  return flow(image, {image.dims[0], sizes[0], sizes[1], sizes[2]},
              image.network->add(std::move(draft), sizes));
}

int64_t WindowAxis::out() const {
  if (span() > before + in + after)
    fail("its window spans {}, but the input only {} with its padding", span(),
         before + in + after);
  return (before + in + after - span()) / stride + 1;
}

void WindowAxis::share_padding(const Call &call, int64_t total) {
  after = call.text("auto_pad", "") == "SAME_UPPER" ? total - total / 2 : total / 2;
  before = total - after;
}

std::array<int64_t, 2> per_axis(const Call &call, std::string_view name, int64_t otherwise,
                                int64_t least) {
  const Integers list = checked_list(call, name, 1, otherwise, least);
  return {list.size() == 2 ? list[0] : least, list.back()};
}

Window stated_window(const Call &call, const Term &image, const std::array<int64_t, 2> &size) {
  const auto strides = per_axis(call, "strides", 1, 1),
             dilations = per_axis(call, "dilations", 1, 1);
  Integers pads = checked_list(call, "pads", 2, 0, 0);
  if (call.text("auto_pad", "NOTSET") != "NOTSET" && std::ranges::max(pads) > 0)
    fail("it has both pads and auto_pad");
  if (pads.size() == 2)
    pads = {0, pads[0], 0, pads[1]};
  Window window;
  for (size_t i = 0; i < 2; ++i)
    window[i] = {image.dims[2 + i], size[i], strides[i], dilations[i], pads[i], pads[2 + i]};
  return window;
}

bool pads_to_same(const Call &call) { return call.text("auto_pad", "").starts_with("SAME"); }

Window window_of(const Call &call, const Term &image, const std::array<int64_t, 2> &size) {
  Window window = stated_window(call, image, size);
  if (pads_to_same(call))
    for (WindowAxis &a : window)
      a.share_padding(call,
                      std::max<int64_t>((a.in - 1) / a.stride * a.stride + a.span() - a.in, 0));
  return window;
}

std::vector<Setting> window_settings(const Window &window, const char *size_key) {
  const auto &[h, w] = window;
  std::vector<Setting> settings{{size_key, listed({h.size, w.size})}};
  if (h.stride * w.stride > 1)
    settings.push_back({"stride", listed({h.stride, w.stride})});
  if (h.dilation * w.dilation > 1)
    settings.push_back({"dilation", listed({h.dilation, w.dilation})});
  if (h.before + h.after + w.before + w.after > 0)
    settings.push_back({"padding", listed({h.before, h.after, w.before, w.after})});
  return settings;
}

} // namespace nntrainer::onnx
