#include "nntrainer/models/language/generation.h"

#include "nntrainer/text/text_stream.h"

#include <algorithm>

namespace nntrainer {

std::vector<TokenId> prompt_tokens(const Tokenizer &tokenizer, std::string_view text,
                                   Tokenizer::Specials specials) {
  std::vector<TokenId> ids = tokenizer.encode(text, specials);
  const auto bos = tokenizer.bos();
  if (bos && (ids.empty() || (tokenizer.adds_bos() && ids.front() != *bos)))
    ids.insert(ids.begin(), *bos);
  return ids;
}

void check_prompt(const Decoder &decoder, std::span<const TokenId> prompt) {
  if (prompt.empty())
    fail("the prompt is empty, and the model has no token that starts a text");
  if (prompt.size() > decoder.context())
    fail("the prompt has {} tokens, but the context holds {}{}", prompt.size(), decoder.context(),
         prompt.size() <= decoder.files.context ? "; ask for a larger context" : "");
}

Generated generate(Decoder &decoder, std::span<const TokenId> prompt, const GenerationJob &job) {
  const Tokenizer &tokenizer = decoder.files.required_tokenizer();
  check_prompt(decoder, prompt);
  Sampler sampler{job.sampling};
  TextStream stream{job.stop_strings};

  Generated result;
  const auto emit = [&](const std::string &text) {
    result.text += text;
    if (job.on_text && !text.empty())
      job.on_text(text);
  };
  // The last token runs again in any case, since logits are not kept.
  result.cached_tokens = decoder.keep_start_of(prompt.first(prompt.size() - 1));
  std::span<const TokenId> pending = prompt.subspan(result.cached_tokens);
  const size_t most = std::min(job.max_tokens, decoder.context() - prompt.size());

  while (result.tokens.size() < most && !stream.stopped()) {
    if (job.should_stop && job.should_stop()) {
      result.end = Generated::End::Interrupted;
      break;
    }
    if (const size_t chunk = decoder.options.chunk; pending.size() > chunk) {
      decoder.append(pending.first(chunk), chunk, [](size_t, const Tensor &) {});
      pending = pending.subspan(chunk);
      continue;
    }
    const std::span<float> logits = decoder.append(pending);
    const TokenId token = sampler.next(logits, decoder.tokens());
    if (std::ranges::count(decoder.files.generation.end_tokens, token) > 0) {
      result.end = Generated::End::Stop;
      break;
    }
    std::string_view bytes = tokenizer.bytes_of(token);
    if (result.tokens.empty() && job.starts_text && tokenizer.adds_leading_space() &&
        bytes.starts_with(' '))
      bytes.remove_prefix(1);
    pending = {&result.tokens.emplace_back(token), 1};
    emit(stream.push(bytes));
  }
  emit(stream.finish());
  if (stream.stopped())
    result.end = Generated::End::Stop;
  return result;
}

} // namespace nntrainer
