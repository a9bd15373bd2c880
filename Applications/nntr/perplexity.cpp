#include "console.h"
#include "json.h"
#include "loading.h"
#include "nntrainer/base/file.h"
#include "profile.h"
#include "text.h"
#include "text_file.h"

#include <fmt/core.h>

namespace command {

int run(const Perplexity &request) {
  std::string text = nntrainer::as_plain_text(read_file(request.file));
  if (text.ends_with('\n')) // it ends the file's last line, and is no part of the text
    text.pop_back();
  nntr::Model model = load_model(request);
  warn_if_untrained(model, request);

  nntr::PerplexityOptions options;
  if (request.load.context > 0)
    options.window = request.load.context;
  if (terminal_width() > 0)
    options.on_window = [](size_t done, size_t windows) {
      show_status(fmt::format("window {} of {}", done, windows));
    };
  const nntr::Perplexity result = model.perplexity(text, options);
  print_line(request.json ? json::perplexity(result)
                          : fmt::format("perplexity {:.4f} over {} tokens", result.perplexity,
                                        with_commas(result.tokens)));
  report_profile(model, request);
  return 0;
}

} // namespace command
