#include "nntrainer/base/text.h"
#include "nntrainer/formats/gguf.h"
#include "nntrainer/text/tokenizer.h"
#include "nntrainer/text/tokenizer/families.h"
#include "nntrainer/text/tokenizer/gguf_keys.h"
#include "nntrainer/text/tokenizer/parts.h"

#include <algorithm>
#include <cmath>

namespace nntrainer {

using namespace tokenizer;

namespace {

using Strings = std::vector<std::string>;

class GgufReader {
public:
  explicit GgufReader(const GgufFile &file) : file{file} {}

  Definition read() && {
    if (!file.find(keys::model))
      fail("it holds no tokenizer: the key \"{}\" is missing", keys::model);
    const auto &model = get<std::string>(keys::model);
    if (model != "gpt2" && model != "llama" && model != "gemma4")
      fail("the tokenizer model \"{}\" is not supported; these are: gpt2, llama, gemma4",
           model.substr(0, 100));
    if (get_or(keys::remove_extra_whitespaces, false))
      fail("\"{}\" is not supported", keys::remove_extra_whitespaces);

    read_vocabulary();
    result.bos = id_at(keys::bos);
    result.eos = id_at(keys::eos);
    if (model == "gpt2")
      read_byte_level();
    else
      read_sentencepiece(model == "llama");
    result.adds_bos = get_or(keys::add_bos, result.adds_bos);
    list_added_tokens();
    return std::move(result);
  }

private:
  template <class T> const T &get(std::string_view key) const {
    const GgufValue *value = file.find(key);
    if (const T *typed = std::get_if<T>(value))
      return *typed;
    fail("the key \"{}\" {}", key, value ? "has the wrong type" : "is missing");
  }

  template <class T> T get_or(std::string_view key, T absent) const {
    return file.find(key) ? get<T>(key) : absent;
  }

  template <class T> std::span<const T> one_for_each_token(std::string_view key) const {
    const auto &values = get<std::vector<T>>(key);
    if (values.size() < result.vocabulary.size())
      fail("\"{}\" has {} for {}", key, count_of(values.size(), "value"),
           count_of(result.vocabulary.size(), "token"));
    return {values.data(), result.vocabulary.size()};
  }

  std::optional<TokenId> id_at(std::string_view key) const {
    if (!file.find(key))
      return std::nullopt;
    const auto *is_signed = std::get_if<int32_t>(file.find(key));
    const uint32_t id = is_signed ? *is_signed : get<uint32_t>(key);
    if (id == UINT32_MAX) // -1, for none
      return std::nullopt;
    if (id >= result.vocabulary.size())
      fail("\"{}\" is {}, but there are {}", key, id, count_of(result.vocabulary.size(), "token"));
    return id;
  }

  void read_vocabulary() {
    StringTable spellings;
    for (const std::string &token : get<Strings>(keys::tokens))
      spellings.push_back(token);
    result.vocabulary = Vocabulary{std::move(spellings)};
    const auto types = file.find(keys::token_type) ? one_for_each_token<int32_t>(keys::token_type)
                                                   : std::span<const int32_t>{};
    for (size_t id = 0; id < types.size(); ++id)
      result.vocabulary.set_kind(id, kind_of(id, types[id]));
  }

  TokenKind kind_of(TokenId id, int32_t type) const {
    if (type < 0 || type > static_cast<int32_t>(TokenKind::Byte))
      fail("token {} has the unknown type {}", id, type);
    const auto kind = type == 0 ? TokenKind::Normal : static_cast<TokenKind>(type);
    if (kind == TokenKind::Normal)
      return kind;
    // Older converters called padding and chat markers user-defined.
    const std::string_view spelling = result.vocabulary.spelling(id);
    if (spelling == fmt::format("[PAD{}]", id))
      return TokenKind::Unused;
    if (kind == TokenKind::UserDefined && spelling.starts_with("<|") && spelling.ends_with("|>"))
      return TokenKind::Control;
    return kind;
  }

