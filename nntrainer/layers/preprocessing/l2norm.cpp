#include "nntrainer/layers/layer_type.h"

#include <cmath>

namespace nntrainer {
namespace {

double dot(const float *a, const float *b, size_t n) {
  double sum = 0;
  for (size_t i = 0; i < n; ++i)
    sum += double{a[i]} * b[i];
  return sum;
}

} // namespace

class PreprocessL2Norm final : public Layer {
public:
  static constexpr std::string_view type = "preprocess_l2norm";
  static constexpr std::string_view summary = "y = x / (‖x‖₂ + ε) along the last axis.";

  struct Options {
    float epsilon = 0.001f;
  };
  static constexpr std::tuple properties{Property{"epsilon", &Options::epsilon, above(0), "ε"}};

  explicit PreprocessL2Norm(Options options) : epsilon{options.epsilon} {}

  void declare(Declaration &d) override {
    x = d.input();
    y = d.output_like(x, InPlace::Allowed);
    d.keep_for_backward(x);
  }

  void forward(const Step &s) const override {
    for_each_row(s, [&](size_t start, size_t n, double norm) {
      const float *in = s[x].data() + start;
      float *out = s[y].data() + start;
      const double scale = 1 / (norm + epsilon);
      for (size_t i = 0; i < n; ++i)
        out[i] = static_cast<float>(in[i] * scale);
    });
  }

  void backward(const Step &s) const override {
    for_each_row(s, [&](size_t start, size_t n, double norm) {
      const float *in = s[x].data() + start, *dy = s.grad(y).data() + start;
      float *dx = s.grad(x).data() + start;
      const double scale = 1 / (norm + epsilon);
      const double along_x = norm == 0 ? 0 : dot(in, dy, n) * scale / norm;
      for (size_t i = 0; i < n; ++i)
        dx[i] = static_cast<float>((dy[i] - along_x * in[i]) * scale);
    });
  }

private:
  /// Calls `visit(offset of the row, its length, its norm)`.
  void for_each_row(const Step &s, FunctionRef<void(size_t, size_t, double)> visit) const {
    const size_t n = s[x].size(3);
    s.cpu.parallel_for(s[x].elements() / n, [&](size_t row) {
      const float *in = s[x].data() + row * n;
      visit(row * n, n, std::sqrt(dot(in, in, n)));
    });
  }

  float epsilon;
  Slot x, y;
};

template LayerType layer_type<PreprocessL2Norm>();

} // namespace nntrainer
