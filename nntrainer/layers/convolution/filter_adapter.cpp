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

FilterAdapter::FilterAdapter(Declaration &d, const Options &options, const WeightOptions &weights,
                             Slot filter, Slot x)
    : filter{filter}, room{d.scratch(d.shape(filter))},
      scale{options.lora_alpha ? *options.lora_alpha / static_cast<float>(*options.lora_rank) : 1} {
  const auto matrix = [&](const char *name, const Shape &shape, Initializer initializer) {
    WeightSpec spec = weights.weight(name, shape);
    spec.initializer = initializer;
    spec.use = WeightUse::Exact;
    const Slot slot = d.weight(std::move(spec));
    d.keep_for_gradient_of(slot, x);
    return slot;
  };
  const size_t filters = d.shape(filter)[0], rank = *options.lora_rank;
  a = matrix("loraA", {d.shape(filter).elements() / filters, rank}, Initializer::Zeros);
  b = matrix("loraB", {rank, filters}, Initializer::LecunNormal);
}

Tensor FilterAdapter::merged(const Step &s) const {
  ops::copy(s.cpu, s[filter], s[room]);
  ops::matmul(s.cpu, s[b].transposed(), s[a].transposed(), as_matrix(s[room]),
              {.alpha = scale, .write = ops::Write::Add});
  return s[room];
}

void FilterAdapter::backward(const Step &s, FunctionRef<void(const Tensor &)> find) const {
  if (!s.grad(a) && !s.grad(b))
    return;
  find(s[room]);
  const Tensor gradient = as_matrix(s[room]).transposed();
  if (s.grad(a))
    ops::matmul(s.cpu, gradient, s[b].transposed(), s.grad(a), {.alpha = scale});
  if (s.grad(b))
    ops::matmul(s.cpu, s[a].transposed(), gradient, s.grad(b), {.alpha = scale});
}

} // namespace nntrainer
