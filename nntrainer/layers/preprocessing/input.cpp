#include "nntrainer/layers/layer_type.h"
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
      "An input of the model, of the shape `input_shape`. With either option, no gradient passes "
      "through it.";

  struct Options {
    bool normalization = false;
    bool standardization = false;
  };
  static constexpr std::tuple properties{
      Property{"normalization", &Options::normalization,
               "(x − min) / (max − min), with min and max of the whole batch; 0 if they are equal"},
      Property{"standardization", &Options::standardization,
               "Then n·d / ‖d‖ for each sample of n values, where d = x − mean: √n times a "
               "z-score; 0 if all are equal"}};

  explicit InputLayer(Options options) : options{options} {}

  void declare(Declaration &d) override {
    x = d.input();
    if (options.normalization || options.standardization) {
      y = d.output_like(x);
      d.no_gradient(x);
    } else {
      y = d.output_view(x, d.shape(x));
    }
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
  }

  void backward(const Step &s) const override { ops::copy(s.cpu, s.grad(y), s.grad(x)); }

private:
  Options options;
  Slot x, y;
};

template LayerType layer_type<InputLayer>();

} // namespace nntrainer
