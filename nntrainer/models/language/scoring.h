#pragma once

#include "nntrainer/models/language/decoder.h"

namespace nntrainer {

struct TextScore {
  double loss_sum = 0; ///< in nats
  size_t tokens = 0;   ///< that were predicted
};

/// Scores as llama.cpp does, so that figures compare: the text is cut into windows, each of which
/// starts afresh, and the second half of each is predicted. A shorter text is predicted whole.
/// `on_window` gets the windows done and their total.
TextScore score_text(Decoder &decoder, std::string_view text, size_t window,
                     const std::function<void(size_t, size_t)> &on_window);

} // namespace nntrainer
