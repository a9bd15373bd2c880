#include "nntrainer/optimizers/optimizer.h"

#include "nntrainer/base/added_types.h"

namespace nntrainer {

std::unique_ptr<Optimizer> create_sgd(SectionReader &reader);
std::unique_ptr<Optimizer> create_adam(SectionReader &reader);
std::unique_ptr<Optimizer> create_adamw(SectionReader &reader);

namespace {

std::span<const OptimizerType> built_in_types() {
  static const OptimizerType types[] = {
      {"sgd", 1e-4f, create_sgd},
      {"adam", 1e-3f, create_adam},
      {"adamw", 1e-3f, create_adamw},
  };
  return types;
}

std::vector<std::string_view> built_in_names() {
  std::vector<std::string_view> names;
  for (const OptimizerType &type : built_in_types())
    names.push_back(type.name);
  return names;
}

AddedTypes<OptimizerType> &added_types() {
  static AddedTypes<OptimizerType> types;
  return types;
}

} // namespace

const OptimizerType &find_optimizer_type(std::string_view name) {
  const std::vector<std::string_view> names = added_types().after(built_in_names());
  const size_t index = parse_choice(name, names);
  return index < built_in_types().size() ? built_in_types()[index]
                                         : *added_types().find(names[index]);
}

void add_optimizer_type(OptimizerType type) {
  added_types().add(std::move(type), built_in_names());
}

} // namespace nntrainer
