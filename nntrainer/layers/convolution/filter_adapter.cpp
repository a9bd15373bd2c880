#include "nntrainer/layers/convolution/filter_adapter.h"

#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/matmul.h"

namespace nntrainer {
namespace {

/// A row for each output channel.
Tensor as_matrix(const Tensor &filter) {
  return filter.reshaped({filter.size(0), filter.elements() / filter.size(0)});
}

} // namespace

FilterAdapter::FilterAdapter(Declaration &d, const LoraOptions &options,
                             const WeightOptions &weights, Slot filter, Slot x)
    : filter{filter}, room{d.scratch(d.shape(filter))} {
  const Shape shape = d.shape(filter);
  lora = {d, options, weights, shape.elements() / shape[0], shape[0]};
  d.keep_for_gradient_of(lora.a, x);
  d.keep_for_gradient_of(lora.b, x);
}

Tensor FilterAdapter::merged(const Step &s) const {
  ops::copy(s.cpu, s[filter], s[room]);
  ops::matmul(s.cpu, s[lora.b].transposed(), s[lora.a].transposed(), as_matrix(s[room]),
              {.alpha = lora.scale, .write = ops::Write::Add});
  return s[room];
}

void FilterAdapter::backward(const Step &s, FunctionRef<void(const Tensor &)> find) const {
  if (!s.grad(lora.a) && !s.grad(lora.b))
    return;
  find(s[room]);
  const Tensor gradient = as_matrix(s[room]).transposed();
  if (s.grad(lora.a))
    ops::matmul(s.cpu, gradient, s[lora.b].transposed(), s.grad(lora.a), {.alpha = lora.scale});
  if (s.grad(lora.b))
    ops::matmul(s.cpu, s[lora.a].transposed(), gradient, s.grad(lora.b), {.alpha = lora.scale});
}

} // namespace nntrainer
