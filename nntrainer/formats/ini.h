#pragma once

#include "nntrainer/base/error.h"
#include "nntrainer/graph/description.h"

namespace nntrainer {

/// The limits of a model. Its backbones count in, each as often as it is used.
constexpr size_t most_ini_bytes = size_t{4} << 20;
constexpr size_t most_ini_layers = 20'000;
constexpr size_t most_backbone_depth = 16;

/// Reads a model file and splices in its INI backbones. `save_path` and the paths of `[DataSet]`
/// and of other backbones come back resolved against the file's real folder. Values stay text, to
/// be checked later.
Description read_ini(const std::string &path, const Warn &warn);

/// Reads text that has no folder, and so can have no INI backbones. `name` is only for messages.
Description parse_ini(std::string_view text, const std::string &name, const Warn &warn);

/// Text from which `parse_ini` gets the same sections and values back.
std::string print_ini(const Description &description);

/// Carries out `section.key=value`. It adds `[Optimizer]` or `[LearningRateScheduler]` if needed.
void apply_override(Description &description, std::string_view assignment);

} // namespace nntrainer
