#pragma once

#include "nntrainer/layers/convolution/filter_adapter.h"
#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/weight_options.h"
#include "nntrainer/layers/window.h"
#include "nntrainer/tensor/ops/convolution.h"

namespace nntrainer {

/// All convolutions are this layer with other properties. A transposed one runs the gradient of
/// the input forward, and the convolution backward.
class ConvolutionLayer : public Layer {
public:
  struct Form {
    size_t filters;
    Window window;
    /// Empty: one for each channel.
    std::optional<size_t> groups = 1;
    bool one_row = false;
    bool transposed = false;
    LoraOptions lora;
  };

  ConvolutionLayer(const WeightOptions &weights, const Form &form) : weights{weights}, form{form} {}

  void declare(Declaration &d) override;
  void forward(const Step &s) const override;
  void backward(const Step &s) const override;

private:
  size_t checked_groups(const Declaration &d) const;
  ops::ConvolutionEpilogue epilogue_of(const Step &s) const;
  Tensor filter_of(const Step &s) const { return adapter ? adapter->merged(s) : s[filter]; }

  WeightOptions weights;
  Form form;
  ops::Convolution convolution{};
  std::optional<FilterAdapter> adapter;
  Slot x, y, filter, bias, forward_scratch, backward_scratch, folded;
};

} // namespace nntrainer
