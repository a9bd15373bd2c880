#include "nntrainer/optimizers/optimizer.h"
#include "nntrainer/tensor/ops/optimizer.h"

#include <cmath>

namespace nntrainer {
namespace {

struct AdamOptions {
  float beta1 = 0.9f;
  float beta2 = 0.999f;
  std::optional<float> epsilon;
  bool torch_ref = false;
  /// Set for AdamW alone.
  std::optional<float> weight_decay;
};

constexpr std::tuple adam_properties{
    Property{"beta1", &AdamOptions::beta1, from_up_to(0, 1), "Memory of the gradient's mean"},
    Property{"beta2", &AdamOptions::beta2, from_up_to(0, 1), "Memory of its mean square"},
    Property{"epsilon", &AdamOptions::epsilon, above(0), "Added to the root of the mean square"},
    Property{"torch_ref", &AdamOptions::torch_ref, "Adds epsilon after the bias correction"}};

constexpr auto adamw_properties = std::tuple_cat(
    adam_properties, std::tuple{Property{"weight_decay", &AdamOptions::weight_decay, at_least(0),
                                         "Shrinks every weight by this times the rate"}});

class Adam final : public Optimizer {
public:
  explicit Adam(const AdamOptions &options) : options{options} {}

  std::span<const std::string_view> state_names() const override {
    static constexpr auto names = choices("m", "v");
    return names;
  }

  void apply(Cpu &cpu, const Update &u) const override {
    const auto t = static_cast<double>(u.step + 1);
    const double mean_bias = 1 - std::pow(options.beta1, t);
    const double root_bias = std::sqrt(1 - std::pow(options.beta2, t));
    ops::adam_step(
        cpu,
        {.gradient_scale = u.gradient_scale,
         // AdamW's own decay takes the place of the layers'.
         .coupled_decay = u.l2 + (options.weight_decay ? 0 : u.decay),
         .beta1 = options.beta1,
         .beta2 = options.beta2,
         .shrink = 1 - u.learning_rate * options.weight_decay.value_or(0),
         .rate = static_cast<float>(u.learning_rate * root_bias / mean_bias),
         .epsilon = static_cast<float>(*options.epsilon * (options.torch_ref ? root_bias : 1))},
        u.weight, u.gradient, u.state[0], u.state[1]);
  }

private:
  AdamOptions options;
};

} // namespace

std::unique_ptr<Optimizer> create_adam(SectionReader &reader) {
  auto options = reader.read<AdamOptions>(adam_properties);
  options.epsilon = options.epsilon.value_or(1e-7f);
  return std::make_unique<Adam>(options);
}

std::unique_ptr<Optimizer> create_adamw(SectionReader &reader) {
  auto options = reader.read<AdamOptions>(adamw_properties);
  options.epsilon = options.epsilon.value_or(1e-8f);
  options.weight_decay = options.weight_decay.value_or(0);
  options.torch_ref = false; // accepted without effect, as in nntrainer
  return std::make_unique<Adam>(options);
}

} // namespace nntrainer
