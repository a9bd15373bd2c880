#include "nntrainer/text/tokenizer/json_steps.h"

#include "nntrainer/base/error.h"

#include <nlohmann/json.hpp>

namespace nntrainer::tokenizer {
namespace {

using nlohmann::json;

/// Steps call one another, so their number bounds the stack.
constexpr size_t most_steps = 64;

void check_count(const Steps &steps) {
  if (steps.size() > most_steps)
    fail("a Sequence has more steps than the limit of {}", most_steps);
}

template <class Value>
std::optional<Value> named(std::string_view name,
                           std::initializer_list<std::pair<std::string_view, Value>> choices) {
  for (const auto &[known, value] : choices)
    if (known == name)
      return value;
  return std::nullopt;
}

Pattern pattern_of(const json &entry) {
  const json &pattern = entry.at("pattern");
  return pattern.contains("String") ? Pattern::literal(pattern.at("String").get<std::string>())
                                    : Pattern{pattern.at("Regex").get<std::string>()};
}

Split::Behavior behavior_of(const json &entry) {
  using enum Split::Behavior;
  const std::string name = entry.value("behavior", "Isolated");
  if (const auto behavior =
          named<Split::Behavior>(name, {{"Isolated", Isolated},
                                        {"Removed", Removed},
                                        {"Contiguous", Contiguous},
                                        {"MergedWithPrevious", MergedWithPrevious},
                                        {"MergedWithNext", MergedWithNext}}))
    return *behavior;
  fail("the behavior \"{}\" is not supported", name);
}

void add_normalizer(Steps &steps, const json &entry) {
  using enum NormalForm;
  const std::string type = entry.at("type");
  if (type == "Sequence") {
    for (const json &part : entry.at("normalizers"))
      add_normalizer(steps, part);
  } else if (const auto form = named<NormalForm>(
                 type, {{"NFC", NFC}, {"NFD", NFD}, {"NFKC", NFKC}, {"NFKD", NFKD}})) {
    steps.emplace_back(Normalize{*form});
  } else if (type == "Lowercase") {
    steps.emplace_back(Lowercase{});
  } else if (type == "Replace") {
    steps.emplace_back(Replace{pattern_of(entry), entry.at("content")});
  } else if (type == "Prepend") {
    steps.emplace_back(Prepend{entry.at("prepend"), Prepend::When::Always});
  } else if (type == "Strip") {
    if (entry.at("strip_left").get<bool>())
      steps.emplace_back(Replace{Pattern{R"(\A\s+)"}, ""});
    if (entry.at("strip_right").get<bool>())
      steps.emplace_back(Replace{Pattern{R"((?<!\s)\s++\z)"}, ""});
  } else {
    fail("the normalizer \"{}\" is not supported; these are: NFC, NFD, NFKC, NFKD, Lowercase, "
         "Replace, Prepend, Strip, Sequence",
         type);
  }
  check_count(steps);
}

void add_metaspace(Steps &steps, const json &entry) {
  const std::string mark = entry.at("replacement");
  const std::string scheme =
      entry.value("add_prefix_space", true) ? entry.value("prepend_scheme", "always") : "never";
  steps.emplace_back(mark_spaces(mark));
  if (scheme == "always")
    steps.emplace_back(Prepend{mark, Prepend::When::Absent});
  else if (scheme == "first")
    steps.emplace_back(Prepend{mark, Prepend::When::AbsentAtStart});
  else if (scheme != "never")
    fail("the prepend_scheme \"{}\" is not supported", scheme);
  if (entry.value("split", true))
    steps.emplace_back(Split{Pattern::literal(mark), Split::Behavior::MergedWithNext});
}

void add_pre_tokenizer(Steps &steps, const json &entry) {
  const std::string type = entry.at("type");
  if (type == "Sequence") {
    for (const json &part : entry.at("pretokenizers"))
      add_pre_tokenizer(steps, part);
  } else if (type == "Split") {
    steps.emplace_back(Split{pattern_of(entry), behavior_of(entry), entry.value("invert", false)});
  } else if (type == "ByteLevel") {
    if (entry.at("add_prefix_space").get<bool>())
      steps.emplace_back(Prepend{" ", Prepend::When::Absent});
    if (entry.value("use_regex", true))
      steps.emplace_back(split_as_gpt2());
    steps.emplace_back(SpellBytes{});
  } else if (type == "Digits") {
    steps.emplace_back(split_digits(entry.at("individual_digits")));
  } else if (type == "Punctuation") {
    steps.emplace_back(split_punctuation(behavior_of(entry)));
  } else if (type == "Metaspace") {
    add_metaspace(steps, entry);
  } else {
    fail("the pre_tokenizer \"{}\" is not supported; these are: ByteLevel, Split, Digits, "
         "Punctuation, Metaspace, Sequence",
         type);
  }
  check_count(steps);
}

Steps steps_from(const json &entry, void (&add)(Steps &, const json &)) {
  Steps steps;
  if (!entry.is_null())
    add(steps, entry);
  return steps;
}

} // namespace

Steps normalizer_from(const json &entry) { return steps_from(entry, add_normalizer); }
Steps pre_tokenizer_from(const json &entry) { return steps_from(entry, add_pre_tokenizer); }

} // namespace nntrainer::tokenizer
