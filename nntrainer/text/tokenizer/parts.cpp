#include "nntrainer/text/tokenizer/parts.h"

namespace nntrainer::tokenizer {
namespace {

/// The search for added tokens reads this far from each place in a text.
constexpr size_t longest_added_token = 4096;

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = 0; !from.empty() && (at = text.find(from)) != text.npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

/// Decoding undoes the steps, so it needs no description of its own.
void note_spelling(Parts &parts, const Steps &steps) {
  for (const Step &step : steps) {
    if (std::holds_alternative<SpellBytes>(step))
      parts.is_byte_level = true;
    else if (const auto *replace = std::get_if<Replace>(&step))
      parts.mark =
          *replace == mark_spaces(replace->replacement) ? replace->replacement : parts.mark;
    else if (const auto *prepend = std::get_if<Prepend>(&step))
      parts.adds_leading_space |=
          prepend->prefix == " " || prepend->prefix == space_mark || prepend->prefix == parts.mark;
  }
}

std::string printed_form(const Parts &parts, TokenId id) {
  const Vocabulary &vocabulary = parts.bpe.vocabulary();
  const std::string_view spelling = vocabulary.spelling(id);
  const TokenKind kind = vocabulary.kind(id);
  if (kind == TokenKind::Unused)
    return "";
  if (is_special(kind))
    return std::string{spelling};
  if (const auto byte = kind == TokenKind::Byte ? byte_of_token(spelling) : std::nullopt)
    return {static_cast<char>(*byte)};
  const auto bytes = parts.is_byte_level && kind == TokenKind::Normal ? from_byte_alphabet(spelling)
                                                                      : std::nullopt;
  return replaced(bytes ? *bytes : spelling, parts.mark, " ");
}

} // namespace

Parts::Parts(Definition definition)
    : added{std::move(definition.added)}, normalizer{std::move(definition.normalizer)},
      pre_tokenizer{std::move(definition.pre_tokenizer)},
      bpe{std::move(definition.vocabulary), std::move(definition.rules)}, bos{definition.bos},
      eos{definition.eos}, adds_bos{definition.adds_bos && bos} {
  note_spelling(*this, normalizer);
  note_spelling(*this, pre_tokenizer);

  std::vector<AddedToken> raw, normalized;
  for (AddedToken token : added) {
    if (valid_size(token.text) < token.text.size())
      fail("the added token {} is not valid UTF-8", token.id);
    if (token.normalized)
      token.text = rewritten(normalizer, token.text, Place::Start);
    if (token.text.size() > longest_added_token)
      fail("the added token {} has {} bytes, but the limit is {}", token.id, token.text.size(),
           longest_added_token);
    (token.normalized ? normalized : raw).push_back(std::move(token));
  }
  raw_tokens = AddedTokenFinder{std::move(raw)};
  normalized_tokens = AddedTokenFinder{std::move(normalized)};

  for (size_t id = 0; id < bpe.vocabulary().size(); ++id)
    printed.push_back(printed_form(*this, id));
  printed.shrink_to_fit();
}

std::string Parts::spelled(std::string_view bytes) const {
  const std::string marked = mark.empty() ? std::string{bytes} : replaced(bytes, " ", mark);
  return is_byte_level ? to_byte_alphabet(marked) : marked;
}

} // namespace nntrainer::tokenizer
