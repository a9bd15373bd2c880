#pragma once

#include "nntrainer/layers/layer.h"
#include "nntrainer/layers/lora.h"

namespace nntrainer {

/// LoRA on a filter. Each pass adds the update to a copy of the filter, which costs little beside
/// the convolution and leaves that on its fastest kernel.
class FilterAdapter {
public:
  static constexpr std::tuple properties{
      Property{"lora_rank", &LoraOptions::lora_rank, at_least(1),
               "Freezes `filter` and `bias`, and adds s·(A·B)ᵀ to the filter, from the trained "
               "`loraA` [(c / groups)·kh·kw, rank] and `loraB` [rank, filters]"},
      lora_alpha_property};

  FilterAdapter(Declaration &d, const LoraOptions &options, const WeightOptions &weights,
                Slot filter, Slot x);

  Tensor merged(const Step &s) const;
  /// `find` writes the gradient of the merged filter, over the merged filter.
  void backward(const Step &s, FunctionRef<void(const Tensor &)> find) const;

private:
  Slot filter, room;
  LoraFactors lora;
};

} // namespace nntrainer
