#include "nntrainer/graph/arena.h"
#include "test/support/models.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace nntrainer::test {
namespace {

using Names = std::vector<std::string>;

/// Layers f0, f1, ... of 256 units at batch 16, so that each activation is 16 KiB.
std::unique_ptr<Model> stack(const std::vector<std::string> &keys, const std::string &model = "") {
  std::string ini = "[model]; batch_size=16; loss=mse;" + model +
                    "; [in]; type=input;"
                    "input_shape=1:1:256;";
  for (size_t i = 0; i < keys.size(); ++i)
    ini += fmt::format("[f{}]; type=fully_connected; unit=256; disable_bias=true; {};", i, keys[i]);
  return model_of(ini);
}
constexpr size_t activation_bytes = 16 * 256 * sizeof(float);
constexpr size_t weight_bytes = 256 * 256 * sizeof(float);

Names tasks_after_forward(const Graph &graph) {
  const Plan plan{graph, {.training = true}};
  Names names;
  for (const Task &task : std::span{plan.tasks}.subspan(plan.first_backward_task))
    names.push_back((task.kind == Task::Kind::Update ? "update " : "") +
                    graph.nodes[task.node].name);
  return names;
}

TEST(Plan, BackwardStopsAtTheFirstWeightThatTrainsAndUpdatesAsItGoes) {
  EXPECT_EQ(tasks_after_forward(stack({"trainable=false", "", "trainable=false", ""})->graph),
            (Names{"mse0", "f3", "update f3", "f2", "f1", "update f1"}));
}

TEST(Plan, InferenceAlternatesBetweenTwoBuffers) {
  const auto model = stack(std::vector<std::string>(8, "activation=relu"));
  EXPECT_LT(Plan(model->graph, {}).arena_bytes, 3 * activation_bytes);
  EXPECT_GE(Plan(model->graph, {.reuse_memory = false}).arena_bytes, 8 * activation_bytes);
}

TEST(Plan, GradientsShareOneBufferUnlessClippingNeedsThemAll) {
  const std::vector<std::string> layers(4, "activation=relu");
  EXPECT_LT(Plan(stack(layers)->graph, {.training = true}).arena_bytes, 2 * weight_bytes);
  EXPECT_GE(Plan(stack(layers, "clip_grad_by_norm=1")->graph, {.training = true}).arena_bytes,
            4 * weight_bytes);
}

TEST(Plan, AnActivationIsFusedUnlessBackwardNeedsItsInput) {
  const auto model = stack({"activation=relu", "activation=gelu", ""});
  const auto epilogues = [&](PlanOptions options) {
    std::vector<Activation> kinds;
    for (const Task &task : Plan{model->graph, options}.tasks)
      if (task.epilogue != Activation::None)
        kinds.push_back(task.epilogue);
    return kinds;
  };
  EXPECT_EQ(epilogues({}), (std::vector{Activation::Relu, Activation::Gelu}));
  EXPECT_EQ(epilogues({.training = true}), std::vector{Activation::Relu});
  EXPECT_TRUE(epilogues({.fuse = false}).empty());
}

TEST(Arena, BlocksThatLiveTogetherNeverOverlap) {
  for (uint64_t seed = 0; seed < 50; ++seed) {
    Random random{seed};
    std::vector<Block> blocks(40);
    for (Block &block : blocks) {
      const size_t first = random.below(30);
      block = {1 + random.below(5000), first, first + random.below(10)};
    }
    const size_t size = pack_arena(blocks);
    for (const Block &a : blocks) {
      ASSERT_EQ(a.offset % buffer_alignment, 0);
      ASSERT_LE(a.offset + a.bytes, size);
      ASSERT_EQ(std::ranges::count_if(blocks,
                                      [&](const Block &b) {
                                        return a.first <= b.last && b.first <= a.last &&
                                               a.offset < b.offset + b.bytes &&
                                               b.offset < a.offset + a.bytes;
                                      }),
                1)
          << "seed " << seed;
    }
  }
}

} // namespace
} // namespace nntrainer::test
