#pragma once

#include "nntrainer/text/token.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nntrainer {

class GgufFile;

namespace tokenizer {
struct Definition;
struct Parts;
} // namespace tokenizer

/// Turns text into a model's token ids, and ids into bytes. Immutable, and cheap to copy.
class Tokenizer {
public:
  /// From a tokenizer.json, and the files beside it that name the first and the last token.
  static Tokenizer from_json(const std::string &path);
  /// Keeps no reference to the file, which may hold a vocabulary alone.
  static Tokenizer from_gguf(const GgufFile &file);
  /// 256 tokens, each the byte of that value; for models trained from scratch.
  static Tokenizer bytes();

  /// What becomes of a special token's spelling in the text.
  enum class Specials { AsText, Parsed };

  /// Adds no BOS. Bytes that are not UTF-8 become their byte tokens.
  std::vector<TokenId> encode(std::string_view text, Specials specials) const;

  struct Piece {
    std::string text;
    bool trusted;
  };
  /// Encodes the joined text, where a special token counts only if it lies wholly in trusted
  /// pieces.
  std::vector<TokenId> encode(std::span<const Piece> pieces) const;

  /// The raw bytes to print, which may be part of a character; a special token's spelling. Empty
  /// for an id past the vocabulary, as output matrices are often padded.
  std::string_view bytes_of(TokenId id) const;
  /// The bytes of all, without the space that `encode` puts in front.
  std::string decode(std::span<const TokenId> ids) const;

  bool is_special(TokenId id) const;
  size_t size() const;
  /// The token that prints as `token_text`.
  std::optional<TokenId> find(std::string_view token_text) const;

  std::optional<TokenId> bos() const;
  std::optional<TokenId> eos() const;
  /// Whether the model expects BOS in front of plain text.
  bool adds_bos() const;
  /// Whether `encode` puts a space in front of the text: SentencePiece's dummy prefix.
  bool adds_leading_space() const;

  /// For `gguf_metadata`, in tokenizer_gguf.h.
  const tokenizer::Parts &parts() const { return *shared; }

private:
  explicit Tokenizer(tokenizer::Definition definition);

  std::shared_ptr<const tokenizer::Parts> shared;
};

} // namespace nntrainer
