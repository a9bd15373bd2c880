#pragma once

#include "nntrainer/formats/gguf.h"
#include "nntrainer/text/tokenizer.h"

namespace nntrainer {

/// The `tokenizer.ggml.*` keys as llama.cpp wants them, with unused tokens up to
/// `vocabulary_size`. Throws if GGUF cannot express the tokenizer.
std::vector<std::pair<std::string, GgufValue>> gguf_metadata(const Tokenizer &tokenizer,
                                                             size_t vocabulary_size);

} // namespace nntrainer
