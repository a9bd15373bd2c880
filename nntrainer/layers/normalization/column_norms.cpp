#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/normalization/norm_options.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/normalize.h"
#include "nntrainer/tensor/ops/pooling.h"

namespace nntrainer {

/// A norm with a gamma and a beta for each position of one axis. That axis lies innermost, so the
/// input is a matrix of columns, whichever axis it is.
class ColumnNormLayer : public Layer {
public:
  /// Backward finds a ReLU's mask from x, which it reads anyway.
  bool absorb(Declaration &d, const LayerSpec &follower) override {
    if (follower.activation == Activation::Relu)
      return relu = true;
    if (!follower.max_pooling || windows || scope.axis != 1 || scope.per_sample)
      return false;
    windows = follower.max_pooling;
    d.resize_output(y, follower[follower.outputs[0]].shape);
    positions = d.saved_like(y, ops::max_pool_position_type(*windows));
    winners = d.scratch_like(y, Pass::Forward);
    d.keep_for_backward(winners);
    return true;
  }

  void backward(const Step &s) const override {
    const ops::NormPooling pooled = pooling(s);
    ops::normalize_columns_backward(s.cpu, measured_norm(s), as_sets(s[x]), as_sets(s.grad(y)),
                                    {as_sets(s.grad(x)), s.grad(gamma), s.grad(beta)},
                                    s[backward_sums], relu, windows ? &pooled : nullptr);
  }

protected:
  struct Scope {
    size_t axis;
    bool per_sample;
    size_t group;
  };

  /// What the layer is in inference with these statistics, unless it does more than that.
  std::optional<StoredNorm> as_stored_norm(Slot stored_mean, Slot stored_variance) const {
    if (windows || scope.axis != 1)
      return {};
    return {{stored_mean, stored_variance, gamma, beta, epsilon,
             relu ? Activation::Relu : Activation::None}};
  }

  void declare_norm(Declaration &d, const NormOptions &options, const Scope &chosen) {
    scope = chosen;
    epsilon = options.epsilon;
    x = d.input(Layout::innermost({scope.axis}));
    y = d.output_like(x, InPlace::Allowed);
    d.offer_epilogue();
    gamma = d.weight(options.gamma(weight_shape(d, scope.axis)));
    beta = d.weight(options.beta(weight_shape(d, scope.axis)));

    const Shape sets = sets_of(d.shape(x));
    mean = d.scratch({sets[0], sets[2]}, Pass::Forward);
    variance = d.scratch({sets[0], sets[2]}, Pass::Forward);
    forward_sums = d.scratch(ops::column_norm_scratch(sets), Pass::Forward);
  }

  /// For the gradient of a norm whose statistics are those of its input.
  void declare_backward(Declaration &d) {
    backward_sums = d.scratch(ops::column_norm_scratch(sets_of(d.shape(x))), Pass::Backward);
    d.keep_for_backward(x);
    d.keep_exact(mean);
    d.keep_exact(variance);
    if (!scope.per_sample)
      d.needs_whole_batch();
  }

  static Shape weight_shape(const Declaration &d, size_t axis) {
    return norm_weight_shape(d.input_shape(0), std::array{axis});
  }

  ops::ColumnNorm measured_norm(const Step &s) const {
    return {scope.group, epsilon, s[mean], s[variance], s[gamma], s[beta]};
  }

  void measure(const Step &s) const {
    const ops::NormPooling pooled = pooling(s);
    ops::measure_columns(s.cpu, measured_norm(s), as_sets(s[x]), s[forward_sums],
                         windows ? &pooled : nullptr);
  }

  /// In place of `measure`, where the statistics are known.
  void only_pool(const Step &s) const {
    if (windows)
      ops::pool_columns(s.cpu, measured_norm(s), as_sets(s[x]), pooling(s));
  }

  void normalize(const Step &s, const ops::ColumnNorm &norm) const {
    ops::normalize_columns(s.cpu, norm, as_sets(s[windows ? winners : x]),
                           relu ? Activation::Relu : s.epilogue, as_sets(s[y]), s[forward_sums]);
  }

  /// The backward pass where the statistics are constants. `room` is [2, columns].
  void scale_gradient(const Step &s, const ops::ColumnNorm &norm, const Tensor &room) const {
    ops::fold_norm(norm, {}, room.at(0, 0), room.at(0, 1));
    ops::multiply(s.cpu, as_sets(s.grad(y)), room.at(0, 0), as_sets(s.grad(x)));
  }

private:
  ops::NormPooling pooling(const Step &s) const {
    return {windows.value_or(PoolingGeometry{}), as_sets(s[winners]), s[positions]};
  }

  Shape sets_of(const Shape &shape) const {
    const size_t sets = scope.per_sample ? shape[0] : 1, columns = shape[scope.axis];
    return {sets, shape.elements() / (sets * columns), columns};
  }

  Tensor as_sets(const Tensor &tensor) const {
    return tensor ? tensor.memory_as(sets_of(tensor.shape())) : tensor;
  }

