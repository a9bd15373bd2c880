#include "nntrainer/layers/convolution/convolution_layer.h"

#include "nntrainer/tensor/ops/normalize.h"
#include "nntrainer/tensor/ops/reduce.h"

namespace nntrainer {

size_t ConvolutionLayer::checked_groups(const Declaration &d) const {
  const size_t channels = d.shape(x)[1], groups = form.groups.value_or(channels);
  if (!form.groups && form.filters % channels != 0)
    fail("filters must be a multiple of the input's channels, but is {}, and {}", form.filters,
         d.describe(x));
  if (channels % groups != 0 || form.filters % groups != 0)
    fail("groups ({}) must divide both filters ({}) and the input's channels: {}", groups,
         form.filters, d.describe(x));
  return groups;
}

void ConvolutionLayer::declare(Declaration &d) {
  x = d.input(Layout::channels_last());
  const Shape in = d.shape(x);
  if (form.one_row && in[2] != 1)
    fail("the input must be c:1:w, but {}; reshape it, or use the 2-D layer", d.describe(x));
  const size_t groups = checked_groups(d);

  const Window &window = form.window;
  const Placement place =
      form.transposed ? window.place_transposed({in[2], in[3]}) : window.place({in[2], in[3]});
  const Shape out{in[0], form.filters, place.output[0], place.output[1]};
  y = d.output(out, Layout::channels_last());
  d.offer_epilogue();
  if (!form.transposed) {
    d.offer_to_fold_norm();
    folded = d.scratch({2, form.filters}, Pass::Forward);
  }

  const auto base = [&](WeightSpec spec) {
    spec.role = form.lora.base_role();
    return d.weight(std::move(spec));
  };
  filter = base(
      weights.weight("filter", {form.filters, in[1] / groups, window.size[0], window.size[1]}));
  if (!weights.disable_bias)
    bias = base(weights.bias("bias", {1, form.filters, 1, 1}));
  d.keep_for_gradient_of(filter, x);
  if (form.lora.lora_rank)
    adapter.emplace(d, form.lora, weights, filter, x);

  const Shape &from = form.transposed ? out : in, &to = form.transposed ? in : out;
  const auto axis = [&](size_t i, size_t padding) {
    return ops::ConvolutionAxis{from[2 + i],      to[2 + i],          window.size[i],
                                window.stride[i], window.dilation[i], padding};
  };
  convolution = {from[1], to[1], groups, axis(0, place.top), axis(1, place.left)};

  ops::ConvolutionScratch need = ops::convolution_scratch(d.cpu(), convolution, in[0]);
  if (form.transposed)
    std::swap(need.forward, need.input_gradient);
  if (need.forward > 0)
    forward_scratch = d.scratch({need.forward}, Pass::Forward);
  if (const size_t floats = std::max(need.input_gradient, need.filter_gradient); floats > 0)
    backward_scratch = d.scratch({floats}, Pass::Backward);
}

ops::ConvolutionEpilogue ConvolutionLayer::epilogue_of(const Step &s) const {
  if (!s.norm)
    return {s[bias], s.epilogue};
  const Tensor scale = s[folded].at(0, 0), shift = s[folded].at(0, 1);
  ops::fold_norm(*s.norm, s[bias], scale, shift);
  return {shift, s.epilogue, scale};
}

void ConvolutionLayer::forward(const Step &s) const {
  const ops::ConvolutionEpilogue epilogue = epilogue_of(s);
  if (form.transposed)
    ops::convolve_input_gradient(s.cpu, convolution, s[x], s[filter].swapped(0, 1), s[y],
                                 s[forward_scratch], epilogue);
  else
    ops::convolve(s.cpu, convolution, s[x], filter_of(s), s[y], s[forward_scratch], epilogue);
}

void ConvolutionLayer::backward(const Step &s) const {
  const Tensor &dy = s.grad(y), &scratch = s[backward_scratch];
  if (s.grad(bias))
    ops::sum(s.cpu, dy, s.grad(bias));
  if (form.transposed) {
    if (s.grad(x))
      ops::convolve(s.cpu, convolution, dy, s[filter].swapped(0, 1), s.grad(x), scratch);
    if (s.grad(filter))
      ops::convolve_filter_gradient(s.cpu, convolution, dy, s[x], s.grad(filter).swapped(0, 1),
                                    scratch);
  } else {
    if (s.grad(x))
      ops::convolve_input_gradient(s.cpu, convolution, dy, filter_of(s), s.grad(x), scratch);
    if (s.grad(filter))
      ops::convolve_filter_gradient(s.cpu, convolution, s[x], dy, s.grad(filter), scratch);
    if (adapter)
      adapter->backward(s, [&](const Tensor &gradient) {
        ops::convolve_filter_gradient(s.cpu, convolution, s[x], dy, gradient, scratch);
      });
  }
}

} // namespace nntrainer
