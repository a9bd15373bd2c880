#include "loading.h"

#include "console.h"
#include "profile.h"
#include "text.h"

#include <fmt/core.h>

namespace command {

nntr::Model load_model(const Common &request) {
  nntr::LoadOptions options = request.load;
  options.on_warning = warn;
  options.profile = !request.trace.empty();
  if (options.profile)
    check_trace_path(request.trace);
  return nntr::Model::load(request.model, options);
}

void warn_if_untrained(const nntr::Model &model, const Common &request) {
  if (has_extension(request.model, ".ini") && request.load.weights.empty() &&
      model.summary().parameters > 0)
    warn(request.model + ": the weights are untrained; --weights FILE loads trained ones");
}

std::string describe_machine(const nntr::Model &model) {
  return fmt::format("{} kernels, {} thread{}", model.backend(), model.threads(),
                     model.threads() == 1 ? "" : "s");
}

} // namespace command
