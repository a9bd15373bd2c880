#include "nntrainer/text/chat_tokens.h"

#include "nntrainer/text/tokenizer.h"

#include <algorithm>

namespace nntrainer {
namespace {

using Span = jinja::Text::Span;

/// Finds the tokens at offsets in the text. Their lengths cannot simply be added up, as tokenizers
/// normalise text and add or drop spaces; so the text before an offset is encoded again.
class TokenFinder {
public:
  TokenFinder(const jinja::Text &text, std::span<const TokenId> ids, const Tokenizer &tokenizer)
      : text{text}, ids{ids}, tokenizer{tokenizer} {}

  /// The first token that does not lie wholly before `offset`, and the first that lies wholly
  /// after.
  std::pair<size_t, size_t> around(size_t offset) const {
    const std::vector<TokenId> before = encode_rendered(text.slice(start, offset), tokenizer);
    // The last few tokens may differ, as they can merge with what follows.
    auto [unmatched, after] = std::ranges::mismatch(before, ids.subspan(start_token));
    ptrdiff_t uncovered = 0;
    for (TokenId id : std::span{unmatched, before.end()})
      uncovered += std::ssize(tokenizer.bytes_of(id));
    for (; uncovered > 0 && after != ids.end(); ++after)
      uncovered -= std::ssize(tokenizer.bytes_of(*after));
    const size_t end = after - ids.begin();
    return {uncovered < 0 ? end - 1 : end, end};
  }

  /// Later searches begin at this special token, the first from `offset` on, as no merge crosses
  /// it.
  void restart_at(size_t token, size_t offset) {
    const size_t found = text.view().find(tokenizer.bytes_of(ids[token]), offset);
    if (found != std::string_view::npos) {
      start = found;
      start_token = token;
    }
  }

private:
  const jinja::Text &text;
  std::span<const TokenId> ids;
  const Tokenizer &tokenizer;
  size_t start = 0, start_token = 0;
};

/// A span for each message, which includes what the template put between its parts.
std::vector<Span> message_spans(const jinja::Text &text) {
  std::vector<Span> spans;
  for (const Span &span : text.spans()) {
    if (span.origin < 0)
      continue;
    if (!spans.empty() && spans.back().origin == span.origin)
      spans.back().end = span.end;
    else
      spans.push_back(span);
  }
  return spans;
}

} // namespace

std::vector<TokenId> encode_rendered(const jinja::Text &text, const Tokenizer &tokenizer) {
  std::vector<Tokenizer::Piece> pieces;
  for (const auto &[begin, end, origin] : text.spans())
    pieces.push_back(
        {std::string{text.view().substr(begin, end - begin)}, origin == jinja::from_template});
  return tokenizer.encode(pieces);
}

AnswerTokens mark_answers(const jinja::Text &text, std::span<const Message> messages,
                          const Tokenizer &tokenizer, size_t most_tokens) {
  const std::vector<TokenId> ids = encode_rendered(text, tokenizer);
  std::vector<bool> is_answer(ids.size());
  TokenFinder finder{text, ids, tokenizer};
  const std::vector<Span> spans = message_spans(text);
  for (size_t i = 0; i < spans.size(); ++i) {
    if (messages[spans[i].origin].role != "assistant")
      continue;
    const size_t first = finder.around(spans[i].begin).first;
    size_t end = finder.around(spans[i].end).second;

    // The turn ends with the first special token before the next message, if there is one.
    const size_t next = i + 1 < spans.size() ? finder.around(spans[i + 1].begin).first : ids.size();
    for (size_t token = end; token < next; ++token) {
      if (tokenizer.is_special(ids[token])) {
        finder.restart_at(token, spans[i].end);
        end = token + 1;
        break;
      }
    }
    for (size_t token = first; token < end; ++token)
      is_answer[token] = true;
    if (first < end && end > most_tokens)
      break;
  }
  return {ids, std::move(is_answer)};
}

} // namespace nntrainer
