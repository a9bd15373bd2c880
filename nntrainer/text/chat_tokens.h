#pragma once

#include "nntrainer/text/chat_template.h"
#include "nntrainer/text/jinja/text.h"

namespace nntrainer {

/// The ids of a rendered chat, in which only the template's own text can be special tokens.
std::vector<TokenId> encode_rendered(const jinja::Text &text, const Tokenizer &tokenizer);

/// The same ids, with the assistant's answers marked. An origin in `text` is a message's index.
AnswerTokens mark_answers(const jinja::Text &text, std::span<const Message> messages,
                          const Tokenizer &tokenizer, size_t most_tokens);

} // namespace nntrainer
