#include "nntrainer/graph/reorder.h"

#include "nntrainer/layers/pass_through.h"

namespace nntrainer {
namespace {

class Reorder final : public PassThrough {
public:
  Reorder(Layout from, Layout to) : from{from}, to{to} {}

  void declare(Declaration &d) override {
    x = d.input(from);
    y = d.output(d.shape(x), to);
  }

private:
  Layout from, to;
};

} // namespace

std::unique_ptr<Layer> make_reorder(Layout from, Layout to) {
  return std::make_unique<Reorder>(from, to);
}

} // namespace nntrainer
