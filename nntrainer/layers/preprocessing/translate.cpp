#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"

#include <cmath>

namespace nntrainer {
namespace {

/// A shift along an axis that is mirrored at both ends, and so repeats after twice its length.
class MirroredShift {
public:
  MirroredShift(double cells, size_t length) : length{length} {
    const double period = 2 * static_cast<double>(length);
    const double positive = std::fmod(std::fmod(cells, period) + period, period);
    whole = static_cast<size_t>(positive);
    fraction = static_cast<float>(positive - std::floor(positive));
  }

  struct Tap {
    size_t cell;
    float weight;
  };
  /// The two cells between which output `i` lies.
  std::array<Tap, 2> taps(size_t i) const {
    return {{{mirrored(i + whole), 1 - fraction}, {mirrored(i + whole + 1), fraction}}};
  }

private:
  size_t mirrored(size_t i) const {
    if (i >= 2 * length)
      i -= 2 * length;
    return i < length ? i : 2 * length - 1 - i;
  }

  size_t length, whole;
  float fraction;
};

} // namespace

class PreprocessTranslate final : public Layer {
public:
  static constexpr std::string_view type = "preprocess_translate";
  static constexpr std::string_view summary =
      "In training, shifts each sample by U(−r, r)·h and U(−r, r)·w cells, with bilinear "
      "interpolation. Beyond its borders the image is mirrored: b, a | a, b, c | c, b. Otherwise "
      "y = x.";

  struct Options {
    float random_translate = 0;
  };
  static constexpr std::tuple properties{Property{"random_translate", &Options::random_translate,
                                                  required(), "r, as a fraction of the image"}};

  explicit PreprocessTranslate(Options options) : reach{options.random_translate} {}

  void declare(Declaration &d) override {
    x = d.input();
    y = d.output_like(x);
    d.needs_whole_batch();
  }

  void forward(const Step &s) const override {
    if (!s.training)
      return ops::copy(s.cpu, s[x], s[y]);
    ops::fill(s.cpu, 0, s[y]);
    for_each_tap(s, s[x], s[y], [](float &in, float weight, float &out) { out += weight * in; });
  }

  void backward(const Step &s) const override {
    if (!s.training)
      return ops::copy(s.cpu, s.grad(y), s.grad(x));
    ops::fill(s.cpu, 0, s.grad(x));
    for_each_tap(s, s.grad(x), s.grad(y),
                 [](float &in, float weight, float &out) { in += weight * out; });
  }

private:
  /// Calls `visit(cell of in, its weight, cell of out)` four times for each cell of `out`.
  void for_each_tap(const Step &s, const Tensor &in, const Tensor &out, const auto &visit) const {
    const size_t height = in.size(2), width = in.size(3);
    s.cpu.parallel_for(in.size(0), [&](size_t b) {
      Random random = s.random().fork(b);
      const auto draw = [&](size_t length) {
        return MirroredShift{double{reach} * random.uniform(-1, 1) * length, length};
      };
      const MirroredShift down = draw(height), across = draw(width);

      for (size_t c = 0; c < in.size(1); ++c)
        for (size_t h = 0; h < height; ++h)
          for (const auto row : down.taps(h)) {
            float *const in_row = &in(b, c, row.cell), *const out_row = &out(b, c, h);
            for (size_t w = 0; w < width; ++w)
              for (const auto column : across.taps(w))
                visit(in_row[column.cell], row.weight * column.weight, out_row[w]);
          }
    });
  }

  float reach;
  Slot x, y;
};

template LayerType layer_type<PreprocessTranslate>();

} // namespace nntrainer
