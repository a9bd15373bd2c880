#include "test/layers/gradient_check.h"

#include "test/support/numbers.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace nntrainer::test {
namespace {

size_t elements_of(const SlotSpec &slot, size_t batch) {
  return (slot.batched ? slot.shape.with(0, batch) : slot.shape).elements();
}

/// A scalar function of a layer's arguments: its loss, or its outputs weighted at random.
class Objective {
public:
  Objective(const LayerCase &layer, const Kernels *kernels, size_t batch)
      : harness{layer, kernels}, arguments{layer, harness, batch},
        descends_its_sum{layer.type == "constant_derivative"} {
    for (Slot slot : harness.spec().outputs)
      weighting.push_back(uniform(elements_of(harness.spec()[slot], batch), -1, 1, slot.index));
    for (size_t i = 0; i < harness.weight_count(); ++i)
      if (harness.spec()[harness.spec().weights[i]].weight.role == WeightRole::State) {
        const std::span<float> values = harness.weight(i).values();
        initial_state.emplace_back(i, Values(values.begin(), values.end()));
      }
  }

  double operator()() {
    // A training step may change state that its own output depends on, as with centroids.
    for (const auto &[index, values] : initial_state)
      std::ranges::copy(values, harness.weight(index).data());
    const auto outputs = harness.forward(arguments.inputs, true, arguments.label);
    double sum = 0;
    magnitude = 0;
    for (size_t k = 0; k < outputs.size(); ++k)
      for (size_t i = 0; i < outputs[k].size(); ++i) {
        const double term = static_cast<double>(outputs[k][i]) * weighting[k][i];
        sum += term;
        magnitude = std::hypot(magnitude, term);
      }
    if (descends_its_sum)
      sum = std::accumulate(outputs[0].begin(), outputs[0].end(), 0.);
    else if (harness.spec().is_loss)
      magnitude = std::abs(sum = harness.loss());
    return sum;
  }

  LayerHarness::Gradients gradients(Slot only = {}) {
    (*this)();
    return harness.backward(weighting, only);
  }

  LayerHarness harness;
  RandomArguments arguments;
  /// The size of the terms of the last value, which sets its rounding error.
  double magnitude = 0;

private:
  /// That loss reports a constant, and its gradient is that of the sum of its output.
  bool descends_its_sum;
  std::vector<Values> weighting;
  std::vector<std::pair<size_t, Values>> initial_state;
};

/// Checks a sample of the elements of one argument.
void check_argument(Objective &objective, std::span<float> argument, const Values &gradient) {
  constexpr size_t most_checked = 24;
  std::vector<size_t> order(argument.size());
  std::iota(order.begin(), order.end(), 0);
  Random{3}.shuffle(order);
  order.resize(std::min(order.size(), most_checked));

  ASSERT_EQ(gradient.size(), argument.size());
  ASSERT_TRUE(std::ranges::all_of(gradient, [](float g) { return std::isfinite(g); }));
  double scale = 0;
  for (float g : gradient)
    scale = std::max<double>(scale, std::abs(g));

  const double centre = objective();
  size_t kinks = 0;
  for (size_t i : order) {
    const float original = argument[i];
    constexpr float step = 1.f / 256;
    const auto slope_to = [&](float moved) {
      argument[i] = moved;
      const double value = objective();
      argument[i] = original;
      return (value - centre) / (static_cast<double>(moved) - original);
    };
    const double right = slope_to(original + step), left = slope_to(original - step);
    // Half a percent covers the central difference's own error; the rest is a few float roundings
    // of the objective, divided by the step.
    const double tolerance = 5e-3 * scale + 4e-7 * std::max(objective.magnitude, 0.1) / step;
    if (std::abs((left + right) / 2 - gradient[i]) <= tolerance)
      continue;
    // Across a kink, as of ReLU or a maximum, the slope lies between those of the two sides.
    ++kinks;
    EXPECT_TRUE(gradient[i] >= std::min(left, right) - tolerance &&
                gradient[i] <= std::max(left, right) + tolerance)
        << "element " << i << ": backward gives " << gradient[i] << ", differences " << left
        << " and " << right;
  }
  EXPECT_LE(kinks, 1 + order.size() / 4) << "too few elements match the central difference";
}

} // namespace

RandomArguments::RandomArguments(const LayerCase &layer, LayerHarness &harness, size_t batch) {
  const LayerSpec &spec = harness.spec();
  for (size_t i = 0; i < spec.inputs.size(); ++i) {
    const size_t elements = elements_of(spec[spec.inputs[i]], batch);
    if (std::ranges::find(layer.indices, i) == layer.indices.end()) {
      inputs.push_back(uniform(elements, layer.low, layer.high, 100 + i));
      continue;
    }
    for (float &index :
         inputs.emplace_back(uniform(elements, 0, static_cast<float>(layer.index_limit), 100 + i)))
      index = std::floor(index);
  }

  for (size_t i = 0; i < spec.weights.size(); ++i)
    if (const WeightSpec &weight = spec[spec.weights[i]].weight; weight.role != WeightRole::State)
      harness.set_weight(i, uniform(weight.shape.elements(), -0.8f, 0.8f, 200 + i));

  if (!spec.label)
    return;
  const SlotSpec &slot = spec[spec.label];
  label = uniform(elements_of(slot, batch), 0.05f, 0.95f, 300);
  if (slot.label_kind == LabelKind::Tokens)
    for (float &token :
         label = uniform(label.size(), -1, static_cast<float>(layer.index_limit), 300))
      token = std::floor(token);
  for (size_t row = 0; slot.label_kind == LabelKind::Classes && row < label.size();
       row += slot.shape.back()) {
    const auto values = std::span{label}.subspan(row, slot.shape.back());
    const float total = std::accumulate(values.begin(), values.end(), 0.f);
    for (float &value : values)
      value /= total;
  }
}

void check_gradients(const LayerCase &layer, const Kernels *kernels, size_t batch) {
  Objective objective{layer, kernels, batch};
  const LayerSpec &spec = objective.harness.spec();
  ASSERT_TRUE(std::isfinite(objective()));
  const auto all = objective.gradients();

  // Each gradient must also come out the same when the others are pruned.
  for (size_t i = 0; i < spec.inputs.size(); ++i) {
    if (!has_gradient(spec[spec.inputs[i]]))
      continue;
    SCOPED_TRACE(testing::Message() << "input " << i);
    check_argument(objective, objective.arguments.inputs[i], all.inputs[i]);
    EXPECT_TRUE(near(objective.gradients(spec.inputs[i]).inputs[i], all.inputs[i], 1e-5));
  }
  for (size_t i = 0; i < spec.weights.size(); ++i) {
    if (!has_gradient(spec[spec.weights[i]]))
      continue;
    SCOPED_TRACE(objective.harness.weight_name(i));
    check_argument(objective, objective.harness.weight(i).values(), all.weights[i]);
    EXPECT_TRUE(near(objective.gradients(spec.weights[i]).weights[i], all.weights[i], 1e-5));
  }
}

} // namespace nntrainer::test
