#include "loading.h"

#include "console.h"
#include "json.h"
#include "nntrainer/base/file.h"
#include "nntrainer/base/text.h"
#include "text.h"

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
    nntrainer::check_room_for(request.trace, json::chrome_trace({}).size());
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
  return model.backend() + " kernels, " + nntrainer::count_of(model.threads(), "thread");
}

} // namespace command
