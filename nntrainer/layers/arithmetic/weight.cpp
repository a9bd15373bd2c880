#include "nntrainer/layers/arithmetic/options.h"
#include "nntrainer/layers/broadcast.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/weight_options.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

/// Outputs a tensor that the model holds.
class HeldValues : public Layer {
public:
  struct Extent {
    Shape dim;
    bool per_sample = false;
  };
  static constexpr std::tuple extent_properties{
      Property{"dim", &Extent::dim, required(), "The shape of the weight"},
      Property{"per_sample", &Extent::per_sample,
               "Repeats it for each sample of the input, for a layer that does not broadcast"}};

  void forward(const Step &s) const final { ops::copy(s.cpu, s[weight], s[y]); }

  void backward(const Step &s) const final { pass_gradient(s.cpu, s.grad(y), s.grad(weight)); }

protected:
  void declare_values(Declaration &d, const Extent &extent, WeightSpec spec) {
    if (extent.dim[0] != 1)
      fail("dim is {}, but a weight is the same for all samples: write {}", extent.dim.text(),
           extent.dim.sample_text());
    const Slot ignored = d.input(any_layout);
    d.no_gradient(ignored);
    weight = d.weight(std::move(spec));
    y = d.output(extent.dim.with(0, extent.per_sample ? d.shape(ignored)[0] : 1));
  }

private:
  Slot weight, y;
};

class WeightLayer final : public HeldValues {
public:
  static constexpr std::string_view type = "weight";
  static constexpr std::string_view summary =
      "Outputs its one trained weight, of the shape 1:c:h:w for any batch; layers with several "
      "inputs broadcast it to every sample. It needs an `input_shape`, and ignores that input.";

  struct Options : WeightOptions, Extent {
    std::string weight_name;
    TensorDtype tensor_dtype = TensorDtype::FP32;
  };
  static constexpr auto properties = std::tuple_cat(
      extent_properties,
      std::tuple{Property{"weight_name", &Options::weight_name, required(), "Its name in files"},
                 Property{"tensor_dtype", &Options::tensor_dtype, "Its type"}},
      weight_properties);

  explicit WeightLayer(Options options) : options{std::move(options)} {}

  void declare(Declaration &d) override {
    if (options.weight_name.empty())
      fail("weight_name must not be empty");
    declare_values(d, options, options.weight(options.weight_name, options.dim));
  }

private:
  Options options;
};

class ConstantLayer final : public HeldValues {
public:
  static constexpr std::string_view type = "constant";
  static constexpr std::string_view summary =
      "As `weight`, but its weight `values` never trains, and stays in FP32: a mask or a table of "
      "indices. It is zero until it is loaded.";

  using Options = Extent;
  static constexpr auto properties = extent_properties;

  explicit ConstantLayer(const Options &options) : extent{options} {}

  void declare(Declaration &d) override {
    declare_values(d, extent, {.name = "values", .shape = extent.dim, .role = WeightRole::State});
  }

private:
  Extent extent;
};

template LayerType layer_type<WeightLayer>();
template LayerType layer_type<ConstantLayer>();

} // namespace nntrainer