  Scope scope{};
  float epsilon = 0;
  bool relu = false;
  std::optional<PoolingGeometry> windows;
  Slot x, y, gamma, beta, mean, variance, forward_sums, backward_sums, winners, positions;
};

class BatchNormalization final : public ColumnNormLayer {
public:
  static constexpr std::string_view type = "batch_normalization";
  static constexpr std::string_view summary =
      "y = γ·(x − μ)/√(σ² + ε) + β for each position of `axis`. In training, μ and the biased σ² "
      "are taken over all other axes of the batch, and update the moving averages, even with "
      "`trainable = false`; inference uses those averages. Weights, each of the axis' length: "
      "`moving_mean`, `moving_variance`, `gamma`, `beta`.";

  struct Options : NormOptions {
    std::optional<size_t> axis;
    float momentum = 0.99f;
    bool frozen = false;
    Initializer moving_mean_initializer = Initializer::Zeros;
    Initializer moving_variance_initializer = Initializer::Ones;
  };
  static constexpr auto properties = std::tuple_cat(
      std::tuple{
          Property{"axis", &Options::axis, between(1, 3), "By default 1 if c > 1, and otherwise 3"},
          Property{"momentum", &Options::momentum, strictly_between(0, 1),
                   "moving = momentum·moving + (1 − momentum)·batch"},
          Property{"frozen", &Options::frozen,
                   "Training uses the moving averages too, and keeps them"},
          Property{"moving_mean_initializer", &Options::moving_mean_initializer,
                   "How the moving mean starts"},
          Property{"moving_variance_initializer", &Options::moving_variance_initializer,
                   "How the moving variance starts"}},
      norm_properties);

  explicit BatchNormalization(const Options &options) : options{options} {}

  void declare(Declaration &d) override {
    d.expect_inputs(1);
    const size_t axis = options.axis.value_or(d.input_shape(0)[1] > 1 ? 1 : 3);
    const auto state = [&](const char *name, Initializer initializer) {
      return d.weight({name, weight_shape(d, axis), initializer, WeightRole::State});
    };
    moving_mean = state("moving_mean", options.moving_mean_initializer);
    moving_variance = state("moving_variance", options.moving_variance_initializer);
    declare_norm(d, options, {.axis = axis, .per_sample = false, .group = 1});
    if (options.frozen)
      factors = d.scratch({2, d.input_shape(0)[axis]}, Pass::Backward);
    else
      declare_backward(d);
    d.is_stored_norm(as_stored_norm(moving_mean, moving_variance));
  }

  bool absorb(Declaration &d, const LayerSpec &follower) override {
    if (options.frozen || !ColumnNormLayer::absorb(d, follower))
      return false;
    d.is_stored_norm(as_stored_norm(moving_mean, moving_variance));
    return true;
  }

  void forward(const Step &s) const override {
    ops::ColumnNorm norm = measured_norm(s);
    if (s.training) {
      measure(s);
      follow(s.cpu, norm.mean, s[moving_mean]);
      follow(s.cpu, norm.variance, s[moving_variance]);
    } else {
      only_pool(s);
      norm = stored_norm(s);
    }
    normalize(s, norm);
  }

  void backward(const Step &s) const override {
    if (options.frozen)
      scale_gradient(s, stored_norm(s), s[factors]);
    else
      ColumnNormLayer::backward(s);
  }

private:
  ops::ColumnNorm stored_norm(const Step &s) const {
    ops::ColumnNorm norm = measured_norm(s);
    norm.mean = s[moving_mean];
    norm.variance = s[moving_variance];
    return norm;
  }

  void follow(Cpu &cpu, const Tensor &batch, const Tensor &moving) const {
    ops::scale(cpu, moving, options.momentum, moving);
    ops::scale(cpu, batch.reshaped(moving.shape()), 1 - options.momentum, moving, ops::Write::Add);
  }

  Options options;
  Slot moving_mean, moving_variance, factors;
};

class GroupNormalization final : public ColumnNormLayer {
public:
  static constexpr std::string_view type = "group_normalization";
  static constexpr std::string_view summary =
      "y = γ·(x − μ)/√(σ² + ε) + β, with μ and the biased σ² taken in each sample over h, w and a "
      "group of neighbouring channels. Weights: `gamma` and `beta`, each 1:c:1:1.";

  struct Options : NormOptions {
    size_t groups = 0;
  };
  static constexpr auto properties = std::tuple_cat(
      std::tuple{Property{"groups", &Options::groups, required(at_least(1)),
                          "Divides c; with c groups this is instance normalization"}},
      norm_properties);

  explicit GroupNormalization(const Options &options) : options{options} {}

  void declare(Declaration &d) override {
    d.expect_inputs(1);
    const Shape in = d.input_shape(0);
    if (in[1] % options.groups != 0)
      fail("groups = {} must divide the {} of its input {}", options.groups,
           count_of(in[1], "channel"), in.sample_text());
    declare_norm(d, options, {.axis = 1, .per_sample = true, .group = in[1] / options.groups});
    declare_backward(d);
  }

  void forward(const Step &s) const override {
    measure(s);
    normalize(s, measured_norm(s));
  }

private:
  Options options;
};

template LayerType layer_type<BatchNormalization>();
template LayerType layer_type<GroupNormalization>();

} // namespace nntrainer
