#pragma once

#include "nntrainer/layers/layer.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

/// y = x. Unless a derived layer declares otherwise, y is a view, and the copies cost nothing.
class PassThrough : public Layer {
public:
  void declare(Declaration &d) override {
    x = d.input(any_layout);
    y = d.output_view(x, d.shape(x));
  }

  void forward(const Step &s) const final { ops::copy(s.cpu, s[x], s[y]); }

  void backward(const Step &s) const final { ops::copy(s.cpu, s.grad(y), s.grad(x)); }

protected:
  Slot x, y;
};

} // namespace nntrainer
