#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"

#include <cmath>
#include <utility>

namespace nntrainer {
namespace {

/// Turns a unit vector from row to row, which costs far less than a sine for each element. In
/// double, the drift stays below the precision of a float for millions of rows.
void fill_with_waves(const Tensor &table) {
  const size_t rows = table.size(0), width = table.size(1);
  for (size_t column = 0; column < width; column += 2) {
    const double turn = std::pow(10000., -static_cast<double>(column) / static_cast<double>(width));
    const double turn_sin = std::sin(turn), turn_cos = std::cos(turn);
    double sin = 0, cos = 1;
    for (size_t row = 0; row < rows; ++row) {
      table(row, column) = static_cast<float>(sin);
      if (column + 1 < width)
        table(row, column + 1) = static_cast<float>(cos);
      cos = cos * turn_cos - std::exchange(sin, sin * turn_cos + cos * turn_sin) * turn_sin;
    }
  }
}

} // namespace

class PositionalEncoding final : public Layer {
public:
  static constexpr std::string_view type = "positional_encoding";
  static constexpr std::string_view summary =
      "Adds to row t and column j the sine (for even j) or the cosine (for odd j) of "
      "t / 10000^(2·⌊j/2⌋/w).";

  struct Options {
    size_t max_timestep = 0;
  };
  static constexpr std::tuple properties{Property{"max_timestep", &Options::max_timestep,
                                                  required(at_least(1)),
                                                  "The most rows that the input may have"}};

  explicit PositionalEncoding(const Options &options) : max_timestep{options.max_timestep} {}

  void declare(Declaration &d) override {
    x = d.input();
    const Shape in = d.shape(x);
    if (in[2] > max_timestep)
      fail("max_timestep is {}, but must be at least the {} rows of its input: {}", max_timestep,
           in[2], d.describe(x));
    y = d.output_like(x, InPlace::Allowed);
    d.passes_gradient(y, x);
    waves = d.scratch({in[2], in[3]}, Pass::Forward);
  }

  void forward(const Step &s) const override {
    fill_with_waves(s[waves]);
    ops::add(s.cpu, s[x], s[waves], s[y]);
  }

  void backward(const Step &s) const override { ops::copy(s.cpu, s.grad(y), s.grad(x)); }

private:
  size_t max_timestep;
  Slot x, y, waves;
};

template LayerType layer_type<PositionalEncoding>();

} // namespace nntrainer
