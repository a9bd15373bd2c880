#pragma once

#include "nntrainer/models/language/decoder.h"

// Every position's logits, for the sequences of token ids in a file.
namespace nntrainer {

/// `on_sequence` gets a sequence's number, their total, and its logits.
void predict_logits(Decoder &decoder, const DataSource &source,
                    FunctionRef<void(size_t, size_t, std::span<const float>)> on_sequence);

/// Writes [sequences, tokens, vocabulary], without the first axis if the ids have only one.
void predict_logits_to_npy(Decoder &decoder, const DataSource &source, const std::string &path);

} // namespace nntrainer
