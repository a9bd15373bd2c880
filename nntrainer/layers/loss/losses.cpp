#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/activation.h"
#include "nntrainer/tensor/ops/loss.h"

namespace nntrainer {

/// Outputs the prediction, and compares it with a label of the same shape where there is one.
class LossLayer : public PlainLayer {
public:
  explicit LossLayer(const Loss &loss) : loss{loss} {}

  void declare(Declaration &d) override {
    x = d.input();
    y = d.output_like(x);
    label = d.label(d.shape(x), label_kind());
    d.is_loss();
    d.keep_for_backward(y);
  }

  void forward(const Step &s) const override {
    if (s[label])
      s.add_loss(ops::loss(s.cpu, loss, s[x], s[label], s[y]) / terms(s[y]));
    else
      ops::activate(s.cpu, prediction(), s[x], s[y]);
  }

  void backward(const Step &s) const override {
    ops::loss_backward(s.cpu, loss, s[y], s[label], static_cast<float>(1 / terms(s[y])), s.grad(x));
  }

private:
  LabelKind label_kind() const {
    if (loss.kind == LossKind::SoftmaxCross || loss.kind == LossKind::Divergence)
      return LabelKind::Classes;
    return loss.kind == LossKind::SigmoidCross ? LabelKind::Binary : LabelKind::Values;
  }

  Activation prediction() const {
    if (loss.kind == LossKind::SoftmaxCross)
      return Activation::Softmax;
    return loss.kind == LossKind::SigmoidCross ? Activation::Sigmoid : Activation::None;
  }

  /// A loss between distributions is a mean over samples, and any other over elements.
  double terms(const Tensor &batch) const {
    return static_cast<double>(label_kind() == LabelKind::Classes ? batch.size(0)
                                                                  : batch.elements());
  }

  Loss loss;
  Slot x, y, label;
};

class MeanSquaredError final : public LossLayer {
public:
  static constexpr std::string_view type = "mse";
  static constexpr std::string_view summary =
      "The mean of (x − t)² over all elements, for the label t. The output is x.";

  MeanSquaredError() : LossLayer{{LossKind::Squared}} {}
};

class MeanAbsoluteError final : public LossLayer {
public:
  static constexpr std::string_view type = "mae";
  static constexpr std::string_view summary =
      "The mean of |x − t| over all elements, for the label t. The output is x.";

  MeanAbsoluteError() : LossLayer{{LossKind::Absolute}} {}
};

class Huber final : public LossLayer {
public:
  static constexpr std::string_view type = "huber";
  static constexpr std::string_view summary =
      "With e = |x − t| for the label t, the mean over all elements of e²/2 where e ≤ δ, and of "
      "δ·(e − δ/2) elsewhere. The output is x.";

  struct Options {
    float delta = 1;
  };
  static constexpr std::tuple properties{Property{"delta", &Options::delta, above(0), "δ"}};

  explicit Huber(const Options &options)
      : LossLayer{{.kind = LossKind::Huber, .delta = options.delta}} {}
};

class KlDivergence final : public LossLayer {
public:
  static constexpr std::string_view type = "kld";
  static constexpr std::string_view summary =
      "Σ t·ln(t/x) over each sample, averaged over the batch, for probabilities x and the label t. "
      "An x below 1e-20 counts as 1e-20. The output is x.";

  KlDivergence() : LossLayer{{LossKind::Divergence}} {}
};

template <LossKind kind> class CrossEntropy : public LossLayer {
public:
  struct Options {
    float smoothing = 0;
  };
  static constexpr std::tuple properties{
      Property{"label_smoothing", &Options::smoothing, between(0, 1),
               kind == LossKind::SoftmaxCross ? "With s, the label becomes (1 − s)·t + s/w"
                                              : "With s, the label becomes (1 − s)·t + s/2"}};

  explicit CrossEntropy(const Options &options)
      : LossLayer{{.kind = kind, .smoothing = options.smoothing}} {}
};

class CrossSoftmax final : public CrossEntropy<LossKind::SoftmaxCross> {
public:
  static constexpr std::string_view type = "cross_softmax";
  static constexpr std::string_view summary =
      "The output is p = softmax(x) along w. The loss is −Σ t·ln p over each sample, averaged over "
      "the batch. The gradient is (p − t)/b, so each row of the label t should sum to 1. A row of "
      "only minus infinity has no loss and no gradient.";

  using CrossEntropy::CrossEntropy;
};

class CrossSigmoid final : public CrossEntropy<LossKind::SigmoidCross> {
public:
  static constexpr std::string_view type = "cross_sigmoid";
  static constexpr std::string_view summary =
      "The output is p = σ(x). The loss is the mean of −t·ln p − (1 − t)·ln(1 − p) over all "
      "elements, for the label t.";

  using CrossEntropy::CrossEntropy;
};

template LayerType layer_type<MeanSquaredError>();
template LayerType layer_type<MeanAbsoluteError>();
template LayerType layer_type<Huber>();
template LayerType layer_type<KlDivergence>();
template LayerType layer_type<CrossSoftmax>();
template LayerType layer_type<CrossSigmoid>();

} // namespace nntrainer
