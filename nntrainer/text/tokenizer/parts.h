#pragma once

#include "nntrainer/text/tokenizer/added_tokens.h"
#include "nntrainer/text/tokenizer/bpe.h"
#include "nntrainer/text/tokenizer/steps.h"

namespace nntrainer::tokenizer {

/// A tokenizer as its file gives it, in the order in which the parts see the text.
struct Definition {
  std::vector<AddedToken> added;
  Steps normalizer;
  Steps pre_tokenizer;
  Vocabulary vocabulary;
  BpeRules rules;
  std::optional<TokenId> bos, eos;
  bool adds_bos = false;
};

/// The same, with the tables that encoding and decoding need.
struct Parts {
  explicit Parts(Definition definition);

  /// How the vocabulary spells these bytes.
  std::string spelled(std::string_view bytes) const;

  std::vector<AddedToken> added;
  Steps normalizer;
  Steps pre_tokenizer;
  Bpe bpe;
  std::optional<TokenId> bos, eos;
  bool adds_bos;

  bool is_byte_level = false;
  /// What stands for a space; empty if nothing does.
  std::string mark;
  bool adds_leading_space = false;
  AddedTokenFinder raw_tokens, normalized_tokens;
  /// The bytes of each token.
  StringTable printed;
};

} // namespace nntrainer::tokenizer
