#pragma once

#include "nntrainer/layers/declaration.h"
#include "nntrainer/layers/weight_options.h"

namespace nntrainer {

/// The base of the options of a layer in which an adapter s·A·B may train in place of the weights.
struct LoraOptions {
  std::optional<size_t> lora_rank;
  std::optional<float> lora_alpha;

  /// Of the layer's own weights.
  WeightRole base_role() const { return lora_rank ? WeightRole::Adapted : WeightRole::Trained; }
};

constexpr Property lora_alpha_property{"lora_alpha", &LoraOptions::lora_alpha, above(0),
                                       "s = alpha / rank; without it s = 1"};

/// A [in, rank], B [rank, out] and s. A starts as zero, so a new adapter changes nothing.
struct LoraFactors {
  LoraFactors() = default;
  LoraFactors(Declaration &d, const LoraOptions &options, const WeightOptions &weights, size_t in,
              size_t out) {
    const auto matrix = [&](const char *name, const Shape &shape, Initializer initializer) {
      WeightSpec spec = weights.weight(name, shape);
      spec.initializer = initializer;
      spec.use = WeightUse::Exact;
      return d.weight(std::move(spec));
    };
    const size_t rank = *options.lora_rank;
    a = matrix("loraA", {in, rank}, Initializer::Zeros);
    b = matrix("loraB", {rank, out}, Initializer::LecunNormal);
    if (options.lora_alpha)
      scale = *options.lora_alpha / static_cast<float>(rank);
  }

  Slot a, b;
  float scale = 1;
};

} // namespace nntrainer
