#include "nntrainer/models/language/scoring.h"

#include "nntrainer/models/language/generation.h"
#include "nntrainer/tensor/ops/activation.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"

#include <algorithm>
#include <chrono>
#include <cmath>

namespace nntrainer {
namespace {

/// -log softmax(logits)[token]. It overwrites the logits.
double surprise(Cpu &cpu, const Tensor &logits, TokenId token) {
  float peak = std::ranges::max(logits.values()), total = 0;
  const double gap = peak - logits(token);
  ops::subtract(cpu, logits, {&peak, {1}}, logits);
  ops::activate(cpu, Activation::Exp, logits, logits);
  ops::sum(cpu, logits, {&total, {1}});
  return gap + std::log(total);
}

} // namespace

TextScore score_text(Decoder &decoder, std::string_view text, size_t window,
                     const std::function<void(size_t, size_t)> &on_window) {
  if (window < 4 || window > decoder.context())
    fail("perplexity needs a context of 4 to {} tokens, not {}", decoder.context(), window);
  const Tokenizer &tokenizer = decoder.files.required_tokenizer();
  std::vector<TokenId> ids = prompt_tokens(tokenizer, text, Tokenizer::Specials::AsText);
  if (ids.size() < 2)
    fail("the text has {}, and perplexity needs at least 2", count_of(ids.size(), "token"));
  decoder.files.check_tokens(ids);

  const size_t first_scored = ids.size() < window ? 0 : window / 2;
  window = std::min(window, ids.size());
  TextScore score;
  for (size_t done = 0, windows = ids.size() / window; done < windows;) {
    const std::span<TokenId> part = std::span{ids}.subspan(done * window, window);
    if (tokenizer.adds_bos() && tokenizer.bos())
      part[0] = *tokenizer.bos();
    decoder.rewind(0);
    decoder.append(part.first(window - 1), first_scored, [&](size_t first, const Tensor &logits) {
      for (size_t row = 0; row < logits.size(0); ++row, ++score.tokens)
        score.loss_sum += surprise(decoder.model.cpu, logits.at(0, row), part[first + row + 1]);
    });
    ++done;
    if (on_window)
      on_window(done, windows);
  }
  return score;
}

double time_tokens(Decoder &decoder, size_t depth, size_t count, bool as_prompt, double seconds) {
  if (depth > decoder.context() || count > decoder.context() - depth)
    fail("{} tokens at a depth of {} do not fit into the context of {}", count, depth,
         decoder.context());
  Random random{0};
  std::vector<TokenId> ids(depth + count);
  std::ranges::generate(ids, [&] { return random.bits() % decoder.files.vocabulary; });
  const auto context = std::span{ids}.first(depth), timed = std::span{ids}.subspan(depth);
  decoder.append(context.subspan(decoder.keep_start_of(context)), depth,
                 [](size_t, const Tensor &) {});
  decoder.append(timed.first(1)); // warms up

  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  for (double spent = 0; times.empty() || spent < seconds; spent += times.back()) {
    decoder.rewind(depth);
    const auto start = Clock::now();
    for (size_t first = 0, step = as_prompt ? count : 1; first < count; first += step)
      decoder.append(timed.subspan(first, step));
    times.push_back(std::chrono::duration<double>{Clock::now() - start}.count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

} // namespace nntrainer
