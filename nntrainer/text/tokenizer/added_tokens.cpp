#include "nntrainer/text/tokenizer/added_tokens.h"

#include "nntrainer/text/tokenizer/pattern.h"
#include "nntrainer/text/tokenizer/unicode.h"

#include <algorithm>

namespace nntrainer::tokenizer {
namespace {

bool is_word_character(Character character) {
  // Unicode's definition, which counts joiners and enclosed letters.
  static const Pattern word{R"([\p{L}\p{M}\d\p{Nl}\p{Pc}\u200C\u200DⒶ-ⓩ🄰-🅉🅐-🅩🅰-🆉])"};
  bool found = false;
  if (character.code >= 0)
    word.partition(to_utf8(character.code), [&](std::string_view, bool match) { found = match; });
  return found;
}

bool is_inside_word(std::string_view text, Stretch match) {
  return is_word_character(last_character(text.substr(0, match.begin))) ||
         (match.end < text.size() && is_word_character(first_character(text.substr(match.end))));
}

size_t leading_spaces(std::string_view text) {
  std::string_view rest = text;
  while (!rest.empty() && is_space(first_character(rest).code))
    rest.remove_prefix(first_character(rest).size);
  return text.size() - rest.size();
}

size_t trailing_spaces(std::string_view text) {
  std::string_view rest = text;
  while (is_space(last_character(rest).code))
    rest.remove_suffix(last_character(rest).size);
  return text.size() - rest.size();
}

} // namespace

AddedTokenFinder::AddedTokenFinder(std::vector<AddedToken> added) : tokens{std::move(added)} {
  std::erase_if(tokens, [](const AddedToken &token) { return token.text.empty(); });
  std::ranges::sort(tokens, {}, &AddedToken::text);
  for (const AddedToken &token : tokens)
    first_bytes.set(static_cast<uint8_t>(token.text[0]));
}

bool AddedTokenFinder::has_special() const {
  return std::ranges::any_of(tokens, &AddedToken::special);
}

const AddedToken *AddedTokenFinder::longest_start(std::string_view text,
                                                  size_t special_limit) const {
  if (!first_bytes[static_cast<uint8_t>(text[0])])
    return nullptr;
  const AddedToken *longest = nullptr;
  std::span<const AddedToken> candidates = tokens;
  for (size_t i = 0; i < text.size() && !candidates.empty(); ++i) {
    const auto byte_of = [i](const AddedToken &token) -> uint8_t { return token.text[i]; };
    candidates = std::ranges::equal_range(candidates, static_cast<uint8_t>(text[i]), {}, byte_of);
    for (; !candidates.empty() && candidates[0].text.size() == i + 1;
         candidates = candidates.subspan(1))
      if (!candidates[0].special || i < special_limit)
        longest = &candidates[0];
  }
  return longest;
}

void AddedTokenFinder::partition(std::string_view text, std::span<const Stretch> untrusted,
                                 FunctionRef<void(Stretch)> on_text,
                                 FunctionRef<void(TokenId)> on_token) const {
  size_t done = 0;
  for (size_t at = 0; at < text.size();) {
    while (!untrusted.empty() && untrusted[0].end <= at)
      untrusted = untrusted.subspan(1);
    const size_t trusted_end = untrusted.empty() ? text.size() : untrusted[0].begin;
    const bool is_trusted = at < trusted_end;
    const AddedToken *token =
        longest_start(text.substr(at), is_trusted ? trusted_end - at : SIZE_MAX);
    if (!token) {
      ++at;
      continue;
    }
    Stretch match{at, at + token->text.size()};
    if (token->special && !is_trusted) {
      // As in Hugging Face, other added tokens are not sought within its spelling.
      at = std::min(match.end, untrusted[0].end);
      continue;
    }
    at = match.end;
    if (token->single_word && is_inside_word(text, match))
      continue;
    if (token->lstrip && done < match.begin)
      match.begin -= trailing_spaces(text.substr(done, match.begin - done));
    if (token->rstrip && done > match.end)
      match.end = done; // these spaces have been measured for the token before
    if (token->rstrip)
      match.end += leading_spaces(text.substr(match.end));
    if (done < match.begin)
      on_text({done, match.begin});
    on_token(token->id);
    done = match.end;
  }
  if (done < text.size())
    on_text({done, text.size()});
}

} // namespace nntrainer::tokenizer
