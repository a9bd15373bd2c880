#include "nntrainer/text/chat_template.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"
#include "nntrainer/text/chat_tokens.h"
#include "nntrainer/text/jinja/template.h"
#include "nntrainer/text/tokenizer.h"

#include <algorithm>

namespace nntrainer {
namespace {

using jinja::Text;

/// Phi-4 spells its special tokens as `'<|' + role + '|>'`. These few words are nobody's input, so
/// they count as the template's own.
Text role_text(std::string_view role) {
  const bool is_standard = std::ranges::count(standard_roles, role) > 0;
  return Text{role, is_standard ? jinja::from_template : jinja::from_elsewhere};
}

jinja::List message_list(std::span<const Message> messages) {
  jinja::List list;
  for (const Message &message : messages) {
    const auto origin = static_cast<jinja::Origin>(list.items.size());
    list.items.emplace_back(jinja::Dict{{{Text{"role"}, role_text(message.role)},
                                         {Text{"content"}, Text{message.content, origin}}}});
  }
  return list;
}

} // namespace

struct ChatTemplate::State {
  Text render(std::span<const Message> messages, bool add_generation_prompt,
              std::optional<bool> enable_thinking) const {
    return at_place(place, [&] {
      if (messages.empty())
        fail("there are no messages to render");
      jinja::Dict variables;
      for (const auto &[name, token] :
           {std::pair{"bos_token", tokenizer.bos()}, {"eos_token", tokenizer.eos()}})
        if (token)
          variables.set(Text{name}, Text{tokenizer.bytes_of(*token)});
      variables.set(Text{"tools"}, nullptr);
      variables.set(Text{"documents"}, nullptr);
      if (enable_thinking)
        variables.set(Text{"enable_thinking"}, *enable_thinking);
      variables.set(Text{"messages"}, message_list(messages));
      variables.set(Text{"add_generation_prompt"}, add_generation_prompt);
      return program.render(variables);
    });
  }

  jinja::Template program;
  std::string place;
  Tokenizer tokenizer;
};

ChatTemplate::ChatTemplate(std::string_view source, std::string place, Tokenizer tokenizer) {
  if (!place.ends_with(':'))
    place += ':';
  if (trim(source).empty())
    fail("{} the chat template is empty", place);
  jinja::Template program = at_place(place, [&] { return jinja::Template{source}; });
  state = std::make_shared<const State>(
      State{std::move(program), std::move(place), std::move(tokenizer)});
}

std::string ChatTemplate::render(std::span<const Message> messages, bool add_generation_prompt,
                                 std::optional<bool> enable_thinking) const {
  return std::string{state->render(messages, add_generation_prompt, enable_thinking).view()};
}

std::vector<TokenId> ChatTemplate::encode(std::span<const Message> messages,
                                          bool add_generation_prompt,
                                          std::optional<bool> enable_thinking) const {
  return encode_rendered(state->render(messages, add_generation_prompt, enable_thinking),
                         state->tokenizer);
}

AnswerTokens ChatTemplate::encode_with_answers(std::span<const Message> messages,
                                               size_t most_tokens) const {
  return mark_answers(state->render(messages, false, std::nullopt), messages, state->tokenizer,
                      most_tokens);
}

} // namespace nntrainer
