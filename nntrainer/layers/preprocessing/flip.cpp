#include "nntrainer/layers/layer_type.h"

#include <algorithm>

namespace nntrainer {

enum class FlipDirection { Horizontal, Vertical, Both };
constexpr auto names_of(FlipDirection) {
  return choices("horizontal", "vertical", "horizontal_and_vertical");
}

class PreprocessFlip final : public Layer {
public:
  static constexpr std::string_view type = "preprocess_flip";
  static constexpr std::string_view summary =
      "In training, mirrors each sample in each allowed direction with probability ½. Otherwise "
      "y = x.";

  struct Options {
    FlipDirection flip_direction = FlipDirection::Both;
  };
  static constexpr std::tuple properties{Property{"flip_direction", &Options::flip_direction,
                                                  "`horizontal` reverses w, and `vertical` h"}};

  explicit PreprocessFlip(Options options) : direction{options.flip_direction} {}

  void declare(Declaration &d) override {
    x = d.input();
    y = d.output_like(x);
    d.needs_whole_batch();
  }

  void forward(const Step &s) const override { flip(s, s[x], s[y]); }

  void backward(const Step &s) const override { flip(s, s.grad(y), s.grad(x)); }

private:
  void flip(const Step &s, const Tensor &from, const Tensor &to) const {
    const size_t height = from.size(2), width = from.size(3);
    s.cpu.parallel_for(from.size(0), [&](size_t b) {
      Random random = s.random().fork(b);
      const auto flips_unless = [&](FlipDirection only) {
        return s.training && direction != only && random.below(2) == 1;
      };
      const bool horizontal = flips_unless(FlipDirection::Vertical);
      const bool vertical = flips_unless(FlipDirection::Horizontal);

      for (size_t c = 0; c < from.size(1); ++c)
        for (size_t h = 0; h < height; ++h) {
          const std::span row{&from(b, c, vertical ? height - 1 - h : h), width};
          if (horizontal)
            std::ranges::reverse_copy(row, &to(b, c, h));
          else
            std::ranges::copy(row, &to(b, c, h));
        }
    });
  }

  FlipDirection direction;
  Slot x, y;
};

template LayerType layer_type<PreprocessFlip>();

} // namespace nntrainer
