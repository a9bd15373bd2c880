#include "nntrainer/text/tokenizer_gguf.h"

#include "nntrainer/text/tokenizer/families.h"
#include "nntrainer/text/tokenizer/gguf_keys.h"
#include "nntrainer/text/tokenizer/parts.h"

#include <algorithm>

namespace nntrainer {

using namespace tokenizer;

namespace {

using Metadata = std::vector<std::pair<std::string, GgufValue>>;

void add_tokens(Metadata &metadata, const Parts &parts, size_t size) {
  const Vocabulary &vocabulary = parts.bpe.vocabulary();
  std::vector<std::string> tokens;
  std::vector<int32_t> types;
  for (size_t id = 0; id < size; ++id) {
    TokenKind kind = id < vocabulary.size() ? vocabulary.kind(id) : TokenKind::Unused;
    // llama.cpp wants every spelling once, and prints a user-defined token as it is spelled.
    const bool is_blank = id >= vocabulary.size() || vocabulary.spelling(id).empty();
    tokens.push_back(is_blank ? fmt::format("[PAD{}]", id) : std::string{vocabulary.spelling(id)});
    if (kind == TokenKind::UserDefined && parts.printed[id] != tokens.back())
      kind = TokenKind::Normal;
    types.push_back(static_cast<int32_t>(kind));
  }
  metadata.emplace_back(keys::tokens, std::move(tokens));
  metadata.emplace_back(keys::token_type, std::move(types));
}

/// If so, `ignore_merges` makes no difference.
bool merges_reach_every_token(const Bpe &bpe) {
  std::vector<TokenId> ids;
  Bpe::Encoder encoder{bpe, ids};
  for (size_t id = 0; id < bpe.vocabulary().size(); ++id) {
    if (bpe.vocabulary().kind(id) != TokenKind::Normal)
      continue;
    ids.clear();
    encoder.encode_by_merges(bpe.vocabulary().spelling(id));
    if (ids.size() != 1)
      return false;
  }
  return true;
}

const Family &family_of(const Parts &parts) {
  const Family *alike = nullptr;
  for (const Family &family : families()) {
    if (family.normalizer() != parts.normalizer || family.pre_tokenizer() != parts.pre_tokenizer)
      continue;
    if (family.ignore_merges == parts.bpe.rules().ignore_merges)
      return family;
    alike = &family;
  }
  if (!alike)
    fail("llama.cpp has no name for its normalizer and pre_tokenizer{}",
         parts.adds_leading_space ? ", which has add_prefix_space" : "");
  if (!merges_reach_every_token(parts.bpe))
    fail("its ignore_merges differs from that of \"{}\", whose other rules it has", alike->name());
  return *alike;
}

void add_byte_level(Metadata &metadata, const Parts &parts) {
  const Vocabulary &vocabulary = parts.bpe.vocabulary();
  std::vector<std::string> merges;
  for (const Merge &merge : parts.bpe.rules().merges)
    merges.push_back(
        fmt::format("{} {}", vocabulary.spelling(merge.left), vocabulary.spelling(merge.right)));
  metadata.emplace_back(keys::model, std::string{"gpt2"});
  metadata.emplace_back(keys::pre, std::string{family_of(parts).name()});
  metadata.emplace_back(keys::merges, std::move(merges));
}

/// A split that no merge could cross anyway, or that finds nothing.
bool is_idle(const Split &split, const Vocabulary &vocabulary) {
  if (split.invert)
    return false;
  if (split.pattern == Pattern::literal(" "))
    return true; // Gemma's, after its spaces have become marks
  for (size_t id = 0; id < vocabulary.size(); ++id)
    if (vocabulary.spelling(id).find(space_mark, 1) != std::string_view::npos)
      return false;
  return split == Split{Pattern::literal(space_mark), Split::Behavior::MergedWithNext};
}

/// Throws unless the steps are SentencePiece's: marks for spaces, and perhaps one in front.
std::optional<Prepend::When> prefix_rule_of(const Parts &parts) {
  std::optional<Prepend::When> rule;
  bool has_marks = false, is_plain = true;
  for (const Steps *steps : {&parts.normalizer, &parts.pre_tokenizer}) {
    for (const Step &step : *steps) {
      const auto *prepend = std::get_if<Prepend>(&step);
      const auto *split = std::get_if<Split>(&step);
      if (step == Step{mark_spaces()})
        has_marks = true;
      else if (prepend && prepend->prefix == space_mark && !rule)
        rule = prepend->when;
      else
        is_plain &= split && has_marks && is_idle(*split, parts.bpe.vocabulary());
    }
  }
  if (!has_marks || !is_plain)
    fail("its normalizer and pre_tokenizer are neither byte-level nor plain SentencePiece");
  return rule;
}

/// A token's score is minus the rank of the first merge that makes it.
std::vector<float> scores_of(const BpeRules &rules, size_t size) {
  constexpr float never = -1e9f;
  std::vector<float> scores = rules.scores;
  scores.resize(size, never);
  for (size_t rank = rules.merges.size(); rank-- > 0;)
    if (static_cast<size_t>(rules.merges[rank].result) < size)
      scores[rules.merges[rank].result] = -static_cast<float>(rank);
  return scores;
}

void add_sentencepiece(Metadata &metadata, const Parts &parts, size_t size) {
  const auto rule = prefix_rule_of(parts);
  if (!parts.bpe.has_every_byte_token())
    fail("llama.cpp needs byte_fallback and the tokens <0x00> to <0xFF>");
  if (parts.bpe.rules().ignore_merges)
    fail("llama.cpp has no ignore_merges for SentencePiece");
  metadata.emplace_back(keys::model, std::string{"llama"});
  metadata.emplace_back(keys::pre, std::string{"default"});
  metadata.emplace_back(keys::scores, scores_of(parts.bpe.rules(), size));
  metadata.emplace_back(keys::add_space_prefix, rule.has_value());
  if (rule && rule != Prepend::When::Always)
    metadata.emplace_back(keys::prepend_scheme,
                          std::string{rule == Prepend::When::Absent ? "always" : "first"});
}

} // namespace

Metadata gguf_metadata(const Tokenizer &tokenizer, size_t vocabulary_size) {
  const Parts &parts = tokenizer.parts();
  Metadata metadata;
  at_place("GGUF cannot hold this tokenizer:", [&] {
    // Gemma 3's text models have no row for their tokenizer's last token, which marks an image.
    for (size_t id = vocabulary_size; id < tokenizer.size(); ++id)
      if (parts.bpe.vocabulary().kind(id) != TokenKind::Control)
        fail("it has {} tokens, but the model only {}", tokenizer.size(), vocabulary_size);
    for (const AddedToken &token : parts.added)
      if (token.lstrip || token.rstrip || token.single_word)
        fail("its token \"{}\" has lstrip, rstrip or single_word", token.text);
    if (parts.is_byte_level)
      add_byte_level(metadata, parts);
    else
      add_sentencepiece(metadata, parts, vocabulary_size);
  });
  add_tokens(metadata, parts, vocabulary_size);
  const auto add_id = [&](const char *key, std::optional<TokenId> id) {
    if (id)
      metadata.emplace_back(key, static_cast<uint32_t>(*id));
  };
  add_id(keys::bos, parts.bos);
  add_id(keys::eos, parts.eos);
  add_id(keys::unknown, parts.bpe.rules().unknown);
  metadata.emplace_back(keys::add_bos, parts.adds_bos);
  return metadata;
}

} // namespace nntrainer
