#pragma once

#include "nntrainer/base/function_ref.h"
#include "nntrainer/text/token.h"

#include <bitset>
#include <span>
#include <string>
#include <vector>

namespace nntrainer::tokenizer {

/// A token that is cut out of the text before BPE sees it.
struct AddedToken {
  std::string text;
  TokenId id = 0;
  bool special = false;
  /// Sought in the normalised text, not the raw one.
  bool normalized = false;
  /// Takes the white space on that side with it.
  bool lstrip = false, rstrip = false;
  /// Does not count inside a word.
  bool single_word = false;
};

/// Offsets into a text.
struct Stretch {
  size_t begin, end;
};

/// Finds added tokens: the leftmost first, and of those the longest.
class AddedTokenFinder {
public:
  explicit AddedTokenFinder(std::vector<AddedToken> tokens = {});

  bool has_special() const;

  /// Visits the tokens and the stretches between them, in order. A special token that touches one
  /// of the `untrusted` stretches, which are sorted, is text.
  void partition(std::string_view text, std::span<const Stretch> untrusted,
                 FunctionRef<void(Stretch)> on_text, FunctionRef<void(TokenId)> on_token) const;

private:
  /// Leaves out the special tokens that are longer than `special_limit`.
  const AddedToken *longest_start(std::string_view text, size_t special_limit) const;

  /// Sorted by text, so that those with a common start are neighbours.
  std::vector<AddedToken> tokens;
  std::bitset<256> first_bytes;
};

} // namespace nntrainer::tokenizer
