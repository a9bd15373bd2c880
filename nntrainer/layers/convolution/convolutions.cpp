#include "nntrainer/layers/convolution/convolution_layer.h"

namespace nntrainer {
namespace {

template <size_t Axes> struct WindowOptions : WeightOptions, LoraOptions {
  using Size = std::conditional_t<Axes == 1, size_t, Extent>;
  static constexpr Size ones = [] {
    if constexpr (Axes == 1)
      return 1;
    else
      return Extent{1, 1};
  }();

  size_t filters = 0;
  Size kernel_size{}, stride = ones, dilation = ones;
  Padding<Axes> padding;
  size_t groups = 1;

  ConvolutionLayer::Form form(std::optional<size_t> group_count, bool transposed) const {
    if constexpr (Axes == 1)
      return {filters,     {{1, kernel_size}, {1, stride}, {1, dilation}, along_width(padding)},
              group_count, true,
              transposed,  *this};
    else
      return {filters, {kernel_size, stride, dilation, padding}, group_count, false, transposed,
              *this};
  }
};

template <class Options>
constexpr std::tuple window_properties{
    Property{"filters", &Options::filters, required(at_least(1)), "Channels of the output"},
    Property{"kernel_size", &Options::kernel_size, required(at_least(1)), "Taps of the window"},
    Property{"stride", &Options::stride, at_least(1), "Distance between windows"},
    Property{"dilation", &Options::dilation, at_least(1), "Distance between taps"},
    Property{"padding", &Options::padding,
             "Zeros around the image. `same` adds what a convolution needs to give ⌈n / stride⌉ "
             "outputs, with the odd one at the end; `causal` (1-D) adds all of that at the start"}};

template <class Options>
constexpr auto ungrouped_properties = std::tuple_cat(window_properties<Options>, weight_properties);

template <class Options>
constexpr auto grouped_properties = std::tuple_cat(
    window_properties<Options>,
    std::tuple{Property{"groups", &Options::groups, at_least(1),
                        "Cuts the channels and the filters into this many separate convolutions"}},
    FilterAdapter::properties, weight_properties);

} // namespace

class Conv2d final : public ConvolutionLayer {
public:
  static constexpr std::string_view type = "conv2d";
  static constexpr std::string_view summary =
      "y[f, i, j] = bias[f] + Σ filter[f, c, r, s]·x[c, i·stride + r·dilation − top, j·stride + "
      "s·dilation − left], where c runs over the channels of f's group. An axis of n gives "
      "⌊(n + padding − (k − 1)·dilation − 1) / stride⌋ + 1. Weights: `filter` "
      "filters:(c / groups):kh:kw, `bias` 1:filters:1:1.";
  using Options = WindowOptions<2>;
  static constexpr auto properties = grouped_properties<Options>;

  explicit Conv2d(const Options &options)
      : ConvolutionLayer{options, options.form(options.groups, false)} {}
};

class Conv1d final : public ConvolutionLayer {
public:
  static constexpr std::string_view type = "conv1d";
  static constexpr std::string_view summary =
      "`conv2d` along w of a c:1:w input. Weights: `filter` filters:(c / groups):1:k, `bias` "
      "1:filters:1:1.";
  using Options = WindowOptions<1>;
  static constexpr auto properties = grouped_properties<Options>;

  explicit Conv1d(const Options &options)
      : ConvolutionLayer{options, options.form(options.groups, false)} {}
};

class DepthwiseConv2d final : public ConvolutionLayer {
public:
  static constexpr std::string_view type = "depthwiseconv2d";
  static constexpr std::string_view summary =
      "`conv2d` with a group for each channel. `filters` is a multiple m of c, and output f reads "
      "channel ⌊f / m⌋. Weights: `filter` filters:1:kh:kw, `bias` 1:filters:1:1.";
  using Options = WindowOptions<2>;
  static constexpr auto properties = ungrouped_properties<Options>;

  explicit DepthwiseConv2d(const Options &options)
      : ConvolutionLayer{options, options.form(std::nullopt, false)} {}
};

class Conv2dTranspose final : public ConvolutionLayer {
public:
  static constexpr std::string_view type = "conv2dtranspose";
  static constexpr std::string_view summary =
      "Adds x[c, i, j]·filter[f, c, r, s] to y[f, i·stride + r·dilation − top, j·stride + "
      "s·dilation − left], which starts as bias[f]. An axis of n gives (n − 1)·stride + "
      "(k − 1)·dilation + 1 − padding; `same` is the padding that `conv2d` would give the input. "
      "Weights: `filter` filters:c:kh:kw, `bias` 1:filters:1:1.";
  using Options = WindowOptions<2>;
  static constexpr auto properties = ungrouped_properties<Options>;

  explicit Conv2dTranspose(const Options &options)
      : ConvolutionLayer{options, options.form(1, true)} {}
};

class Conv1dTranspose final : public ConvolutionLayer {
public:
  static constexpr std::string_view type = "conv1dtranspose";
  static constexpr std::string_view summary =
      "`conv2dtranspose` along w of a c:1:w input. Weights: `filter` filters:c:1:k, `bias` "
      "1:filters:1:1.";
  using Options = WindowOptions<1>;
  static constexpr auto properties = ungrouped_properties<Options>;

  explicit Conv1dTranspose(const Options &options)
      : ConvolutionLayer{options, options.form(1, true)} {}
};

template LayerType layer_type<Conv2d>();
template LayerType layer_type<Conv1d>();
template LayerType layer_type<DepthwiseConv2d>();
template LayerType layer_type<Conv2dTranspose>();
template LayerType layer_type<Conv1dTranspose>();

} // namespace nntrainer
