#pragma once

#include "nntrainer/models/trainer.h"

namespace nntrainer::test {

using Values = std::vector<float>;

/// INI text in which ";" stands for a line end, so that a test's model fits in a few lines.
std::string ini_text(std::string_view compact);

/// A model from such text, named "net.ini", on two threads. Its warnings go to `warnings`.
std::unique_ptr<Model> model_of(std::string_view compact, uint64_t seed = 0,
                                std::vector<std::string> *warnings = nullptr);

/// The same under a memory limit.
std::unique_ptr<Model> limited_model(std::string_view compact, size_t memory_limit);

/// Every weight's values, in the graph's order.
Values all_weights(Model &model);
Values weight_named(Model &model, std::string_view name);

/// The first output for all samples of the inputs' arrays.
Values predictions(Model &model, const std::vector<std::span<const float>> &inputs);

} // namespace nntrainer::test
