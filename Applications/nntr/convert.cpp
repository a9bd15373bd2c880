#include "loading.h"
#include "text.h"

namespace command {

int run(const Convert &request) {
  nntr::Model model = load_model(request);
  model.save(request.out, request.options);
  if (!has_extension(request.out, ".ini"))
    warn_if_untrained(model, request);
  return 0;
}

} // namespace command
