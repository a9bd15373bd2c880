#include "nntrainer/formats/ini.h"
#include "nntrainer/models/benchmark.h"
#include "test/graph/gradients.h"
#include "test/support/backends.h"
#include "test/support/numbers.h"

#include <algorithm>

namespace nntrainer::test {
namespace {

/// Some layers between an input and a classifier.
Graph graph_of(const std::string &layers, const Cpu &cpu, bool absorb) {
  const std::string ini = "[model]; batch_size=5; [in]; type=input; input_shape=16:21:22;" +
                          layers + "; [flat]; type=flatten; [out]; type=fully_connected; unit=3";
  return {parse_ini(ini_text(ini), "net.ini", [](const auto &) {}),
          {.batch_size = 5, .loss = "mse", .absorb = absorb},
          cpu};
}

/// Gives gammas of both signs, and statistics that are not the neutral ones.
void vary_norms(const Graph &graph, const TensorStore &weights) {
  for (size_t index = 0; index < weights.size(); ++index) {
    const std::span<float> values = weights[index].tensor.values();
    const std::string &name = graph.weights[index].spec.name;
    if (name != "filter" && name != "weight")
      std::ranges::copy(uniform(values.size(), name == "moving_variance" ? 0.5f : -1, 1, index),
                        values.begin());
  }
}

Values inferred(const Graph &graph, Cpu &cpu, bool fuse) {
  TensorStore weights;
  initialize_missing(weights, graph, Random{1});
  vary_norms(graph, weights);
  const RandomBatch data{graph, Random{2}};
  Executor executor{graph, {.fuse = fuse}, weights, cpu};
  executor.forward(data.view().inputs, {}, Random{3});
  const std::span<const float> values = executor.result(graph.outputs[0]).values();
  return {values.begin(), values.end()};
}

/// Sums of thousands of terms near 1, which fusion rounds in another order.
constexpr double tolerance = 1e-4;

using Fusion = BackendTest;
ON_EVERY_BACKEND(Fusion);

TEST_P(Fusion, ANormAbsorbsReluAndMaxPoolingWithoutChangingResults) {
  for (const char *tail : {
           "batch_normalization; activation=relu",
           "batch_normalization; activation=relu; {}2,2; stride=2,2",
           "batch_normalization; {}3,3; stride=2,2; padding=1,1; activation=relu",
           "batch_normalization; {}17,17; activation=tanh",
           "group_normalization; groups=4; activation=relu; {}2,2",
       }) {
    const std::string layers =
        "[conv]; type=conv2d; filters=20; kernel_size=1,1; [norm]; type=" +
        fmt::format(fmt::runtime(tail), "[pool]; type=pooling2d; pooling=max; pool_size=");
    SCOPED_TRACE(layers);
    const Graph fused = graph_of(layers, cpu, true), plain = graph_of(layers, cpu, false);
    EXPECT_TRUE(std::ranges::any_of(
        fused.edges, [](const Edge &edge) { return edge.described_shape.has_value(); }));

    const auto gradients = [&](const Graph &graph) {
      return gradients_of(graph, cpu, {}, 4, [&](const auto &all) { vary_norms(graph, all); });
    };
    const Gradients actual = gradients(fused), expected = gradients(plain);
    EXPECT_NEAR(actual.loss, expected.loss, tolerance * expected.loss);
    EXPECT_TRUE(near(actual.weights, expected.weights, tolerance));
    for (const auto &[name, gradient] : expected.by_weight)
      EXPECT_TRUE(near(actual.by_weight.at(name), gradient, tolerance)) << name;
    EXPECT_TRUE(near(inferred(fused, cpu, true), inferred(plain, cpu, false), tolerance));
  }
}

TEST_P(Fusion, InferenceFoldsABatchNormIntoEveryKindOfConvolution) {
  for (const std::string convolution :
       {"conv2d; kernel_size=1,1", "conv2d; kernel_size=3,3", "depthwiseconv2d; kernel_size=3,3",
        "conv2d; kernel_size=3,3; stride=2,2; disable_bias=true"})
    for (const char *activation : {"none", "relu", "swish"}) {
      const std::string layers = "[conv]; filters=16; type=" + convolution +
                                 "; [norm]; type=batch_normalization; activation=" + activation;
      SCOPED_TRACE(layers);
      const Graph fused = graph_of(layers, cpu, true), plain = graph_of(layers, cpu, false);
      const auto runs_norm = [&](const PlanOptions &options) {
        return std::ranges::any_of(Plan{fused, options}.tasks, [&](const Task &task) {
          return fused.nodes[task.node].name == "norm";
        });
      };
      EXPECT_FALSE(runs_norm({}));
      EXPECT_TRUE(runs_norm({.training = true}));
      EXPECT_TRUE(near(inferred(fused, cpu, true), inferred(plain, cpu, false), tolerance));
    }
}

} // namespace
} // namespace nntrainer::test
