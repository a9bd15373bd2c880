#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/normalization/norm_options.h"
#include "nntrainer/tensor/ops/normalize.h"

#include <algorithm>

namespace nntrainer {

/// A norm over some axes of each sample. They lie innermost, so the input is a matrix of rows.
class RowNormLayer : public Layer {
public:
  /// With `head_dim`, each run of that many values along w is a row.
  RowNormLayer(RowScale scale, const NormOptions &options, std::vector<size_t> axes,
               std::optional<size_t> head_dim = {})
      : scale{scale}, options{options}, axes{std::move(axes)}, head_dim{head_dim} {}

  void declare(Declaration &d) override {
    std::ranges::sort(axes);
    if (axes.empty() || std::ranges::adjacent_find(axes) != axes.end())
      fail("axis must list one or more of 1, 2 and 3, each at most once");
    x = d.input(Layout::innermost(axes));
    y = d.output_like(x, InPlace::Allowed);
    d.keep_for_backward(x);

    if (head_dim && d.shape(x)[3] % *head_dim != 0)
      fail("the width must be a multiple of head_dim = {}, but {}", *head_dim, d.describe(x));
    const Shape row = head_dim ? Shape{*head_dim} : norm_weight_shape(d.shape(x), axes);
    width = row.elements();
    if (scale == RowScale::Length)
      return;
    gamma = d.weight(options.gamma(row));
    if (scale == RowScale::Deviation)
      beta = d.weight(options.beta(row));
    sums = d.scratch(ops::row_norm_scratch(matrix_of(d.shape(x))), Pass::Backward);
  }

  void forward(const Step &s) const override {
    ops::normalize_rows(s.cpu, norm(s), as_rows(s[x]), as_rows(s[y]));
  }

  void backward(const Step &s) const override {
    ops::normalize_rows_backward(s.cpu, norm(s), as_rows(s[x]), as_rows(s.grad(y)),
                                 {as_rows(s.grad(x)), s.grad(gamma), s.grad(beta)}, s[sums]);
  }

private:
  RowNorm norm(const Step &s) const {
    return {scale, options.epsilon, s[gamma].data(), s[beta].data()};
  }

  Shape matrix_of(const Shape &shape) const { return {shape.elements() / width, width}; }

  Tensor as_rows(const Tensor &tensor) const {
    return tensor ? tensor.memory_as(matrix_of(tensor.shape())) : tensor;
  }

  RowScale scale;
  NormOptions options;
  std::vector<size_t> axes;
  std::optional<size_t> head_dim;
  size_t width = 0;
  Slot x, y, gamma, beta, sums;
};

class LayerNormalization final : public RowNormLayer {
public:
  static constexpr std::string_view type = "layer_normalization";
  static constexpr std::string_view summary =
      "y = γ·(x − μ)/√(σ² + ε) + β, with μ and the biased σ² taken over the listed axes. Weights: "
      "`gamma` and `beta`, with the input's sizes on those axes and 1 elsewhere.";

  struct Options : NormOptions {
    std::vector<size_t> axes;
  };
  static constexpr auto properties =
      std::tuple_cat(std::tuple{Property{"axis", &Options::axes, required(between(1, 3)),
                                         "The axes to normalise over"}},
                     norm_properties);

  explicit LayerNormalization(const Options &options)
      : RowNormLayer{RowScale::Deviation, options, options.axes} {}
};

class RmsNorm : public RowNormLayer {
public:
  static constexpr std::string_view type = "rms_norm";
  static constexpr std::string_view summary =
      "y = γ·x/√(mean(x²) + ε), along w. Weight: `gamma` [w], or [head_dim].";

  struct Options : NormOptions {
    std::optional<size_t> head_dim;
  };
  static constexpr auto properties = std::tuple_cat(
      std::tuple{Property{"head_dim", &Options::head_dim, at_least(1),
                          "Normalises each run of this many values, all with one γ"}},
      gamma_properties);

  explicit RmsNorm(const Options &options)
      : RowNormLayer{RowScale::RootMeanSquare, options, {3}, options.head_dim} {}
};

class RmsNormAlias final : public RmsNorm {
public:
  static constexpr std::string_view type = "rmsnorm";
  static constexpr std::string_view summary = "Another name for `rms_norm`.";

  using RmsNorm::RmsNorm;
};

class L2Normalization final : public RowNormLayer {
public:
  static constexpr std::string_view type = "l2_normalization";
  static constexpr std::string_view summary =
      "y = x/max(‖x‖₂, ε), with the length taken over the listed axes.";

  struct Options {
    std::vector<size_t> axes{3};
    float epsilon = 1e-12f;
  };
  static constexpr std::tuple properties{
      Property{"axis", &Options::axes, between(1, 3), "The axes to normalise over"},
      Property{"epsilon", &Options::epsilon, above(0), "ε"}};

  explicit L2Normalization(const Options &options)
      : RowNormLayer{RowScale::Length, {.epsilon = options.epsilon}, options.axes} {}
};

template LayerType layer_type<LayerNormalization>();
template LayerType layer_type<RmsNorm>();
template LayerType layer_type<RmsNormAlias>();
template LayerType layer_type<L2Normalization>();

} // namespace nntrainer
