#pragma once

#include "nntrainer/base/section.h"

#include <optional>

namespace nntrainer {

/// A model as plain text values: what an INI file says, before any of it is checked. Section names
/// are lower case.
struct Description {
  Section model{.name = "model"};
  std::optional<Section> optimizer;
  std::optional<Section> scheduler;
  /// `train_set`, `valid_set`, `test_set` and the legacy `dataset`, where present.
  std::vector<Section> data_sets;
  /// In the order of declaration, with INI backbones already spliced in.
  std::vector<Section> layers;
};

} // namespace nntrainer
