#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/tensor.h"

namespace nntrainer::ops {

/// Tap t of output o reads input o * stride + t * dilation - padding, or zero outside the image.
struct ConvolutionAxis {
  size_t input, output;
  size_t taps;
  size_t stride = 1, dilation = 1, padding = 0;
};

/// A cross-correlation from x, b:channels:h:w, to y, b:filters:h':w'; both are channels-last.
/// The filter is filters:(channels / groups):kh:kw, planar or with its first two axes swapped.
struct Convolution {
  size_t channels, filters, groups;
  ConvolutionAxis rows, columns;
};

struct ConvolutionEpilogue {
  Tensor bias;                              ///< one value for each channel of the result, or none
  Activation activation = Activation::None; ///< element-wise, applied last
  Tensor scale; ///< as the bias, but a factor that is applied before it; only for `convolve`
};

/// The floats of scratch that each of the three functions below needs, for up to `batch` samples.
struct ConvolutionScratch {
  size_t forward, input_gradient, filter_gradient;
};
ConvolutionScratch convolution_scratch(const Cpu &cpu, const Convolution &convolution,
                                       size_t batch);

void convolve(Cpu &cpu, const Convolution &convolution, const Tensor &x, const Tensor &filter,
              const Tensor &y, const Tensor &scratch, const ConvolutionEpilogue &epilogue = {});

/// This is also the forward pass of a transposed convolution, hence the epilogue.
void convolve_input_gradient(Cpu &cpu, const Convolution &convolution, const Tensor &dy,
                             const Tensor &filter, const Tensor &dx, const Tensor &scratch,
                             const ConvolutionEpilogue &epilogue = {});

void convolve_filter_gradient(Cpu &cpu, const Convolution &convolution, const Tensor &x,
                              const Tensor &dy, const Tensor &filter_gradient,
                              const Tensor &scratch);

} // namespace nntrainer::ops