  void read_merges() {
    const auto &merges = get<Strings>(keys::merges);
    result.rules.merges.reserve(merges.size());
    for (const std::string_view pair : merges) {
      const size_t space = pair.find(' ', 1);
      if (space == pair.npos)
        fail("the merge \"{}\" is not two tokens with a space between", pair.substr(0, 100));
      // A token is missing where the converter respelled it as an added token.
      if (const auto merge =
              merge_of(result.vocabulary, pair.substr(0, space), pair.substr(space + 1)))
        result.rules.merges.push_back(*merge);
    }
  }

  void read_scores() {
    std::vector<float> &scores = result.rules.scores;
    const auto assign = [&](const auto &values) { scores.assign(values.begin(), values.end()); };
    if (std::get_if<std::vector<int32_t>>(file.find(keys::scores)))
      assign(one_for_each_token<int32_t>(keys::scores));
    else
      assign(one_for_each_token<float>(keys::scores));
    if (std::ranges::any_of(scores, [](float score) { return std::isnan(score); }))
      fail("\"{}\" holds a NaN", keys::scores);
  }

  void read_byte_level() {
    const Family &family = family_named(get_or<std::string>(keys::pre, "default"));
    result.normalizer = family.normalizer();
    result.pre_tokenizer = family.pre_tokenizer();
    result.rules.ignore_merges = family.ignore_merges;
    result.adds_bos = family.adds_bos;
    read_merges();
  }

  void read_sentencepiece(bool has_scores) {
    result.rules.byte_fallback = true;
    result.rules.unknown = id_at(keys::unknown);
    result.adds_bos = true;
    if (has_scores)
      read_scores();
    else
      read_merges();
    // SentencePiece's own numbers, for the tokens that a file does not name.
    const auto take_default = [&](std::optional<TokenId> &id, std::string_view key, size_t usual) {
      if (!file.find(key) && usual < result.vocabulary.size() &&
          is_special(result.vocabulary.kind(usual)))
        id = usual;
    };
    take_default(result.rules.unknown, keys::unknown, 0);
    take_default(result.bos, keys::bos, 1);
    take_default(result.eos, keys::eos, 2);
    for (int byte = 0; byte < 256; ++byte)
      if (const auto id = result.vocabulary.find(byte_token_spelling(byte)))
        result.vocabulary.set_kind(*id, TokenKind::Byte);

    result.normalizer = {mark_spaces()};
    if (get_or(keys::add_space_prefix, has_scores))
      result.normalizer.emplace_back(Prepend{std::string{space_mark}, prefix_rule()});
  }

  Prepend::When prefix_rule() const {
    const auto scheme = get_or<std::string>(keys::prepend_scheme, "");
    if (scheme.empty())
      return Prepend::When::Always;
    if (scheme != "always" && scheme != "first")
      fail("\"{}\" is \"{}\"; expected always or first", keys::prepend_scheme, scheme);
    return scheme == "first" ? Prepend::When::AbsentAtStart : Prepend::When::Absent;
  }

  void list_added_tokens() {
    Vocabulary &vocabulary = result.vocabulary;
    for (const auto id : {result.bos, result.eos})
      if (id && vocabulary.kind(*id) == TokenKind::UserDefined)
        vocabulary.set_kind(*id, TokenKind::Control);
    // GGUF has no flags for added tokens, and Phi-3's markers take the white space after them.
    const std::string name = lower_case(get_or<std::string>("general.name", ""));
    const bool is_phi3 = name.find("phi3") != name.npos || name.find("phi-3") != name.npos;
    for (TokenId id = 0; static_cast<size_t>(id) < vocabulary.size(); ++id) {
      const TokenKind kind = vocabulary.kind(id);
      const std::string_view text = vocabulary.spelling(id);
      if (is_special(kind) || kind == TokenKind::UserDefined)
        result.added.push_back(
            {.text = std::string{text},
             .id = id,
             .special = is_special(kind),
             .rstrip = is_phi3 && text != "<unk>" && text != "<s>" && text != "<|endoftext|>"});
    }
  }

  const GgufFile &file;
  Definition result;
};

} // namespace

Tokenizer Tokenizer::from_gguf(const GgufFile &file) {
  return at_place(file.path() + ":", [&] { return Tokenizer{GgufReader{file}.read()}; });
}

} // namespace nntrainer
