// For test/command/test_tokenize.py, which has too many texts to start the command for each.
//
//   tokenize_many parsed|as-text TOKENIZER
//     Reads texts from stdin, each ended by the byte 0xFF. For each it prints a line of ids, a bar,
//     and their decoded bytes in hex.
//   tokenize_many export TOKENIZER_JSON GGUF

#include "nntr/tokenizer.h"
#include "nntrainer/text/tokenizer_gguf.h"

#include <fmt/format.h>

#include <iostream>

int main(int argc, char **argv) try {
  const std::vector<std::string> arguments{argv + 1, argv + argc};
  if (arguments.at(0) == "export") {
    const auto tokenizer = nntrainer::Tokenizer::from_json(arguments.at(1));
    nntrainer::write_gguf(arguments.at(2), gguf_metadata(tokenizer, tokenizer.size() + 3), {});
    return 0;
  }
  using enum nntr::Tokenizer::Specials;
  const auto tokenizer = nntr::Tokenizer::load(arguments.at(1));
  for (std::string text; std::getline(std::cin, text, '\xFF');) {
    const auto ids = tokenizer.encode(text, arguments[0] == "parsed" ? Parsed : AsText);
    const std::string decoded = tokenizer.decode(ids);
    fmt::print("{}|{:02x}\n", fmt::join(ids, " "),
               fmt::join(std::vector<uint8_t>{decoded.begin(), decoded.end()}, ""));
  }
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
