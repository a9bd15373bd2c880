#include "nntrainer/models/finetune/text_samples.h"

#include "nntrainer/base/file.h"
#include "nntrainer/base/text.h"
#include "nntrainer/base/utf8.h"
#include "nntrainer/formats/json_nesting.h"
#include "nntrainer/models/language/generation.h"
#include "nntrainer/text/chat_template.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>

namespace nntrainer {
namespace {

using Json = nlohmann::json;
constexpr auto parsed = Tokenizer::Specials::Parsed;

/// In any letter case. A null counts as absent, as tables that were exported have them.
const Json *member(const Json &object, std::string_view key) {
  for (auto item = object.begin(); object.is_object() && item != object.end(); ++item)
    if (lower_case(trim(item.key())) == key && !item->is_null())
      return &*item;
  return nullptr;
}

const std::string &text_member(const Json &object, std::string_view key) {
  const Json *value = member(object, key);
  if (!value || !value->is_string())
    fail("\"{}\" {}", key, value ? "must be a string" : "is missing");
  return value->get_ref<const std::string &>();
}

bool is_sample(const Json &value) {
  return member(value, "messages") || member(value, "prompt") || member(value, "text");
}

Json next_value(std::istream &stream) {
  try {
    Json value;
    stream >> value;
    return value;
  } catch (const Json::exception &error) {
    const std::string_view what = error.what();
    fail("this is not valid JSON: {:.200}", what.substr(what.find(' ') + 1));
  }
}

/// Samples that did not fit, for one notice.
struct Misfits {
  void add(const std::string &place) {
    if (count++ == 0)
      first = place;
  }

  size_t count = 0;
  std::string first;
};

class SampleReader {
public:
  SampleReader(const Pretrained &model, size_t context)
      : model{model}, tokenizer{model.required_tokenizer()}, context{context} {}

  void add_text(const std::vector<TokenId> &ids) {
    model.check_tokens(ids);
    // Neighbours share a token, so that every token but the first is predicted once.
    for (size_t first = 0; first + 1 < ids.size(); first += context) {
      const auto part = std::span{ids}.subspan(first, std::min(context + 1, ids.size() - first));
      samples.push_back({{part.begin(), part.end()}, std::vector(part.size(), true)});
    }
  }

  void add_record(const Json &record, const std::string &place) {
    if (const Json *messages = member(record, "messages"))
      return add_answers(chat_of(*messages, place), place);
    if (member(record, "prompt") || member(record, "completion"))
      return add_answers(completion_of(record), place);
    if (!member(record, "text"))
      fail(R"(expected an object with "text", with "prompt" and "completion", or with "messages")");
    add_text(ended(prompt_tokens(tokenizer, text_member(record, "text"), parsed)));
  }

  std::vector<TextSample> samples;
  Misfits cut, skipped;
  std::string odd_role_notice; ///< of the first such message

private:
  /// The two are encoded apart, as they are when generating.
  TextSample completion_of(const Json &record) const {
    TextSample sample{prompt_tokens(tokenizer, text_member(record, "prompt"), parsed)};
    sample.is_target.resize(sample.ids.size(), false);
    std::vector<TokenId> answer = tokenizer.encode(text_member(record, "completion"), parsed);
    std::ranges::copy(ended(std::move(answer)), std::back_inserter(sample.ids));
    sample.is_target.resize(sample.ids.size(), true);
    return sample;
  }

  TextSample chat_of(const Json &list, const std::string &place) {
    if (!list.is_array())
      fail(R"("messages" must be a list of objects with "role" and "content")");
    std::vector<Message> messages;
    for (const Json &message : list)
      messages.push_back(
          {lower_case(trim(text_member(message, "role"))), text_member(message, "content")});
    if (std::ranges::count(messages, "assistant", &Message::role) == 0)
      fail(R"(no message has the role "assistant", so there is nothing to learn)");
    for (const Message &message : messages)
      if (odd_role_notice.empty() && std::ranges::count(standard_roles, message.role) == 0)
        odd_role_notice =
            fmt::format("{}: the role \"{:.40}\" is none of {}; the chat template gets it as it is",
                        place, message.role, join(standard_roles, ", "));
    if (model.chat_template.empty())
      fail(R"({} has no chat template for "messages"; use "prompt" and "completion")", model.path);
    if (!chat_template)
      chat_template.emplace(model.chat_template, model.path + ": chat template", tokenizer);
    AnswerTokens tokens = chat_template->encode_with_answers(messages, context + 1);
    return {std::move(tokens.ids), std::move(tokens.is_answer)};
  }

