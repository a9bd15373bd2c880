#pragma once

#include "nntrainer/models/pretrained/pretrained.h"

namespace nntrainer {

/// What a memory limit must leave for code, stacks, sampling, and the pieces of files that are
/// mapped at one time.
constexpr size_t program_bytes = size_t{16} << 20;

/// Throws if the model does not know so many positions.
void check_context(const Pretrained &files, size_t tokens);

/// For GraphOptions::stored_type. It refers to `files`.
std::function<std::optional<DataType>(const std::string &)> stored_types(const Pretrained &files);

/// The description, with mixed precision if it does not say and has quantised weights, beside whose
/// rounding that of BF16 is harmless.
Description in_usual_precision(const Pretrained &files);

/// The memory that `load_weights` takes, with the most and the least streaming.
struct WeightBytes {
  size_t least, most;
};
WeightBytes weight_bytes(const Cpu &cpu, const Graph &graph, const Pretrained &files);

/// By name.
using LoadedMatrices = std::map<std::string, HeldTensor>;

/// Packs the matrices that are not `loaded` yet, giving the files' pages back as it goes. Beyond
/// `budget` bytes, experts and then the last layers are streamed. A weight that the files lack
/// stays empty.
TensorStore load_weights(Cpu &cpu, const Graph &graph, const Pretrained &files, size_t budget,
                         const LoadedMatrices &loaded = {});

} // namespace nntrainer
