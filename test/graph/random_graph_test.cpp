#include "nntrainer/formats/ini.h"
#include "test/graph/gradients.h"
#include "test/support/numbers.h"

#include <algorithm>

namespace nntrainer::test {
namespace {

/// Each block keeps the shape 4:4:4. {0} is its name, and {1} and {2} are earlier blocks.
constexpr std::string_view blocks[] = {
    "[{0}]; type=conv2d; filters=4; kernel_size=3,3; padding=same; input_layers={1}",
    "[{0}]; type=depthwiseconv2d; filters=4; kernel_size=3,3; padding=same; input_layers={1}",
    "[{0}]; type=fully_connected; unit=4; input_layers={1}",
    "[{0}]; type=fully_connected; unit=4; input_layers={1}; shared_from=b0",
    "[{0}]; type=fully_connected; unit=4; input_layers={1}; trainable=false",
    "[{0}]; type=fully_connected; unit=4; input_layers={1}; lora_rank=2",
    "[{0}]; type=batch_normalization; input_layers={1}",
    "[{0}]; type=batch_normalization; axis=2; input_layers={1}",
    "[{0}]; type=layer_normalization; axis=1,3; input_layers={1}",
    "[{0}]; type=pooling2d; pooling=average; pool_size=2,2; padding=same; input_layers={1}",
    "[{0}]; type=activation; input_layers={1}; activation=sigmoid",
    "[{0}]; type=dropout; dropout_rate=0.3; input_layers={1}",
    "[{0}]; type=identity; input_layers={1}",
    "[{0}]; type=permute; direction=3,1,2; input_layers={1}",
    "[{0}]; type=channel_shuffle; split_number=2; input_layers={1}",
    "[{0}]; type=addition; input_layers={1},{2}",
    "[{0}]; type=addition; input_layers={2},{1},{2}",
    "[{0}]; type=subtract; input_layers={1},{2}",
    "[{0}]; type=multiply; input_layers={1},{2}",
    "[{0}]; type=swiglu; input_layers={1},{2}",
    "[{0}]; type=matmul; transpose_b=true; input_layers={1},{2}",
    ("[{0}m]; type=reduce_mean; axis=2; input_layers={1}; [{0}]; type=multiply; "
     "input_layers={0}m,{2}"),
    "[{0}f]; type=flatten; input_layers={1}; [{0}]; type=reshape; target_shape=4:4:4",
    ("[{0}c]; type=concat; axis=1; input_layers={1},{2}; [{0}s]; type=split; axis=1; "
     "split_number=2; [{0}]; type=negative; input_layers={0}s(1)"),
};
constexpr std::string_view activations[] = {"", "", "relu", "tanh", "gelu", "softmax"};

std::string random_model(Random random, size_t most_blocks = 12) {
  std::string ini = "[model]; batch_size=3; loss=mse;"
                    "[b0]; type=fully_connected; unit=4; input_shape=4:4:4;";
  for (size_t index = 1, count = 3 + random.below(most_blocks - 2); index < count; ++index) {
    const std::string_view block = blocks[random.below(std::size(blocks))];
    const size_t near = index - 1 - random.below(std::min<size_t>(index, 2));
    const size_t any = random.below(index);
    ini += fmt::format(fmt::runtime(block), fmt::format("b{}", index), fmt::format("b{}", near),
                       fmt::format("b{}", any));
    const std::string_view activation = activations[random.below(std::size(activations))];
    if (!activation.empty() && block.find("activation") == std::string_view::npos)
      ini += fmt::format("; activation={}", activation);
    ini += ";";
  }
  return ini;
}

TEST(RandomGraph, ThePlannerAndThePassesChangeNoGradient) {
  Cpu cpu{2};
  for (uint64_t seed = 0; seed < 500; ++seed) {
    const std::string ini = random_model(Random{seed});
    if (ini.find("dropout") != std::string::npos)
      continue; // its mask follows the layout

    SCOPED_TRACE(ini);
    const Description description = parse_ini(ini_text(ini), "random.ini", [](const auto &) {});
    const Graph graph{description, {.batch_size = 3, .loss = "mse"}, cpu};
    const Graph plain{description,
                      {.batch_size = 3, .loss = "mse", .propagate_layouts = false, .absorb = false},
                      cpu};
    const size_t samples = 2 + seed % 2;

    const Gradients planned = gradients_of(graph, cpu, {}, samples);
    ASSERT_FALSE(planned.by_weight.empty());
    // Where a buffer lies changes no arithmetic at all.
    EXPECT_EQ(planned.by_weight,
              gradients_of(graph, cpu, {.reuse_memory = false}, samples).by_weight);

    // Another layout sums in another order, and the norms magnify that rounding.
    const Gradients naive =
        gradients_of(plain, cpu, {.reuse_memory = false, .fuse = false}, samples);
    EXPECT_NEAR(planned.loss, naive.loss, 1e-5 * naive.loss);
    ASSERT_EQ(planned.by_weight.size(), naive.by_weight.size());
    for (const auto &[name, gradient] : planned.by_weight)
      EXPECT_TRUE(near(gradient, naive.by_weight.at(name), 1e-4)) << name;
  }
}

/// Calls `check` for graphs that are deep enough to have segments.
void for_deep_graphs(const std::function<void(const Graph &, Cpu &, size_t samples)> &check) {
  Cpu cpu{2};
  for (uint64_t seed = 0; seed < 150; ++seed) {
    const std::string ini = random_model(Random{seed}, 30);
    SCOPED_TRACE(ini);
    const Description description = parse_ini(ini_text(ini), "random.ini", [](const auto &) {});
    check(Graph{description, {.batch_size = 3, .loss = "mse"}, cpu}, cpu, 2 + seed % 2);
  }
}

size_t arena_of(const Graph &graph, PlanOptions options) {
  options.training = true;
  return Plan{graph, options}.arena_bytes;
}

TEST(RandomGraph, RecomputationMeetsItsLimitAndChangesNoBit) {
  size_t all_free = 0, all_least = 0;
  for_deep_graphs([&](const Graph &graph, Cpu &cpu, size_t samples) {
    const size_t free = arena_of(graph, {}), least = arena_of(graph, {.arena_limit = 0});
    ASSERT_LE(least, free);
    all_free += free;
    all_least += least;

    const Gradients plain = gradients_of(graph, cpu, {}, samples);
    for (const PlanOptions &options : {PlanOptions{.arena_limit = least},
                                       {.arena_limit = (least + free) / 2},
                                       {.recompute_cheap = true}}) {
      EXPECT_LE(arena_of(graph, options), options.arena_limit);
      const Gradients repeated = gradients_of(graph, cpu, options, samples);
      EXPECT_EQ(repeated.loss, plain.loss);
      EXPECT_EQ(repeated.by_weight, plain.by_weight);
      EXPECT_EQ(repeated.weights, plain.weights);
    }
  });
  EXPECT_LT(all_least, all_free * 8 / 10);
}

TEST(RandomGraph, NarrowingLeavesTheForwardPassAloneAndRoundsTheGradients) {
  std::vector<double> distances;
  for_deep_graphs([&](const Graph &graph, Cpu &cpu, size_t samples) {
    const Gradients plain = gradients_of(graph, cpu, {}, samples);
    for (PlanOptions options : {PlanOptions{.narrow_saved = true},
                                {.narrow_saved = true, .recompute_cheap = true},
                                {.narrow_saved = true, .arena_limit = 0}}) {
      const Gradients narrowed = gradients_of(graph, cpu, options, samples);
      EXPECT_EQ(narrowed.loss, plain.loss);
      EXPECT_EQ(narrowed.weights, plain.weights);
      distances.push_back(relative_distance(plain, narrowed));
      if (!options.recompute_cheap && options.arena_limit == none) {
        options.reuse_memory = false;
        EXPECT_EQ(narrowed.by_weight, gradients_of(graph, cpu, options, samples).by_weight);
      }
    }
  });
  // BF16 rounds by up to 1/256, which a norm of nearly equal values magnifies without bound.
  std::ranges::sort(distances);
  EXPECT_GT(distances[distances.size() / 2], 0);
  EXPECT_LT(distances[distances.size() / 2], 1. / 256);
  EXPECT_LT(distances[distances.size() * 95 / 100], 0.05);
}

TEST(RandomGraph, TheArenaIsWithinFivePercentOfTheLargestLiveSet) {
  for_deep_graphs([&](const Graph &graph, Cpu &, size_t) {
    for (const PlanOptions &options :
         {PlanOptions{}, {.training = true}, {.training = true, .arena_limit = 0}}) {
      const Plan plan{graph, options};
      EXPECT_GE(plan.arena_bytes, plan.live_bytes);
      EXPECT_LE(plan.arena_bytes, plan.live_bytes * 105 / 100);
    }
  });
}

} // namespace
} // namespace nntrainer::test
