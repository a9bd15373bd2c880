#include "nntrainer/layers/broadcast.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/activation.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

class Addition final : public PlainLayer {
public:
  static constexpr std::string_view type = "addition";
  static constexpr std::string_view summary = "The sum of any number of inputs of one shape.";

  void declare(Declaration &d) override {
    do
      terms.push_back(d.input(any_layout));
    while (terms.size() < d.input_count());

    const Shape shape = matching_shape(d, terms);
    y = d.shape(terms[0]) == shape ? d.output_like(terms[0], InPlace::Allowed)
                                   : d.output(shape, any_layout);
    d.offer_epilogue();
    for (Slot term : terms)
      if (d.shape(term) == shape)
        d.passes_gradient(y, term);
  }

  void forward(const Step &s) const override {
    if (terms.size() == 1)
      ops::activate(s.cpu, s.epilogue, s[terms[0]], s[y]);
    for (size_t i = 1; i < terms.size(); ++i)
      ops::activate_sum(s.cpu, i + 1 < terms.size() ? Activation::None : s.epilogue,
                        s[i == 1 ? terms[0] : y], s[terms[i]], s[y]);
  }

  void backward(const Step &s) const override {
    for (Slot term : terms)
      pass_gradient(s.cpu, s.grad(y), s.grad(term));
  }

private:
  std::vector<Slot> terms;
  Slot y;
};

template LayerType layer_type<Addition>();

} // namespace nntrainer
