#include "commands.h"
#include "console.h"
#include "nntr/tokenizer.h"
#include "nntrainer/base/file.h"
#include "text_file.h"

#include <fmt/format.h>

namespace command {

int run(const Tokenize &request) {
  using enum nntr::Tokenizer::Specials;
  const auto tokenizer = nntr::Tokenizer::load(request.model);
  const std::string text = request.file.empty() ? request.text : read_file(request.file);
  if (!request.file.empty() && nntrainer::as_plain_text(text) != text)
    warn(request.file + ": its byte order mark or carriage returns become tokens here, though the "
                        "other commands leave them out");
  const auto ids = tokenizer.encode(text, request.specials_as_text ? AsText : Parsed);
  if (request.json)
    print_line(fmt::format("[{}]", fmt::join(ids, ",")));
  else
    for (const int32_t id : ids)
      print_line(fmt::format("{}\t{:?}", id, tokenizer.bytes_of(id)));
  return 0;
}

} // namespace command
