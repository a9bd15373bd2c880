#include "nntrainer/layers/activation/dropout.h"

#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntrainer {

class Dropout final : public Layer {
public:
  static constexpr std::string_view type = "dropout";
  static constexpr std::string_view summary =
      "In training, zeroes each element with probability `dropout_rate`, and divides the others by "
      "1 − `dropout_rate`. At inference y = x.";

  struct Options {
    float rate = 0;
  };
  static constexpr std::tuple properties{Property{"dropout_rate", &Options::rate, between(0, 1),
                                                  "The share to drop; 0.001 or less is off"}};

  explicit Dropout(const Options &options) : rate{effective_dropout_rate(options.rate)} {}

  void declare(Declaration &d) override {
    x = d.input(any_layout);
    y = rate > 0 ? d.output_like(x, InPlace::Allowed) : d.output_view(x, d.shape(x));
    if (rate > 0)
      d.needs_whole_batch();
  }

  void forward(const Step &s) const override { apply_mask(s, s[x], s[y]); }

  void backward(const Step &s) const override { apply_mask(s, s.grad(y), s.grad(x)); }

private:
  /// Both passes draw the same seed, so no mask is stored.
  void apply_mask(const Step &s, const Tensor &from, const Tensor &to) const {
    if (s.training && rate > 0)
      ops::dropout(s.cpu, from, rate, s.random().bits(), to);
    else
      ops::copy(s.cpu, from, to);
  }

  float rate;
  Slot x, y;
};

template LayerType layer_type<Dropout>();

} // namespace nntrainer
