#include "nntrainer/text/tokenizer/vocabulary.h"

#include <charconv>

namespace nntrainer::tokenizer {
namespace {

constexpr std::hash<std::string_view> hash_of;

} // namespace

std::string byte_token_spelling(uint8_t byte) { return fmt::format("<0x{:02X}>", byte); }

std::optional<uint8_t> byte_of_token(std::string_view spelling) {
  if (spelling.size() != 6 || !spelling.starts_with("<0x"))
    return std::nullopt;
  uint8_t byte = 0;
  std::from_chars(&spelling[3], &spelling[5], byte, 16);
  return byte_token_spelling(byte) == spelling ? std::optional{byte} : std::nullopt;
}

Vocabulary::Vocabulary(StringTable tokens)
    : spellings{std::move(tokens)}, kinds(spellings.size(), TokenKind::Normal),
      index{spellings.size()} {
  if (size() == 0 || size() > most_tokens)
    fail("the vocabulary has {} tokens; it needs 1 to {}", size(), most_tokens);
  spellings.shrink_to_fit();
  for (size_t id = 0; id < size(); ++id) {
    const std::string_view text = spellings[id];
    if (text.empty())
      kinds[id] = TokenKind::Unused;
    else
      index.insert(
          hash_of(text), [&](uint32_t other) { return spellings[other] == text; }, id);
  }
}

TokenId Vocabulary::append(std::string_view spelling) {
  spellings.push_back(spelling);
  kinds.push_back(TokenKind::UserDefined);
  return size() - 1;
}

std::optional<TokenId> Vocabulary::find(std::string_view spelling) const {
  return index.find(hash_of(spelling), [&](uint32_t id) { return spellings[id] == spelling; });
}

} // namespace nntrainer::tokenizer
