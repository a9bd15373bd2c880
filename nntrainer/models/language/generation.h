#pragma once

#include "nntrainer/models/language/decoder.h"
#include "nntrainer/text/sampler.h"

namespace nntrainer {

struct GenerationJob {
  Sampling sampling;
  size_t max_tokens = SIZE_MAX;
  std::vector<std::string> stop_strings;
  /// The output starts a text, so a space that the tokenizer puts in front of texts is dropped.
  bool starts_text = false;
  /// Gets the text as it comes, in valid UTF-8. Both may be empty.
  std::function<void(std::string_view)> on_text;
  std::function<bool()> should_stop;
};

struct Generated {
  enum class End { Stop, Length, Interrupted };

  std::string text;
  /// Without an end token.
  std::vector<TokenId> tokens;
  End end = End::Length;
  /// Of the prompt: those that the decoder had already.
  size_t cached_tokens = 0;
};

/// The ids of a text to be continued: with BOS if the model wants one, or if there is no text.
std::vector<TokenId> prompt_tokens(const Tokenizer &tokenizer, std::string_view text,
                                   Tokenizer::Specials specials);

/// Throws unless the prompt fits into the context.
void check_prompt(const Decoder &decoder, std::span<const TokenId> prompt);

/// The prompt and the output together stay within the context.
Generated generate(Decoder &decoder, std::span<const TokenId> prompt, const GenerationJob &job);

} // namespace nntrainer
