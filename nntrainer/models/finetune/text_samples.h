#pragma once

#include "nntrainer/models/pretrained/pretrained.h"

namespace nntrainer {

/// Tokens that belong together. The first is no target, and the last is one.
struct TextSample {
  std::vector<TokenId> ids;
  /// For each id: whether the model learns to predict it.
  std::vector<bool> is_target;

  /// The last token is only predicted.
  size_t positions() const { return ids.size() - 1; }
};

/// Reads plain text, or JSON Lines with `text`, `prompt` and `completion`, or `messages`, as
/// samples of up to `context` positions. A longer text becomes several; a longer answer is cut, and
/// skipped if nothing of it is left. Every fault names its line.
std::vector<TextSample> read_text_samples(const std::string &path, const Pretrained &model,
                                          size_t context, const Warn &warn);

} // namespace nntrainer
