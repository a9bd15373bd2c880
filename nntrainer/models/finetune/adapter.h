#pragma once

#include "nntrainer/models/pretrained/architectures.h"
#include "nntrainer/models/pretrained/pretrained.h"

namespace nntrainer {

/// Adds alpha / rank · b · a to a matrix of [outputs, inputs], in the base model's order of rows.
struct LowRankUpdate {
  StoredWeight a; ///< FP32 [rank, inputs]
  StoredWeight b; ///< FP32 [outputs, rank]
  float alpha = 0;

  size_t rank() const { return a.row_count; }
  float scale() const { return alpha / static_cast<float>(rank()); }
};

/// By the name of the layer that each is for.
using Adapter = std::map<std::string, LowRankUpdate, std::less<>>;

/// The matrices of attention and of dense MLPs.
std::vector<WeightSite> adaptable_sites(const Pretrained &base);
std::string layer_of(const WeightSite &site);

struct AdapterShape {
  size_t rank = 8;
  /// By default twice the rank.
  std::optional<float> alpha;
  /// Such as "q" or "down"; empty for all.
  std::vector<std::string> projections;
};

/// Changes nothing yet. It starts as PEFT's do: a within ±1/√inputs, and b zero.
Adapter new_adapter(const Pretrained &base, const AdapterShape &shape, Random random);

/// The adapter beside the base's matrices, as `loraA` and `loraB` of their layers.
Pretrained with_adapter(Pretrained base, const Adapter &adapter);

/// The adapter added into the base's matrices, which become `type` unless they are FP32.
Pretrained merged(Pretrained base, const Adapter &adapter, DataType type);

/// The Frobenius norm of all that the adapter adds.
double norm_of(Cpu &cpu, const Adapter &adapter);

} // namespace nntrainer
