#include "nntrainer/layers/dense/weight_product.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/weight_options.h"

namespace nntrainer {

class Unembedding final : public Layer {
public:
  static constexpr std::string_view type = "unembedding";
  static constexpr std::string_view summary =
      "Scores each token: y = x·Eᵀ along the last axis, with the weight `Embedding` "
      "[vocabulary, width]. `shared_from` ties it to an `embedding`.";

  struct Options : WeightOptions {
    size_t vocabulary = 0;
  };
  static constexpr auto properties =
      std::tuple_cat(std::tuple{Property{"vocabulary", &Options::vocabulary, required(at_least(1)),
                                         "Width of the output"}},
                     weight_properties);

  explicit Unembedding(const Options &options) : options{options} {}

  void declare(Declaration &d) override {
    x = d.input();
    const Shape in = d.shape(x);
    y = d.output(in.with(3, options.vocabulary));
    WeightSpec spec = options.weight("Embedding", {options.vocabulary, in[3]});
    spec.use = WeightUse::Table;
    table = {d, std::move(spec)};
    scratch = WeightProduct::declare_scratch(d, {&table, 1}, in.elements() / in[3]);
    d.keep_for_gradient_of(table.slot(), x);
  }

  void forward(const Step &s) const override {
    table.forward(s, s[x].rows(), s[y].rows(), scratch);
  }

  void backward(const Step &s) const override {
    if (s.grad(x))
      table.backward(s, s.grad(y).rows(), s.grad(x).rows(), scratch);
    table.weight_backward(s, s[x].rows(), s.grad(y).rows());
  }

private:
  Options options;
  WeightProduct table;
  Slot x, y, scratch;
};

template LayerType layer_type<Unembedding>();

} // namespace nntrainer
