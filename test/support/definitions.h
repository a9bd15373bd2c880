#pragma once

#include "test/support/layer_harness.h"
#include "test/support/numbers.h"

#include <cmath>

// Parts for defining a layer's result in double, one row at a time.
namespace nntrainer::test {

using Row = std::vector<double>;

inline Row row_of(const Values &matrix, size_t row, size_t width) {
  return {matrix.data() + row * width, matrix.data() + (row + 1) * width};
}

inline void append(Row &all, const Row &more) { all.insert(all.end(), more.begin(), more.end()); }

/// x·W + b, for a row-major W. The bias may be empty.
inline Row affine(const Row &x, const Values &weight, const Values &bias = {}) {
  Row y(weight.size() / x.size());
  for (size_t column = 0; column < y.size(); ++column) {
    y[column] = bias.empty() ? 0 : bias[column];
    for (size_t i = 0; i < x.size(); ++i)
      y[column] += x[i] * weight[i * y.size() + column];
  }
  return y;
}

inline double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

/// For moderate values. A row of minus infinity gives zeros.
inline Row softmax(Row x) {
  double total = 0;
  for (double &each : x)
    total += each = std::exp(each);
  for (double &each : x)
    each = total > 0 ? each / total : 0;
  return x;
}

/// Gives every weight values from -1 to 1, and returns them.
inline std::vector<Values> randomize_weights(LayerHarness &layer) {
  std::vector<Values> weights;
  for (size_t i = 0; i < layer.weight_count(); ++i)
    layer.set_weight(i, weights.emplace_back(uniform(layer.weight(i).elements(), -1, 1, 100 + i)));
  return weights;
}

/// "weight 3:2, bias 2".
inline std::string weights_text(const LayerHarness &layer) {
  std::string text;
  for (size_t i = 0; i < layer.weight_count(); ++i)
    text += (i ? ", " : "") + layer.weight_name(i) + " " + layer.weight(i).shape().text();
  return text;
}

} // namespace nntrainer::test
