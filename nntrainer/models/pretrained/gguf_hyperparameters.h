#pragma once

#include "nntrainer/formats/gguf.h"
#include "nntrainer/models/pretrained/file_tensors.h"
#include "nntrainer/models/pretrained/hyperparameters.h"

// Hyperparameters to and from llama.cpp's metadata.
namespace nntrainer {

using GgufEntries = std::vector<std::pair<std::string, GgufValue>>;

constexpr std::string_view rope_divisors_name = "rope_freqs.weight";

/// The value of a key of any numeric type as a list, which is empty if the key is absent.
std::vector<double> numbers_in(const GgufFile &file, std::string_view key);

/// Some follow from which tensors the file has.
Hyperparameters hyperparameters_of(const GgufFile &file, FileTensors &tensors, const Warn &warn);

/// Throws if GGUF cannot express the model, and warns of what only llama.cpp would get wrong.
GgufEntries gguf_entries(const Hyperparameters &model, const Warn &warn);

/// llama.cpp reads Gemma 3's attention scale from no key, but knows it by the model's size.
float implied_attention_scale(const Hyperparameters &model);

/// What the tensor `rope_divisors_name` holds, by which GGUF expresses Llama 3's scaling. Empty if
/// the model needs none.
std::vector<float> rope_divisors(const Hyperparameters &model);

} // namespace nntrainer
