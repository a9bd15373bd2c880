#pragma once

#include "nntrainer/text/tokenizer/vocabulary.h"

#include <array>
#include <bitset>

namespace nntrainer::tokenizer {

struct Merge {
  TokenId left, right, result;
};

/// Which neighbours join, and in what order.
struct BpeRules {
  /// The listed pairs, the first first.
  std::vector<Merge> merges;
  /// If there are any: every pair that spells a token, the highest score first.
  std::vector<float> scores;
  /// A word that is a token is taken whole.
  bool ignore_merges = false;
  /// A character without a token becomes the tokens of its bytes, else `unknown`, else nothing.
  bool byte_fallback = false;
  std::optional<TokenId> unknown;
  bool fuse_unknown = false;
};

/// Empty if the vocabulary lacks one of the three tokens.
std::optional<Merge> merge_of(const Vocabulary &vocabulary, std::string_view left,
                              std::string_view right);

/// Byte-pair encoding. It never builds a special token, so that users' text cannot forge one.
class Bpe {
public:
  Bpe(Vocabulary vocabulary, BpeRules rules);

  const Vocabulary &vocabulary() const { return tokens; }
  const BpeRules &rules() const { return given; }
  /// The token "<0x0A>" for a line feed, and so on.
  std::optional<TokenId> byte_token(uint8_t byte) const;
  bool has_every_byte_token() const;

  /// Encodes word after word, and reuses its buffers.
  class Encoder {
  public:
    Encoder(const Bpe &bpe, std::vector<TokenId> &ids) : bpe{bpe}, ids{ids} {}

    /// Appends to the ids. The word is valid UTF-8, spelled as the vocabulary is.
    void encode(std::string_view word);
    /// The same, even if the word is a token and the rules say to take it whole.
    void encode_by_merges(std::string_view word);

  private:
    /// A node of a linked list. Its left neighbour absorbs it when they merge.
    struct Symbol {
      TokenId id;
      uint32_t begin, end;
      int32_t previous, next;
    };
    struct Candidate {
      float cost;
      int32_t left;
      /// Where the right symbol ended, which tells whether either has merged since.
      uint32_t end;
      TokenId result;
    };

    void encode_part(std::string_view part);
    void add_characters();
    void consider(int32_t left);
    void merge();

    const Bpe &bpe;
    std::vector<TokenId> &ids;
    std::string_view text;
    std::vector<Symbol> symbols;
    std::vector<Candidate> heap;
  };

private:
  static constexpr TokenId none = -1;

  std::optional<TokenId> find_ordinary(std::string_view spelling) const;
  std::optional<uint32_t> rank_of(TokenId left, TokenId right) const;
  bool has_byte_tokens(std::string_view bytes) const;

  Vocabulary tokens;
  BpeRules given;
  HashIndex ranks;
  std::array<TokenId, 256> byte_tokens;
  /// The tokens of the first code points, which cover GPT-2's byte alphabet.
  std::array<TokenId, 0x180> character_tokens;
  /// The bytes that some token may have in front of a space mark. No merge crosses a mark after any
  /// other byte, so SentencePiece's one long word can be cut there.
  std::bitset<256> precedes_mark;
};

} // namespace nntrainer::tokenizer
