#include "nntrainer/layers/layer_type.h"
#include "nntrainer/layers/preprocessing/image_fit.h"
#include "nntrainer/tensor/ops/elementwise.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nntrainer {
namespace {

/// y = (x - origin) / unit, or 0 if all values are equal and so give no unit.
void rescale(std::span<const float> x, double origin, double unit, std::span<float> y) {
  const double factor = unit == 0 ? 0 : 1 / unit;
  std::ranges::transform(x, y.begin(),
                         [=](float v) { return static_cast<float>((v - origin) * factor); });
}

void normalize(std::span<const float> x, std::span<float> y) {
  const auto [low, high] = std::ranges::minmax(x);
  rescale(x, low, double{high} - low, y);
}

void standardize(std::span<const float> x, std::span<float> y) {
  const auto n = static_cast<double>(x.size());
  const double mean = std::accumulate(x.begin(), x.end(), 0.0) / n;
  double squares = 0;
  for (float v : x)
    squares += (v - mean) * (v - mean);
  rescale(x, mean, std::sqrt(squares) / n, y);
}

} // namespace

class InputLayer final : public Layer {
public:
  static constexpr std::string_view type = "input";
  static constexpr std::string_view summary =
      "An input of the model, of the shape `input_shape`. With `normalization` or "
      "`standardization`, no gradient passes through it.";

  struct Options : ImageFit {
    bool normalization = false;
    bool standardization = false;
    std::vector<float> mean, deviation;
  };
  static constexpr auto properties = std::tuple_cat(
      std::tuple{
          Property{
              "normalization", &Options::normalization,
              "(x − min) / (max − min), with min and max of the whole batch; 0 if they are equal"},
          Property{"standardization", &Options::standardization,
                   "Then n·d / ‖d‖ for each sample of n values, where d = x − mean: √n times a "
                   "z-score; 0 if all are equal"},
          Property{"mean", &Options::mean,
                   "Is then subtracted: one for all channels, or one for each"},
          Property{"deviation", &Options::deviation, above(0), "Then divides, likewise"}},
      image_fit_properties);

  explicit InputLayer(Options options) : options{std::move(options)} {}

  void declare(Declaration &d) override {
    x = d.input();
    check_image_keys(d.shape(x));
    const bool rescales = options.normalization || options.standardization;
    if (rescales || !options.mean.empty() || !options.deviation.empty())
      y = d.output_like(x);
    else
      y = d.output_view(x, d.shape(x));
    if (rescales)
      d.no_gradient(x);
    if (options.normalization)
      d.needs_whole_batch();
  }

  void forward(const Step &s) const override {
    if (options.normalization)
      normalize(s[x].values(), s[y].values());
    else
      ops::copy(s.cpu, s[x], s[y]);
    if (options.standardization)
      s.cpu.parallel_for(s[y].size(0), [&](size_t b) {
        const std::span<float> sample = s[y].at(0, b).values();
        standardize(sample, sample);
      });
    if (!options.mean.empty())
      ops::subtract(s.cpu, s[y], per_channel(options.mean), s[y]);
    divide(s, s[y], s[y]);
  }

  void backward(const Step &s) const override { divide(s, s.grad(y), s.grad(x)); }

private:
  void check_image_keys(const Shape &in) const {
    for (const auto &[key, count] :
         {std::pair{"mean", options.mean.size()}, {"deviation", options.deviation.size()}})
      if (count > 1 && count != in[1])
        fail("{} has {} values, but the input has {}: {}", key, count, count_of(in[1], "channel"),
             in.sample_text());
    if (options.is_set() && in[1] * in[2] == 1)
      fail("resize and crop need the shape of an image, c:h:w, but the input is flat: {}",
           in.sample_text());
  }

  static Tensor per_channel(const std::vector<float> &values) {
    return {const_cast<float *>(values.data()), {1, values.size(), 1, 1}};
  }

  void divide(const Step &s, const Tensor &from, const Tensor &to) const {
    if (options.deviation.empty())
      ops::copy(s.cpu, from, to);
    else
      ops::divide(s.cpu, from, per_channel(options.deviation), to);
  }

  Options options;
  Slot x, y;
};

template LayerType layer_type<InputLayer>();

} // namespace nntrainer
