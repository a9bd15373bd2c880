#pragma once

#include "nntrainer/models/language/decoder.h"

namespace nntrainer {

/// Makes `tokens` the decoder's sequence. It takes from the file what it can, and rewrites the file
/// if that was not all. A cache that is damaged or of another model is replaced with a warning; a
/// file that is no cache is an error.
/// Returns how many of them it did not have to run.
size_t start_from_cache(Decoder &decoder, std::span<const TokenId> tokens, const std::string &path);

} // namespace nntrainer