  std::vector<TokenId> ended(std::vector<TokenId> ids) const {
    const std::vector<TokenId> &ends = model.generation.end_tokens;
    if (!ends.empty() && (ids.empty() || std::ranges::count(ends, ids.back()) == 0))
      ids.push_back(tokenizer.eos().value_or(ends.front()));
    return ids;
  }

  void add_answers(TextSample sample, const std::string &place) {
    model.check_tokens(sample.ids);
    const auto end_within = [&](size_t end) {
      while (end > 1 && !sample.is_target[end - 1])
        --end;
      return end;
    };
    const size_t whole = end_within(sample.ids.size()),
                 kept = end_within(std::min(whole, context + 1));
    if (kept <= 1)
      return skipped.add(place);
    if (kept < whole)
      cut.add(place);
    sample.ids.resize(kept);
    sample.is_target.resize(kept);
    samples.push_back(std::move(sample));
  }

  const Pretrained &model;
  const Tokenizer &tokenizer;
  size_t context;
  std::optional<ChatTemplate> chat_template;
};

/// Objects or arrays of them, each on a line or indented over several, as jq prints them.
void read_records(SampleReader &reader, const std::string &path, const std::string &text) {
  std::istringstream stream{text};
  for (size_t line = 1, counted = 0; !(stream >> std::ws).eof();) {
    const auto start = static_cast<size_t>(stream.tellg());
    line += std::count(&text[std::exchange(counted, start)], &text[start], '\n');
    const auto add = [&](const Json &record, const std::string &place) {
      at_place(place + ":", [&] { reader.add_record(record, place); });
    };
    const std::string place = fmt::format("{}:{}", path, line);
    const Json value = at_place(place + ":", [&] {
      check_json_nesting(std::string_view{text}.substr(start));
      return next_value(stream);
    });
    if (!value.is_array())
      add(value, place);
    else
      for (size_t number = 1; const Json &record : value)
        add(record, fmt::format("{}: item {}", line == 1 ? path : place, number++));
  }
}

bool holds_records(const std::string &path, std::string_view text) {
  const std::string extension = extension_of(path);
  if (extension == ".csv" || extension == ".tsv")
    fail("{}: fine-tuning takes plain text or JSON Lines, not a table", path);
  if (extension.find("json") != std::string::npos)
    return true;
  text = trim(text);
  if (is_nested_too_deeply(text))
    return false;
  const Json first =
      Json::parse(text.starts_with('[') ? text : text.substr(0, text.find('\n')), nullptr, false);
  return is_sample(first.is_array() && !first.empty() ? first[0] : first);
}

} // namespace

std::vector<TextSample> read_text_samples(const std::string &path, const Pretrained &model,
                                          size_t context, const Warn &warn) {
  const std::string text = read_text(path);
  require_utf8(text, path);
  SampleReader reader{model, context};
  if (holds_records(path, text)) {
    read_records(reader, path, text);
  } else {
    if (trim(text, "[ \t\n").starts_with('{'))
      warn(path + ": this is read as plain text; if it is JSON, end its name with .jsonl");
    at_place(path + ":",
             [&] { reader.add_text(prompt_tokens(model.required_tokenizer(), text, parsed)); });
  }

  if (!reader.odd_role_notice.empty())
    warn(reader.odd_role_notice);
  for (const auto &[misfits, fate] : {std::pair{&reader.cut, "cut short: the answer ends after"},
                                      {&reader.skipped, "skipped: no answer starts within"}})
    if (misfits->count > 0)
      warn(
          fmt::format("{}: {} the context of {} tokens{}", misfits->first, fate, context,
                      misfits->count > 1 ? fmt::format(" ({} such samples)", misfits->count) : ""));
  if (reader.samples.empty())
    fail("{}: there is nothing to learn from", path);
  return std::move(reader.samples);
}

} // namespace nntrainer
