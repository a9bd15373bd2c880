#include "nntrainer/layers/layer_type.h"
#include "nntrainer/tensor/ops/elementwise.h"

#include <algorithm>
#include <cmath>

namespace nntrainer {
namespace {

/// The i-th sample of a batch, or row of a matrix.
std::span<float> item(const Tensor &items, size_t i) { return items.at(0, i).values(); }

float distance(std::span<const float> a, std::span<const float> b) {
  double squares = 0;
  for (size_t i = 0; i < a.size(); ++i)
    squares += (double{a[i]} - b[i]) * (double{a[i]} - b[i]);
  return static_cast<float>(std::sqrt(squares));
}

} // namespace

class CentroidKnn final : public Layer {
public:
  static constexpr std::string_view type = "centroid_knn";
  static constexpr std::string_view summary =
      "Scores each class by −‖x − centroid‖₂, giving 1:1:C; a class with no sample yet gets the "
      "lowest float. A training step first adds each sample to the running mean of the class of "
      "its label. Weights, which no optimizer changes: `map` [C, c·h·w], `num_samples` [C].";

  struct Options {
    size_t num_class = 0;
  };
  static constexpr std::tuple properties{
      Property{"num_class", &Options::num_class, required(at_least(1)), "C"}};

  explicit CentroidKnn(Options options) : classes{options.num_class} {}

  void declare(Declaration &d) override {
    x = d.input();
    const size_t batch = d.shape(x)[0], features = d.shape(x).elements() / batch;
    y = d.output({batch, 1, 1, classes});
    label = d.label(d.shape(y), LabelKind::Classes);
    centroids = d.weight({.name = "map", .shape = {classes, features}, .role = WeightRole::State});
    counts = d.weight({.name = "num_samples", .shape = {classes}, .role = WeightRole::State});
    centroid_gradient = d.scratch({features}, Pass::Backward);
    d.keep_for_backward(x);
    d.needs_whole_batch();
  }

  void forward(const Step &s) const override {
    if (s.training && s[label])
      learn(s);
    s.cpu.parallel_for(s[x].size(0), [&](size_t b) {
      for (size_t k = 0; k < classes; ++k)
        item(s[y], b)[k] = s[counts](k) == 0 ? std::numeric_limits<float>::lowest()
                                             : -distance(item(s[x], b), item(s[centroids], k));
    });
  }

  void backward(const Step &s) const override {
    ops::fill(s.cpu, 0, s.grad(x));
    for (size_t k = 0; k < classes; ++k)
      if (s[counts](k) != 0)
        add_gradient_of_class(s, k);
  }

private:
  size_t class_of(const Step &s, size_t b) const {
    const std::span<float> row = item(s[label], b);
    return std::ranges::max_element(row) - row.begin();
  }

  void learn(const Step &s) const {
    for (size_t b = 0; b < s[x].size(0); ++b) {
      const size_t k = class_of(s, b);
      const std::span<float> sample = item(s[x], b), mean = item(s[centroids], k);
      const float count = ++s[counts](k);
      for (size_t i = 0; i < mean.size(); ++i)
        mean[i] += (sample[i] - mean[i]) / count;
    }
  }

  void add_gradient_of_class(const Step &s, size_t k) const {
    const std::span<float> centroid = item(s[centroids], k), pull = s[centroid_gradient].values();
    std::ranges::fill(pull, 0.f);
    for (size_t b = 0; b < s[x].size(0); ++b) {
      const std::span<float> sample = item(s[x], b), dx = item(s.grad(x), b);
      const float length = distance(sample, centroid);
      const float factor = length == 0 ? 0 : item(s.grad(y), b)[k] / length;
      for (size_t i = 0; i < pull.size(); ++i) {
        const float term = factor * (sample[i] - centroid[i]);
        dx[i] -= term;
        pull[i] += term;
      }
    }
    // The samples that this step added to the mean have each moved it a little.
    for (size_t b = 0; s.training && s[label] && b < s[x].size(0); ++b)
      if (class_of(s, b) == k)
        ops::scale(s.cpu, s[centroid_gradient], 1 / s[counts](k),
                   s.grad(x).at(0, b).reshaped({pull.size()}), ops::Write::Add);
  }

  size_t classes;
  Slot x, y, label, centroids, counts, centroid_gradient;
};

template LayerType layer_type<CentroidKnn>();

} // namespace nntrainer
