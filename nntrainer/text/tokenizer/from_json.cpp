#include "nntrainer/base/value.h"
#include "nntrainer/text/tokenizer.h"
#include "nntrainer/text/tokenizer/json_file.h"
#include "nntrainer/text/tokenizer/json_steps.h"
#include "nntrainer/text/tokenizer/parts.h"

#include <filesystem>
#include <map>

namespace nntrainer {

using namespace tokenizer;

namespace {

using nlohmann::json;

/// Null if it is absent.
const json &member(const json &object, const char *key) {
  static const json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

/// False if the system cannot tell, so that opening the file reports why.
bool is_absent(const std::filesystem::path &path) {
  std::error_code error;
  return !std::filesystem::exists(path, error) && !error;
}

/// Puts the path in front of errors, those of the JSON library too.
template <class Action> void in_file(const std::string &path, const Action &action) {
  try {
    at_place(path + ":", action);
  } catch (const json::exception &error) {
    const std::string_view message = error.what();
    fail("{}: an entry is missing or malformed: {:.200}", path,
         message.substr(message.find(' ') + 1));
  }
}

void refuse_other_models(const json &model) {
  if (!model.is_object())
    fail("this is not a tokenizer.json: it has no \"model\"");
  // The oldest files name no type.
  const char *guess = model.contains("merges")                     ? "BPE"
                      : model.contains("unk_id")                   ? "Unigram"
                      : model.contains("max_input_chars_per_word") ? "WordPiece"
                                                                   : "WordLevel";
  if (const std::string type = model.value("type", guess); type != "BPE")
    fail("the tokenizer model \"{}\" is not supported; only BPE is", type);
  for (const char *key : {"dropout", "continuing_subword_prefix", "end_of_word_suffix"})
    if (const json &value = member(model, key); !value.is_null() && value != 0 && value != json(""))
      fail("BPE with \"{}\" is not supported", key);
}

Vocabulary vocabulary_of(const JsonFile &file) {
  constexpr uint32_t unused = UINT32_MAX;
  constexpr size_t most_unused = size_t{1} << 18;
  std::vector<uint32_t> entries;
  for (size_t entry = 0; entry < file.ids.size(); ++entry) {
    const size_t id = file.ids[entry];
    if (id >= file.ids.size() + most_unused)
      fail("the id {} leaves more than {} ids without a token", id, most_unused);
    entries.resize(std::max(entries.size(), id + 1), unused);
    if (entries[id] != unused)
      fail("two tokens have the id {}", id);
    entries[id] = entry;
  }
  StringTable spellings;
  for (const uint32_t entry : entries)
    spellings.push_back(entry == unused ? "" : file.tokens[entry]);
  return Vocabulary{std::move(spellings)};
}

BpeRules rules_of(const JsonFile &file, const Vocabulary &vocabulary) {
  const json &model = file.root.at("model");
  const auto is_set = [&](const char *key) { return member(model, key) == true; };
  BpeRules rules{.ignore_merges = is_set("ignore_merges"),
                 .byte_fallback = is_set("byte_fallback"),
                 .fuse_unknown = is_set("fuse_unk")};
  if (const json &unknown = member(model, "unk_token"); !unknown.is_null())
    rules.unknown = vocabulary.find(unknown.get<std::string>());
  rules.merges.reserve(file.merges.size() / 2);
  for (size_t i = 0; i < file.merges.size(); i += 2) {
    const auto merge = merge_of(vocabulary, file.merges[i], file.merges[i + 1]);
    if (!merge)
      fail("the merge of \"{}\" and \"{}\" needs a token that is not in \"vocab\"",
           file.merges[i].substr(0, 100), file.merges[i + 1].substr(0, 100));
    rules.merges.push_back(*merge);
  }
  return rules;
}

/// The token that a post-processor puts in front of a single text.
std::optional<std::string> first_token_of(const json &processor) {
  for (const json &part : member(processor, "processors"))
    if (auto token = first_token_of(part))
      return token;
  if (processor.contains("cls"))
    return processor.at("cls").at(0);
  if (const json &single = member(processor, "single");
      !single.empty() && single.at(0).contains("SpecialToken")) {
    const std::string name = single.at(0).at("SpecialToken").at("id");
    return processor.at("special_tokens").at(name).at("tokens").at(0);
  }
  return std::nullopt;
}

/// Hugging Face asks whether a word starts at the first character of the raw text, and we know
/// only the normalised one.
void refuse_moved_start(const Definition &definition) {
  const auto asks = [](const Step &step) {
    const auto *prepend = std::get_if<Prepend>(&step);
    return prepend && prepend->when == Prepend::When::AbsentAtStart;
  };
  const auto moves = [](const Step &step) {
    const auto *replace = std::get_if<Replace>(&step);
    return replace &&
           (replace->replacement.empty() || *replace != mark_spaces(replace->replacement));
  };
  if (std::ranges::any_of(definition.pre_tokenizer, asks) &&
      std::ranges::any_of(definition.normalizer, moves))
    fail("the prepend_scheme \"first\" after Strip or Replace is not supported");
}

class JsonReader {
public:
  Definition read(const std::string &path) && {
    read_tokenizer(path);
    for (const char *name : {"tokenizer_config.json", "special_tokens_map.json"}) {
      const std::string beside = std::filesystem::path{path}.replace_filename(name);
      if (!is_absent(beside)) {
        const json settings = read_json_file(beside).root;
        in_file(beside, [&] { read_settings(settings); });
      }
    }
    return std::move(result);
  }

private:
  void read_tokenizer(const std::string &path) {
    const JsonFile file = read_json_file(path);
    in_file(path, [&] {
      refuse_other_models(member(file.root, "model"));
      result.normalizer = normalizer_from(member(file.root, "normalizer"));
      result.pre_tokenizer = pre_tokenizer_from(member(file.root, "pre_tokenizer"));
      refuse_moved_start(result);
      result.vocabulary = vocabulary_of(file);
      result.rules = rules_of(file, result.vocabulary);
      for (const json &entry : member(file.root, "added_tokens"))
        add_token(entry);
      mark_fallback_tokens();
      if (const auto first = first_token_of(member(file.root, "post_processor")))
        result.bos = find(*first);
      result.adds_bos = result.bos.has_value();
    });
  }

  void mark_fallback_tokens() {
    Vocabulary &vocabulary = result.vocabulary;
    for (int byte = 0; byte < 256 && result.rules.byte_fallback; ++byte)
      if (const auto id = vocabulary.find(byte_token_spelling(byte)))
        vocabulary.set_kind(*id, TokenKind::Byte);
    const auto unknown = result.rules.unknown;
    if (unknown && vocabulary.kind(*unknown) == TokenKind::Control)
      vocabulary.set_kind(*unknown, TokenKind::Unknown);
  }

  /// What transformers takes from the files beside a tokenizer.json.
  void read_settings(const json &settings) {
    std::map<size_t, const json *> by_id;
    for (const auto &item : member(settings, "added_tokens_decoder").items())
      by_id.emplace(at_place("an id in \"added_tokens_decoder\":",
                             [&] { return Value<size_t>::parse(item.key()); }),
                    &item.value());
    for (const auto &[id, entry] : by_id)
      if (!added_ids.contains(entry->at("content").get<std::string>()))
        add_token(*entry);

    const auto take = [&](std::optional<TokenId> &id, const char *key) {
      const json &token = member(settings, key);
      if (!id && !token.is_null())
        id = find((token.is_object() ? token.at("content") : token).get<std::string>());
    };
    take(result.bos, "bos_token");
    take(result.eos, "eos_token");
  }

  void add_token(const json &entry) {
    const bool special = entry.value("special", false);
    AddedToken token{.text = entry.at("content"),
                     .special = special,
                     .normalized = entry.value("normalized", !special),
                     .lstrip = entry.value("lstrip", false),
                     .rstrip = entry.value("rstrip", false),
                     .single_word = entry.value("single_word", false)};
    if (token.text.empty())
      return;
    // Hugging Face numbers added tokens in order, whatever id the file states.
    const auto known = find(token.text);
    token.id = known ? *known : result.vocabulary.append(token.text);

    result.vocabulary.set_kind(token.id, special ? TokenKind::Control : TokenKind::UserDefined);
    added_ids.emplace(token.text, token.id);
    result.added.push_back(std::move(token));
  }

  std::optional<TokenId> find(const std::string &text) const {
    const auto added = added_ids.find(text);
    return added == added_ids.end() ? result.vocabulary.find(text) : added->second;
  }

  Definition result;
  std::map<std::string, TokenId> added_ids;
};

} // namespace

Tokenizer Tokenizer::from_json(const std::string &path) {
  const std::filesystem::path file{path};
  for (const char *older : {"tokenizer.model", "vocab.json"})
    if (is_absent(file) && !is_absent(file.parent_path() / older))
      fail("{} is missing, and {} cannot be read in its place; transformers' save_pretrained "
           "writes one",
           path, older);
  Definition definition = JsonReader{}.read(path);
  return at_place(path + ":", [&] { return Tokenizer{std::move(definition)}; });
}

} // namespace nntrainer
