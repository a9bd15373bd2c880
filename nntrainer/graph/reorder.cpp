#include "nntrainer/graph/reorder.h"

#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {
namespace {

class Reorder final : public Layer {
public:
  Reorder(Layout from, Layout to) : from{from}, to{to} {}

  void declare(Declaration &d) override {
    x = d.input(from);
    y = d.output(d.shape(x), to);
  }
  void forward(const Step &s) const override { ops::copy(s.cpu, s[x], s[y]); }
  void backward(const Step &s) const override { ops::copy(s.cpu, s.grad(y), s.grad(x)); }

private:
  Layout from, to;
  Slot x, y;
};

} // namespace

std::unique_ptr<Layer> make_reorder(Layout from, Layout to) {
  return std::make_unique<Reorder>(from, to);
}

} // namespace nntrainer
