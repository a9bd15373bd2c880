#include "api/src/extension.h"
#include "nntrainer/optimizers/optimizer.h"
#include "nntrainer/tensor/ops/elementwise.h"

namespace nntr {

namespace engine = nntrainer;

namespace {

class OwnOptimizer final : public engine::Optimizer {
public:
  explicit OwnOptimizer(std::unique_ptr<nntr::Optimizer> given)
      : optimizer{std::move(given)}, names{optimizer->state_names()},
        name_views{names.begin(), names.end()}, state(names.size()) {
    check_names(names);
  }

  std::span<const std::string_view> state_names() const override { return name_views; }

  void apply(engine::Cpu &cpu, const engine::Update &u) const override {
    if (u.gradient_scale != 1)
      engine::ops::scale(cpu, u.gradient, u.gradient_scale, u.gradient);
    if (u.l2 + u.decay != 0)
      engine::ops::scale(cpu, u.weight, u.l2 + u.decay, u.gradient, engine::ops::Write::Add);
    std::ranges::transform(u.state, state.begin(), &engine::Tensor::values);
    optimizer->apply({u.weight.values(), u.gradient.values(), state, u.step, u.learning_rate});
  }

private:
  std::unique_ptr<nntr::Optimizer> optimizer;
  std::vector<std::string> names;
  std::vector<std::string_view> name_views;
  mutable std::vector<std::span<float>> state;
};

} // namespace

void register_optimizer(std::string_view type, Factory<Optimizer> factory) {
  engine::add_optimizer_type({.name = type,
                              .default_learning_rate = 1e-3f,
                              .create = [name = std::string{type}, factory = std::move(factory)](
                                            engine::SectionReader &reader) {
                                return std::make_unique<OwnOptimizer>(make(factory, name, reader));
                              }});
}

} // namespace nntr
