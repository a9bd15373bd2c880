#include "commands.h"
#include "console.h"
#include "nntr/tokenizer.h"
#include "text.h"

#include <fmt/format.h>

namespace command {

int run(const Tokenize &request) {
  using enum nntr::Tokenizer::Specials;
  const auto tokenizer = nntr::Tokenizer::load(request.model);
  const auto ids = tokenizer.encode(request.file.empty() ? request.text : read_file(request.file),
                                    request.specials_as_text ? AsText : Parsed);
  if (request.json)
    print_line(fmt::format("[{}]", fmt::join(ids, ",")));
  else
    for (const int32_t id : ids)
      print_line(fmt::format("{}\t{:?}", id, tokenizer.bytes_of(id)));
  return 0;
}

} // namespace command
