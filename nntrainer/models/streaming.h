#pragma once

#include "nntrainer/formats/weight_place.h"

// Weights of a described model that stay in their file. FP32 is mapped, a layer at a time. Tables
// and narrow matrices come in rows and bands, as those of a pretrained language model do.
namespace nntrainer {

/// Leaves in this file the large weights that it holds in their declared type.
LeaveInFile stream_from(const std::string &path);

bool is_streamed_in_bands(const Weight &weight);
/// What all of those take together.
size_t band_memory_bytes(const Cpu &cpu);

/// A streamed weight in a form that stays in memory.
HeldTensor made_resident(Cpu &cpu, const Weight &weight, HeldTensor streamed);

using ByteSink = FunctionRef<void(std::span<const std::byte>)>;
/// Hands over the plain blocks of a streamed weight, part by part.
void read_streamed(Cpu &cpu, const HeldTensor &streamed, ByteSink sink);

} // namespace nntrainer
