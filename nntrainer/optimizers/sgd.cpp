#include "nntrainer/optimizers/optimizer.h"
#include "nntrainer/tensor/ops/optimizer.h"

namespace nntrainer {
namespace {

/// a = momentum * a + g; w -= rate * a.
class Sgd final : public Optimizer {
public:
  struct Options {
    float momentum = 0;
  };
  static constexpr std::tuple properties{Property{"momentum", &Options::momentum, from_up_to(0, 1),
                                                  "Share of the last update that carries over"}};

  explicit Sgd(Options options) : momentum{options.momentum} {}

  std::span<const std::string_view> state_names() const override {
    static constexpr auto names = choices("velocity");
    return std::span{names}.first(momentum > 0 ? 1 : 0);
  }

  void apply(Cpu &cpu, const Update &u) const override {
    ops::sgd_step(cpu,
                  {.gradient_scale = u.gradient_scale,
                   .coupled_decay = u.l2 + u.decay,
                   .momentum = momentum,
                   .rate = u.learning_rate},
                  u.weight, u.gradient, u.state.empty() ? Tensor{} : u.state[0]);
  }

private:
  float momentum;
};

} // namespace

std::unique_ptr<Optimizer> create_sgd(SectionReader &reader) {
  return std::make_unique<Sgd>(reader.read<Sgd::Options>(Sgd::properties));
}

} // namespace nntrainer
