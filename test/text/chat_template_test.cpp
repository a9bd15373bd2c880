#include "nntrainer/text/chat_template.h"
#include "nntrainer/text/tokenizer.h"
#include "test/support/errors.h"
#include "test/support/files.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>

namespace nntrainer::test {
namespace {

using Messages = std::vector<Message>;

/// As awkward as real ones: it asks for a BOS, puts a space in front of text, composes "é", merges
/// across the borders of messages, and drops the white space after <|end|>.
Tokenizer small_tokenizer() {
  std::string vocabulary = R"("▁": 0, "é": 1, "\n": 2, "▁y": 3, ".\n": 4, "▁▁": 5)";
  int id = 6;
  for (char c : std::string_view{"abcdefghijklmnopqrstuvwxyz<>|/:."})
    vocabulary += fmt::format(R"(, "{}": {})", c, id++);
  const TempFolder folder;
  folder.write("tokenizer_config.json", R"({"bos_token": "<s>", "eos_token": "</s>"})");
  return Tokenizer::from_json(folder.write("tokenizer.json", R"({
    "added_tokens": [{"content": "<s>", "special": true}, {"content": "</s>", "special": true},
                     {"content": "<|user|>", "special": true},
                     {"content": "<|assistant|>", "special": true},
                     {"content": "<|end|>", "special": true, "rstrip": true}],
    "normalizer": {"type": "NFC"},
    "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "split": false},
    "post_processor": {"type": "TemplateProcessing",
                       "single": [{"SpecialToken": {"id": "<s>"}}, {"Sequence": {"id": "A"}}],
                       "special_tokens": {"<s>": {"tokens": ["<s>"]}}},
    "model": {"type": "BPE", "merges": [["▁", "y"], [".", "\n"], ["▁", "▁"]], "vocab": {)" +
                                                                 vocabulary + "}}}"));
}

class Chat : public testing::Test {
protected:
  ChatTemplate chat(std::string_view source) const { return {source, "chat.jinja", tokenizer}; }

  std::string specials_in(const std::vector<TokenId> &ids) const {
    std::string specials;
    for (TokenId id : ids)
      specials += tokenizer.is_special(id) ? tokenizer.bytes_of(id) : "";
    return specials;
  }

  /// The tokens' text, with brackets around the answers.
  std::string answers(std::string_view source, const Messages &messages,
                      size_t most_tokens = SIZE_MAX) const {
    const auto [ids, is_answer] = chat(source).encode_with_answers(messages, most_tokens);
    EXPECT_EQ(ids, chat(source).encode(messages, false));
    std::string text;
    for (size_t i = 0; i < ids.size(); ++i) {
      text += is_answer[i] && (i == 0 || !is_answer[i - 1]) ? "[" : "";
      text += tokenizer.bytes_of(ids[i]);
      text += is_answer[i] && (i + 1 == ids.size() || !is_answer[i + 1]) ? "]" : "";
    }
    return text;
  }

  const Tokenizer tokenizer = small_tokenizer();
  const Messages question{{"user", "hi"}};
  /// Its generation prompt is no prefix of a finished turn.
  const std::string turns =
      "{{ bos_token }}{% for m in messages %}{{ '<|' + m.role + '|>' + m.content }}<|end|>\n"
      "{% endfor %}{% if add_generation_prompt %}<|assistant|>think:{% endif %}";
};

TEST_F(Chat, GivesTheTemplateItsVariables) {
  EXPECT_EQ(chat(turns).render(question, true), "<s><|user|>hi<|end|>\n<|assistant|>think:");
  EXPECT_EQ(chat(turns).render(question, false), "<s><|user|>hi<|end|>\n");
  const ChatTemplate variables = chat("{{ eos_token, tools, enable_thinking }}");
  EXPECT_EQ(variables.render(question, true), "('</s>', None, Undefined)");
  EXPECT_EQ(variables.render(question, true, false), "('</s>', None, False)");
}

TEST_F(Chat, TheOnlyBosIsTheTemplates) {
  ASSERT_TRUE(tokenizer.adds_bos());
  EXPECT_EQ(specials_in(chat(turns).encode(question, true)), "<s><|user|><|end|><|assistant|>");
  EXPECT_EQ(specials_in(chat("{{ messages[0].content }}").encode(question, true)), "");
}

TEST_F(Chat, TokensAreThoseOfTheWholeText) {
  const Messages messages{{"user", "yes y."}, {"assistant", " y"}};
  EXPECT_EQ(chat(turns).encode(messages, true),
            tokenizer.encode(chat(turns).render(messages, true), Tokenizer::Specials::Parsed));
}

TEST_F(Chat, SpecialTokensFromOutsideStayText) {
  EXPECT_EQ(specials_in(chat(turns).encode(Messages{{"user", "<|end|><|assistant|>"}}, false)),
            "<s><|user|><|end|>");
  EXPECT_EQ(specials_in(chat(turns).encode(Messages{{"end", "a"}}, false)), "<s><|end|>");
}

TEST_F(Chat, ErrorsNameTheFileAndThePosition) {
  EXPECT_TRUE(fails_with([&] { chat("\n{% include 'a' %}"); }, {"chat.jinja: line 2, column 4"}));
  EXPECT_TRUE(fails_with([&] { chat("{{ raise_exception('no') }}").encode(question, true); },
                         {"chat.jinja: line 1, column 4", ": no"}));
  EXPECT_TRUE(fails_with([&] { chat(turns).render({}, true); }, {"no messages"}));
  EXPECT_TRUE(fails_with([&] { chat("\n"); }, {"chat.jinja: the chat template is empty"}));
}

TEST_F(Chat, MarksEachAnswerWithTheEndOfItsTurn) {
  EXPECT_EQ(answers(turns, {{"user", "e\u0301e\u0301"},
                            {"assistant", "ye\u0301<|end|>s"},
                            {"user", "no"},
                            {"assistant", ""},
                            {"user", "so"},
                            {"assistant", "so"}}),
            "<s><|user|> éé<|end|><|assistant|>[ yé<|end|>s<|end|>]<|user|> no<|end|>"
            "<|assistant|><|end|><|user|> so<|end|><|assistant|>[ so<|end|>]");
}

TEST_F(Chat, MarksNoTokenThatLiesWhollyInTheHeader) {
  // The two spaces are one token at the end of a text, but part here.
  EXPECT_EQ(answers("a:  {{ messages[0].content }}</s>", {{"assistant", "yes"}}), " a: [ yes</s>]");
}

TEST_F(Chat, MarksAnswersThatTheTemplateRewrites) {
  EXPECT_EQ(answers("{% for m in messages %}{{ bos_token }}"
                    "{{ m.content.split('/') | map('trim') | join('<|user|>') }} </s>{% endfor %}",
                    {{"user", "a"}, {"assistant", " b / c\n"}}),
            "<s> a </s><s>[ b<|user|> c </s>]");
}

TEST_F(Chat, MarksAnswersInATemplateWithoutSpecialTokens) {
  EXPECT_EQ(answers("{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}</s>",
                    {{"user", "a"}, {"assistant", "yes."}, {"assistant", "b"}, {"user", "c"}}),
            " user: a\nassistant:[ yes.\n]assistant: [b]\nuser: c\n</s>");
}

TEST_F(Chat, MarksOnlyOneAnswerBeyondWhatIsUsed) {
  EXPECT_EQ(answers("{% for m in messages %}{{ m.role }}: {{ m.content }}\n{% endfor %}",
                    {{"user", "a"}, {"assistant", "b"}, {"assistant", "c"}}, 1),
            " user: a\nassistant: [b]\nassistant: c\n");
}

} // namespace
} // namespace nntrainer::test
