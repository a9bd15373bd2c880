#include "api/src/state.h"
#include "nntrainer/models/language/generation.h"
#include "nntrainer/models/language/prompt_cache.h"
#include "nntrainer/models/language/scoring.h"
#include "nntrainer/models/language/timing.h"
#include "nntrainer/text/chat_template.h"

#include <algorithm>
#include <cmath>

namespace nntr {

namespace engine = nntrainer;

namespace {

engine::Sampling sampling_of(const GenerateOptions &given,
                             const engine::GenerationDefaults &files) {
  const bool samples = given.temperature || given.top_k || given.top_p || given.min_p ||
                       files.do_sample.value_or(false);
  return {.temperature = samples ? given.temperature.value_or(files.temperature.value_or(1)) : 0,
          .top_k = given.top_k.value_or(files.top_k.value_or(0)),
          .top_p = given.top_p.value_or(files.top_p.value_or(1)),
          .min_p = given.min_p.value_or(files.min_p.value_or(0)),
          .repetition_penalty =
              given.repetition_penalty.value_or(files.repetition_penalty.value_or(1)),
          .seed = given.seed};
}

/// The first `fixed` tokens of the prompt are those for the cache file.
Generation run(engine::Decoder &decoder, std::span<const engine::TokenId> prompt, size_t fixed,
               bool is_answer, const GenerateOptions &options,
               const std::function<bool()> &should_stop) {
  engine::check_prompt(decoder, prompt);
  size_t known = prompt.size();
  if (!options.cache_file.empty() && decoder.keep_start_of(prompt) < fixed)
    known = engine::start_from_cache(decoder, prompt.first(fixed), options.cache_file);

  engine::Generated result =
      engine::generate(decoder, prompt,
                       {.sampling = sampling_of(options, decoder.files.generation),
                        .max_tokens = options.max_tokens.value_or(SIZE_MAX),
                        .stop_strings = options.stop,
                        .starts_text = is_answer,
                        .on_text = options.on_text,
                        .should_stop = should_stop});
  using enum Generation::Finish;
  return {std::move(result.text), std::move(result.tokens),
          result.end == engine::Generated::End::Stop     ? Stop
          : result.end == engine::Generated::End::Length ? Length
                                                         : Interrupted,
          prompt.size(), std::min(known, result.cached_tokens)};
}

} // namespace

Generation Model::generate(std::string_view prompt, const GenerateOptions &options) {
  state->expect_idle("generate");
  const State::Call call{*state};
  engine::Decoder &decoder = state->language_model();
  const auto ids = engine::prompt_tokens(decoder.files.required_tokenizer(), prompt,
                                         engine::Tokenizer::Specials::Parsed);
  return run(decoder, ids, ids.size(), prompt.empty(), options,
             call.or_cancelled(options.should_stop));
}

Generation Model::chat(std::span<const Message> messages, const GenerateOptions &options) {
  state->expect_idle("chat");
  const State::Call call{*state};
  engine::Decoder &decoder = state->language_model();
  const engine::Pretrained &files = decoder.files;
  if (files.chat_template.empty())
    engine::fail("{}: the model has no chat template, so it can only continue a text: use generate",
                 files.path);
  if (messages.empty())
    engine::fail("a chat needs at least one message");
  const engine::ChatTemplate format{files.chat_template, files.path + ": chat template",
                                    files.required_tokenizer()};
  std::vector<engine::Message> turns;
  for (const auto &[role, content] : messages)
    turns.push_back({role, content});
  const auto ids = format.encode(turns, true, options.thinking);

  // Some templates fold the system message into the first question, so its tokens are those that
  // no question changes.
  size_t fixed = options.cache_file.empty() ? 0 : ids.size();
  turns.resize(turns.front().role == "system" ? 2 : 1);
  for (const char *question : {"a", "1"})
    if (fixed > 0) {
      turns.back() = {"user", question};
      const auto other = format.encode(turns, true, options.thinking);
      fixed = std::min<size_t>(fixed, std::ranges::mismatch(ids, other).in1 - ids.begin());
    }
  return run(decoder, ids, fixed, true, options, call.or_cancelled(options.should_stop));
}

Perplexity Model::perplexity(std::string_view text, const PerplexityOptions &options) {
  constexpr size_t usual_window = 512;
  state->expect_idle("score a text");
  const State::Call call{*state};
  engine::Decoder &decoder = state->language_model();
  const engine::TextScore score = engine::score_text(
      decoder, text, options.window.value_or(std::min(usual_window, decoder.context())),
      [&](size_t done, size_t windows) {
        call.throw_if_cancelled();
        if (options.on_window)
          options.on_window(done, windows);
      });
  return {std::exp(score.loss_sum / score.tokens), score.tokens};
}

TokenRates Model::benchmark_tokens(const TokenBenchmarkOptions &options) {
  state->expect_idle("time its tokens");
  const auto rate = [&](size_t count, bool as_prompt) -> std::optional<double> {
    if (count == 0)
      return std::nullopt;
    return count / engine::time_tokens(state->language_model(), options.depth, count, as_prompt,
                                       options.seconds);
  };
  return {rate(options.prompt_tokens, true), rate(options.new_tokens, false)};
}

} // namespace nntr
