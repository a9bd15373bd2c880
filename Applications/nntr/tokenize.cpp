#include "commands.h"
#include "console.h"
#include "nntr/tokenizer.h"

#include <fmt/format.h>

#include <fstream>
#include <system_error>

namespace command {
namespace {

/// A pipe will do.
std::string read_text(const std::string &path) {
  try {
    std::ifstream file{path, std::ios::binary};
    file.exceptions(std::ios::failbit);
    return {std::istreambuf_iterator{file}, {}};
  } catch (const std::ios::failure &) {
    throw std::system_error{errno, std::generic_category(), path + ": cannot read it"};
  }
}

} // namespace

int run(const Tokenize &request) {
  using enum nntr::Tokenizer::Specials;
  const auto tokenizer = nntr::Tokenizer::load(request.model);
  const auto ids = tokenizer.encode(request.file.empty() ? request.text : read_text(request.file),
                                    request.specials_as_text ? AsText : Parsed);
  if (request.json)
    print_line(fmt::format("[{}]", fmt::join(ids, ",")));
  else
    for (const int32_t id : ids)
      print_line(fmt::format("{}\t{:?}", id, tokenizer.bytes_of(id)));
  return 0;
}

} // namespace command
