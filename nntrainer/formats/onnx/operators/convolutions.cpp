#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/operators/windows.h"
#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/views.h"

namespace nntrainer::onnx {
namespace {

/// With four axes.
Term filter_of(const Call &call) {
  const Term &given = call.constant(1, "filter");
  if (given.rank() != call.input(0).rank() || given.count() == 0)
    fail("a filter of {} does not fit an input of {}", text_of(given.dims),
         text_of(call.input(0).dims));
  const Integers size{given.dims.begin() + 2, given.dims.end()};
  if (call.attribute<Integers>("kernel_shape").value_or(size) != size)
    fail("kernel_shape is not that of its filter, {}", text_of(size));
  return given.rank() == 4 ? given : reshaped(given, spliced(given.dims, 2, {1, size[0]}));
}

std::optional<Term> bias_of(const Call &call, int64_t filters) {
  return call.has(2) ? std::optional{reshaped(call.constant(2, "bias"), {filters})} : std::nullopt;
}

Draft convolution(const char *type, const Window &window, const Term &filter,
                  const std::optional<Term> &bias) {
  Draft draft{type, {}, window_settings(window, "kernel_size"), {{"filter", filter}}};
  draft.settings.insert(draft.settings.begin(), {"filters", listed({filter.dims[0]})});
  if (bias)
    draft.weights.emplace_back("bias", *bias);
  else
    draft.settings.push_back({"disable_bias", "true"});
  return draft;
}

Terms conv(const Call &call) {
  const Term image = as_image(call.input(0)), filter = filter_of(call);
  const int64_t groups = call.integer("group", 1), filters = filter.dims[0];
  if (groups < 1 || filters % groups != 0 || image.dims[1] != groups * filter.dims[1])
    fail("a filter of {} in {} groups does not fit an input of {}", text_of(filter.dims), groups,
         text_of(image.dims));
  const Window window = window_of(call, image, {filter.dims[2], filter.dims[3]});
  Draft draft = convolution("conv2d", window, filter, bias_of(call, filters));
  if (groups > 1)
    draft.settings.push_back({"groups", listed({groups})});
  return {from_image(
      through_image(image, std::move(draft), {filters, window[0].out(), window[1].out()}),
      call.input(0))};
}

int64_t full_length(const WindowAxis &a) { return (a.in - 1) * a.stride + a.span(); }

/// Padding cuts from the output. Where it is negative, the output goes on past the last tap.
Window transposed_window(const Call &call, const Term &image, const Term &filter) {
  Window window = stated_window(call, image, {filter.dims[2], filter.dims[3]});
  const auto extra = per_axis(call, "output_padding", 0, 0);
  const bool has_shape = call.attribute<Integers>("output_shape").has_value();
  for (size_t i = 0; i < 2; ++i) {
    WindowAxis &a = window[i];
    if (has_shape || pads_to_same(call)) {
      const int64_t out = has_shape ? per_axis(call, "output_shape", 1, 1)[i] : a.in * a.stride;
      const int64_t total = full_length(a) + extra[i] - out;
      a.share_padding(call, std::max<int64_t>(total, 0));
      a.after += std::min<int64_t>(total, 0);
    }
    a.after -= extra[i];
  }
  return window;
}

Terms conv_transpose(const Call &call) {
  Term image = as_image(call.input(0));
  const Term filter = filter_of(call);
  const int64_t groups = call.integer("group", 1), channels = image.dims[1];
  if (groups < 1 || channels % groups != 0 || filter.dims[0] != channels)
    fail("a filter of {} in {} groups does not fit an input of {}", text_of(filter.dims), groups,
         text_of(image.dims));

  Window window = transposed_window(call, image, filter);
  Sizes sizes{filter.dims[1]};
  for (size_t i = 0; i < 2; ++i) {
    WindowAxis &a = window[i];
    sizes[1 + i] = full_length(a) - a.before - a.after;
    if (a.after >= 0)
      continue;
    // Zeros after the input lengthen the output, by a stride each.
    const int64_t zeros = (a.stride - 1 - a.after) / a.stride;
    image = concatenated({image, filled(call.network, with(image.dims, 2 + i, zeros), 0)}, 2 + i);
    a.after += zeros * a.stride;
  }

  const std::optional<Term> bias = bias_of(call, groups * sizes[0]);
  const int64_t width = channels / groups;
  Terms parts;
  for (int64_t group = 0; group < groups; ++group)
    parts.push_back(
        through_image(sliced(image, 1, group * width, width),
                      convolution("conv2dtranspose", window,
                                  transposed(sliced(filter, 0, group * width, width), {1, 0, 2, 3}),
                                  bias ? sliced(*bias, 0, group * sizes[0], sizes[0]) : bias),
                      sizes));
  return {from_image(concatenated(parts, 1), call.input(0))};
}

constexpr Operator operators[] = {
    {"Conv", 3,
     "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER dilations group kernel_shape pads strides", conv},
    {"ConvTranspose", 3,
     "auto_pad=NOTSET|VALID|SAME_UPPER|SAME_LOWER dilations group kernel_shape output_padding "
     "output_shape pads strides",
     conv_transpose},
};

} // namespace

Operators convolution_operators() { return operators; }

} // namespace nntrainer::onnx
