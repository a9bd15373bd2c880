#pragma once

#include <cstddef>
#include <cstdint>

namespace nntrainer {

/// Cell (i, j) is a run of channels at `data + origin + i * row_step + j * column_step`.
template <class T> struct Cells {
  T *data;
  ptrdiff_t row_step, column_step;
  ptrdiff_t origin = 0;
};

/// Each output becomes relu(output * scale + bias). All three are optional.
struct BiasAndRelu {
  const float *bias = nullptr; ///< one value for each channel
  bool relu = false;
  const float *scale = nullptr;     ///< likewise
  float ceiling = __builtin_inff(); ///< of the ReLU
};

/// Neighbouring outputs of a depthwise convolution whose windows have the same taps in the image.
struct DepthwiseRun {
  size_t pixels, channels;
  size_t tap_rows, tap_columns;
  /// The first output's window, and the distance to the next one's.
  Cells<const float> window;
  size_t window_step;
  size_t output_step;
};

/// Winograd's F(4×4, 3×3) convolves a tile by multiplying 6×6 transformed cells one by one.
enum class WinogradTransform {
  Input,          ///< 6×6 to 6×6
  Filter,         ///< 3×3 to 6×6
  Output,         ///< 6×6 to 4×4
  OutputGradient, ///< 4×4 to 6×6: the transpose of Output
  FilterGradient, ///< 6×6 to 3×3: the transpose of Filter
};

struct WinogradTile {
  Cells<const float> from;
  Cells<float> to;
  size_t channels; ///< whole vectors
  /// Of a tile of an image, bit i tells whether row or column i is inside. Other cells read as
  /// zero, and are not written.
  uint8_t rows = 0xff, columns = 0xff;
  BiasAndRelu epilogue; ///< of Output
};

struct ConvolutionKernels {
  /// Each output is the sum of its window times the filter, channel by channel.
  void (*depthwise)(const DepthwiseRun &run, Cells<const float> filter, BiasAndRelu epilogue,
                    float *outputs);
  /// Adds each window times its output's gradient to the filter's.
  void (*depthwise_gradient)(const DepthwiseRun &run, const float *output_gradients,
                             Cells<float> filter_gradient);
  void (*winograd)(WinogradTransform transform, const WinogradTile &tile);
};

} // namespace nntrainer
