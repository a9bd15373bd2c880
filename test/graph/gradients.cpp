#include "test/graph/gradients.h"

#include "nntrainer/models/benchmark.h"

#include <algorithm>
#include <cmath>

namespace nntrainer::test {

Gradients gradients_of(const Graph &graph, Cpu &cpu, PlanOptions options, size_t samples,
                       const std::function<void(const TensorStore &)> &change) {
  TensorStore weights;
  initialize_missing(weights, graph, Random{1});
  if (change)
    change(weights);

  const RandomBatch data{graph, Random{2}};
  const auto shortened = [&](std::span<const Tensor> tensors) {
    std::vector<Tensor> views;
    for (const Tensor &tensor : tensors)
      views.push_back(tensor.slice(0, 0, samples));
    return views;
  };
  const auto inputs = shortened(data.view().inputs), labels = shortened(data.view().labels);

  options.training = true;
  Executor executor{graph, options, weights, cpu};
  Gradients result{executor.forward(inputs, labels, Random{3})};
  executor.backward([&](size_t weight, const Tensor &gradient) {
    result.by_weight[graph.weights[weight].name()].assign(gradient.values().begin(),
                                                          gradient.values().end());
  });
  for (const HeldTensor &weight : weights)
    std::ranges::copy(weight.tensor.values(), std::back_inserter(result.weights));
  return result;
}

double relative_distance(const Gradients &from, const Gradients &to) {
  double squares = 0, differences = 0;
  for (const auto &[name, values] : from.by_weight)
    for (size_t i = 0; const double value : values) {
      squares += value * value;
      differences += std::pow(value - to.by_weight.at(name)[i++], 2);
    }
  return std::sqrt(differences / (squares + 1e-20));
}

} // namespace nntrainer::test
