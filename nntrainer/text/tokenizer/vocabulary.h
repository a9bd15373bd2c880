#pragma once

#include "nntrainer/text/token.h"
#include "nntrainer/text/tokenizer/tables.h"

namespace nntrainer::tokenizer {

/// Ranks must be exact as floats; it also keeps a stray id from claiming gigabytes.
constexpr size_t most_tokens = size_t{1} << 24;

/// The values are those of GGUF's `tokenizer.ggml.token_type`.
enum class TokenKind : uint8_t { Normal = 1, Unknown, Control, UserDefined, Unused, Byte };

constexpr bool is_special(TokenKind kind) {
  return kind == TokenKind::Unknown || kind == TokenKind::Control;
}

/// "<0x0A>", SentencePiece's token for a byte.
std::string byte_token_spelling(uint8_t byte);
std::optional<uint8_t> byte_of_token(std::string_view spelling);

/// The tokens as their file spells them.
class Vocabulary {
public:
  Vocabulary() = default;
  /// The ids are the positions. An empty spelling is an unused id.
  explicit Vocabulary(StringTable spellings);

  /// Adds a token that BPE does not know, so `find` does not either.
  TokenId append(std::string_view spelling);

  size_t size() const { return kinds.size(); }
  std::string_view spelling(TokenId id) const { return spellings[id]; }
  std::optional<TokenId> find(std::string_view spelling) const;

  TokenKind kind(TokenId id) const { return kinds[id]; }
  void set_kind(TokenId id, TokenKind kind) { kinds[id] = kind; }

private:
  StringTable spellings;
  std::vector<TokenKind> kinds;
  HashIndex index;
};

} // namespace nntrainer::tokenizer
