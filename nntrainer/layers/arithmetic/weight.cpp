#include "nntrainer/layers/arithmetic/options.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/weight_options.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

class WeightLayer final : public Layer {
public:
  static constexpr std::string_view type = "weight";
  static constexpr std::string_view summary =
      "Outputs its one trained weight, of the shape 1:c:h:w for any batch; layers with several "
      "inputs broadcast it to every sample. It needs an `input_shape`, and ignores that input.";

  struct Options : WeightOptions {
    Shape dim;
    std::string weight_name;
    TensorDtype tensor_dtype = TensorDtype::FP32;
  };
  static constexpr auto properties = std::tuple_cat(
      std::tuple{Property{"dim", &Options::dim, required(), "The shape of the weight"},
                 Property{"weight_name", &Options::weight_name, required(), "Its name in files"},
                 Property{"tensor_dtype", &Options::tensor_dtype, "Its type"}},
      weight_properties);

  explicit WeightLayer(Options options) : options{std::move(options)} {}

  void declare(Declaration &d) override {
    if (options.dim[0] != 1)
      fail("dim is {}, but a weight is the same for all samples: write {}", options.dim.text(),
           options.dim.sample_text());
    if (options.weight_name.empty())
      fail("weight_name must not be empty");
    d.no_gradient(d.input());
    weight = d.weight(options.weight(options.weight_name, options.dim));
    y = d.output(options.dim);
  }

  void forward(const Step &s) const override { ops::copy(s.cpu, s[weight], s[y]); }

  void backward(const Step &s) const override { ops::copy(s.cpu, s.grad(y), s.grad(weight)); }

private:
  Options options;
  Slot weight, y;
};

template LayerType layer_type<WeightLayer>();

} // namespace nntrainer
