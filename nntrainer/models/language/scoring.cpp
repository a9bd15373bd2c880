#include "nntrainer/models/language/scoring.h"

#include "nntrainer/models/language/generation.h"
#include "nntrainer/tensor/ops/activation.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/reduce.h"

#include <algorithm>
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

} // namespace nntrainer
