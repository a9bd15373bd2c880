#pragma once

#include "nntrainer/text/token.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nntrainer {

class Tokenizer;

inline constexpr std::string_view standard_roles[] = {"system", "developer", "user", "assistant",
                                                      "tool"};

struct Message {
  std::string role, content;
};

/// A conversation to train on.
struct AnswerTokens {
  std::vector<TokenId> ids;
  std::vector<bool> is_answer; ///< for each id: part of an answer, or the token that ends its turn
};

/// A model's own Jinja template, which turns messages into its prompt. Only the template's own text
/// can become special tokens: what comes from a message stays text.
class ChatTemplate {
public:
  /// Errors start with `place`, and give the line and column within `source`.
  ChatTemplate(std::string_view source, std::string place, Tokenizer tokenizer);

  /// The text that transformers' `apply_chat_template` gives. Without `enable_thinking`, the
  /// template finds that variable undefined.
  std::string render(std::span<const Message> messages, bool add_generation_prompt,
                     std::optional<bool> enable_thinking = {}) const;

  /// The ids of that text. As in transformers, a BOS comes from the template alone.
  std::vector<TokenId> encode(std::span<const Message> messages, bool add_generation_prompt,
                              std::optional<bool> enable_thinking = {}) const;

  /// The ids of a finished conversation, with the assistant's answers marked. Without special
  /// tokens between turns, each answer costs as much as all text before it, so the first that ends
  /// beyond `most_tokens` is the last to be marked.
  AnswerTokens encode_with_answers(std::span<const Message> messages,
                                   size_t most_tokens = SIZE_MAX) const;

private:
  struct State;
  std::shared_ptr<const State> state;
};

} // namespace nntrainer
