#include "loading.h"

#include "console.h"
#include "output_file.h"
#include "text.h"

#include <fmt/core.h>

#include <algorithm>

namespace command {
namespace {

bool has_trained_backbone(const std::string &path) {
  const auto description = nntr::Description::load(path);
  return std::ranges::any_of(description.layers(), [&](const std::string &layer) {
    return description.settings(layer).contains("backbone");
  });
}

} // namespace

nntr::Model load_model(const Common &request) {
  nntr::LoadOptions options = request.load;
  if (!options.on_warning)
    options.on_warning = warn;
  if (!request.trace.empty()) {
    check_writable(request.trace, "trace");
    options.profile = true;
  }
  return nntr::Model::load(request.model, options);
}

void warn_if_untrained(const nntr::Model &model, const Common &request) {
  if (has_extension(request.model, ".ini") && request.load.weights.empty() &&
      model.summary().parameters > 0 && !has_trained_backbone(request.model))
    warn(request.model + ": the weights are untrained; --weights FILE loads trained ones");
}

std::string describe_machine(const nntr::Model &model) {
  return fmt::format("{} kernels, {} thread{}", model.backend(), model.threads(),
                     model.threads() == 1 ? "" : "s");
}

} // namespace command
