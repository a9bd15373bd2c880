#include "nntrainer/text/tokenizer.h"

#include "nntrainer/text/tokenizer/parts.h"

#include <algorithm>

namespace nntrainer {

using namespace tokenizer;

namespace {

/// One text on its way through the parts: raw added tokens, the normaliser, normalised added
/// tokens, the pre-tokenizer, BPE.
class Encoding {
public:
  Encoding(const Parts &parts, std::string_view text, std::span<const Stretch> untrusted)
      : parts{parts}, text{text}, untrusted{untrusted} {}

  std::vector<TokenId> run() && {
    parts.raw_tokens.partition(
        text, untrusted, [&](Stretch stretch) { add_bytes(stretch); },
        [&](TokenId id) { ids.push_back(id); });
    return std::move(ids);
  }

private:
  void add_bytes(Stretch stretch) {
    Place place = stretch.begin == 0 ? Place::Start : Place::Inside;
    for (size_t at = stretch.begin; at < stretch.end; place = Place::Continued) {
      const size_t size = valid_size(text.substr(at, stretch.end - at));
      if (size == 0)
        add_invalid_byte(text[at]);
      else
        add_valid({at, at + size}, place);
      at += std::max<size_t>(size, 1);
    }
  }

  void add_invalid_byte(char byte) {
    const Bpe &bpe = parts.bpe;
    auto id = parts.is_byte_level ? bpe.vocabulary().find(to_byte_alphabet({&byte, 1}))
                                  : bpe.byte_token(byte);
    if (!id)
      id = bpe.rules().unknown;
    if (id)
      ids.push_back(*id);
  }

  void add_valid(Stretch stretch, Place place) {
    std::vector<Stretch> still_untrusted;
    const std::string normal = normalize(stretch, place, still_untrusted);
    const auto add_words = [&](Stretch part) {
      run_steps(parts.pre_tokenizer,
                std::string_view{normal}.substr(part.begin, part.end - part.begin),
                part.begin == 0 ? place : Place::Inside,
                [&](std::string_view word) { encoder.encode(word); });
    };
    parts.normalized_tokens.partition(normal, still_untrusted, add_words,
                                      [&](TokenId id) { ids.push_back(id); });
  }

  /// If special tokens are sought in the result, trust must be followed into it. Then trusted and
  /// untrusted text are normalised apart.
  std::string normalize(Stretch stretch, Place place, std::vector<Stretch> &still_untrusted) {
    std::string result;
    size_t at = stretch.begin;
    const auto advance_to = [&](size_t end) {
      result += rewritten(parts.normalizer, text.substr(at, end - at),
                          at == stretch.begin ? place : Place::Continued);
      at = end;
    };
    if (tracks_trust) {
      auto next = std::ranges::upper_bound(untrusted, at, {}, &Stretch::end);
      for (; next != untrusted.end() && next->begin < stretch.end; ++next) {
        advance_to(character_start(std::max(next->begin, at), stretch));
        const size_t begin = result.size();
        advance_to(character_start(std::clamp(next->end, at, stretch.end), stretch));
        still_untrusted.push_back({begin, result.size()});
      }
    }
    advance_to(stretch.end);
    return result;
  }

  /// Pieces may meet within a character.
  size_t character_start(size_t at, Stretch valid) const {
    while (at < valid.end && first_character(text.substr(at)).code < 0)
      --at;
    return at;
  }

  const Parts &parts;
  std::string_view text;
  std::span<const Stretch> untrusted;
  bool tracks_trust = parts.normalized_tokens.has_special();
  std::vector<TokenId> ids;
  Bpe::Encoder encoder{parts.bpe, ids};
};

} // namespace

Tokenizer::Tokenizer(Definition definition)
    : shared{std::make_shared<const Parts>(std::move(definition))} {}

Tokenizer Tokenizer::bytes() {
  StringTable spellings;
  for (int byte = 0; byte < 256; ++byte)
    spellings.push_back(to_byte_alphabet(std::string(1, static_cast<char>(byte))));
  // Without merges the split changes no id; it makes this a tokenizer that GGUF has a name for.
  return Tokenizer{{.pre_tokenizer = {split_as_gpt2(), SpellBytes{}},
                    .vocabulary = Vocabulary{std::move(spellings)}}};
}

std::vector<TokenId> Tokenizer::encode(std::string_view text, Specials specials) const {
  const Stretch whole{0, text.size()};
  return Encoding{*shared, text, {&whole, specials == Specials::AsText ? 1u : 0u}}.run();
}

std::vector<TokenId> Tokenizer::encode(std::span<const Piece> pieces) const {
  std::string text;
  std::vector<Stretch> untrusted;
  for (const Piece &piece : pieces) {
    const size_t begin = text.size();
    text += piece.text;
    if (piece.trusted || piece.text.empty())
      continue;
    if (untrusted.empty() || untrusted.back().end < begin)
      untrusted.push_back({begin, begin});
    untrusted.back().end = text.size();
  }
  return Encoding{*shared, text, untrusted}.run();
}

std::string_view Tokenizer::bytes_of(TokenId id) const {
  return static_cast<size_t>(id) < size() ? shared->printed[id] : "";
}

std::string Tokenizer::decode(std::span<const TokenId> ids) const {
  std::string text;
  for (const TokenId id : ids)
    text += bytes_of(id);
  if (adds_leading_space() && text.starts_with(' '))
    text.erase(0, 1);
  return text;
}

bool Tokenizer::is_special(TokenId id) const {
  return static_cast<size_t>(id) < size() &&
         tokenizer::is_special(shared->bpe.vocabulary().kind(id));
}

size_t Tokenizer::size() const { return shared->printed.size(); }

std::optional<TokenId> Tokenizer::find(std::string_view token_text) const {
  for (const AddedToken &token : shared->added)
    if (bytes_of(token.id) == token_text)
      return token.id;
  if (const auto id = shared->bpe.vocabulary().find(shared->spelled(token_text));
      id && bytes_of(*id) == token_text)
    return id;
  return token_text.size() == 1 ? shared->bpe.byte_token(token_text[0]) : std::nullopt;
}

std::optional<TokenId> Tokenizer::bos() const { return shared->bos; }
std::optional<TokenId> Tokenizer::eos() const { return shared->eos; }
bool Tokenizer::adds_bos() const { return shared->adds_bos; }
bool Tokenizer::adds_leading_space() const { return shared->adds_leading_space; }

} // namespace nntrainer
