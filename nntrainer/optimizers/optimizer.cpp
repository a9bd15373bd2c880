#include "nntrainer/optimizers/optimizer.h"

namespace nntrainer {

std::unique_ptr<Optimizer> create_sgd(SectionReader &reader);
std::unique_ptr<Optimizer> create_adam(SectionReader &reader);
std::unique_ptr<Optimizer> create_adamw(SectionReader &reader);

const OptimizerType &find_optimizer_type(std::string_view name) {
  static constexpr OptimizerType types[] = {
      {"sgd", 1e-4f, create_sgd},
      {"adam", 1e-3f, create_adam},
      {"adamw", 1e-3f, create_adamw},
  };
  std::vector<std::string_view> names;
  for (const OptimizerType &type : types)
    names.push_back(type.name);
  return types[parse_choice(name, names)];
}

} // namespace nntrainer
