#include "nntrainer/graph/arena.h"
#include "test/graph/gradients.h"
#include "test/support/files.h"

#include <gtest/gtest.h>

#include <pthread.h>

#include <algorithm>
#include <functional>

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

Names repeats_of(const Graph &graph, const PlanOptions &options) {
  Names names;
  for (const Task &task : Plan{graph, options}.tasks)
    if (task.kind == Task::Kind::Repeat)
      names.push_back(graph.nodes[task.node].type);
  return names;
}

TEST(Plan, ALimitRepeatsTheCheapLayersFirstAndNoMoreThanItMust) {
  const auto model = stack(std::vector<std::string>(12, "activation=gelu"));
  const size_t free = Plan{model->graph, {.training = true}}.arena_bytes;
  EXPECT_EQ(repeats_of(model->graph, {.training = true, .arena_limit = free}), Names{});
  EXPECT_EQ(
      repeats_of(model->graph, {.training = true, .arena_limit = free - 3 * activation_bytes}),
      Names(3, "activation"));
  EXPECT_EQ(repeats_of(model->graph, {.training = true, .recompute_cheap = true}),
            Names(11, "activation"));
}

TEST(Plan, TheLeastArenaOfAChainGrowsWithTheRootOfItsLength) {
  // Segments of 14, 13, ... layers cover 105.
  const auto model = stack(std::vector<std::string>(100, "activation=relu"));
  EXPECT_LE(Plan(model->graph, {.training = true, .arena_limit = 0}).arena_bytes,
            weight_bytes + (14 + 4) * activation_bytes);
}

/// Threads on phones have small stacks.
void run_on_a_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{256} << 10);
  const auto start = [](void *given) -> void * {
    (*static_cast<std::function<void()> *>(given))();
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, start, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

TEST(Plan, ALongChainOfRepeatsNeedsNoDeepStack) {
  std::string ini = "[model]; loss=mse; [a]; type=fully_connected; unit=16; input_shape=16;";
  for (size_t i = 0; i < 8000; ++i)
    ini += fmt::format("[s{}]; type=scale;", i);
  const auto model = model_of(ini + "[z]; type=fully_connected; unit=16");
  // The planner tries to drop the input of z, and finds that a would have to run again.
  run_on_a_small_stack([&] {
    EXPECT_EQ(repeats_of(model->graph, {.training = true, .recompute_cheap = true}), Names{});
  });
}

TEST(Plan, NarrowingHalvesWhatIsStored) {
  const auto model = stack(std::vector<std::string>(40, "activation=relu"));
  EXPECT_LE(Plan(model->graph, {.training = true, .narrow_saved = true}).arena_bytes,
            weight_bytes + (20 + 4) * activation_bytes);
}

/// Qwen3-0.6B's blocks on 256 tokens, with adapters on frozen 4-bit matrices.
std::unique_ptr<Model> adapted_transformer(size_t blocks) {
  constexpr std::string_view block =
      "[norm{0}]; type=rms_norm; trainable=false;"
      "[q{0}]; {2} unit=2048; [qn{0}]; {3} [qr{0}]; {4}"
      "[k{0}]; {2} unit=1024; input_layers=norm{0}; [kn{0}]; {3} [kr{0}]; {4}"
      "[v{0}]; {2} unit=1024; input_layers=norm{0};"
      "[mix{0}]; type=grouped_query_attention; num_heads=16; num_kv_heads=8;"
      "input_layers=qr{0},kr{0},v{0}; [o{0}]; {2} unit=1024;"
      "[mid{0}]; type=addition; input_layers=x{0},o{0}; [pre{0}]; type=rms_norm; trainable=false;"
      "[gate{0}]; {2} unit=3072; [up{0}]; {2} unit=3072; input_layers=pre{0};"
      "[glu{0}]; type=swiglu; input_layers=gate{0},up{0}; [down{0}]; {2} unit=1024;"
      "[x{1}]; type=addition; input_layers=mid{0},down{0};";
  std::string ini = "[model]; loss=mse; model_tensor_type=Q4_0-FP32;"
                    "[x0]; type=input; input_shape=1:256:1024;";
  for (size_t i = 0; i < blocks; ++i)
    ini += fmt::format(block, i, i + 1, "type=fully_connected; disable_bias=true; lora_rank=8;",
                       "type=rms_norm; head_dim=128; trainable=false;",
                       "type=rotary; head_dim=128; theta=1000000;");
  return model_of(ini);
}

TEST(Plan, ATransformerStoresItsProductsAndUnderALimitOnlyTheBordersOfItsBlocks) {
  constexpr size_t blocks = 28, narrow_row_bytes = 256 * 1024 * 2;
  const auto model = adapted_transformer(blocks);
  PlanOptions options{.training = true, .narrow_saved = true, .recompute_cheap = true};
  EXPECT_EQ(std::ranges::count(repeats_of(model->graph, options), "fully_connected"), 0);
  // In units of the width: two sums, q, k, v, gate and up.
  constexpr size_t stored = 2 + 2 + 1 + 1 + 3 + 3, one_block_in_floats = 2 * 30;
  EXPECT_LE(Plan(model->graph, options).arena_bytes,
            (blocks * stored + one_block_in_floats) * narrow_row_bytes);

  const size_t least = least_arena_bytes(model->graph, options);
  EXPECT_LE(least, (2 * blocks + one_block_in_floats) * narrow_row_bytes);
  for (size_t limit : {least, 3 * least}) {
    options.arena_limit = limit;
    const Plan plan{model->graph, options};
    EXPECT_LE(plan.arena_bytes, limit);
    EXPECT_LE(plan.arena_bytes, plan.live_bytes * 105 / 100);
  }
}

TEST(Plan, AReluThatNoLayerKeepsLeavesABitForEachElement) {
  // Frozen layers do not keep their inputs.
  std::vector<std::string> layers(32, "activation=relu; trainable=false");
  layers.front() = "activation=relu";
  const auto model = stack(layers);
  EXPECT_LE(Plan(model->graph, {.training = true}).arena_bytes,
            weight_bytes + 2 * activation_bytes);
  EXPECT_GE(Plan(model->graph, {.training = true, .fuse = false}).arena_bytes,
            32 * activation_bytes);
}

TEST(Plan, AReluMaskGivesTheSameGradientsAtAnySize) {
  for (size_t units : {1, 43, 128, 7000}) {
    const auto model = model_of(fmt::format(
        "[model]; batch_size=5; loss=mse; [a]; type=fully_connected; input_shape=4; unit={};"
        "activation=relu; [b]; type=fully_connected; unit=2; trainable=false",
        units));
    EXPECT_EQ(std::ranges::count(Plan(model->graph, {.training = true}).tasks,
                                 Task::Kind::ApplyMask, &Task::kind),
              1);
    for (size_t samples : {3, 5})
      EXPECT_EQ(gradients_of(model->graph, model->cpu, {}, samples).by_weight,
                gradients_of(model->graph, model->cpu, {.fuse = false}, samples).by_weight);
  }
}

TEST(Plan, NarrowingLeavesIndicesExact) {
  // The ids pass through the arena, and BF16 has no room for most numbers below 5,000.
  const auto model = model_of("[model]; batch_size=8; loss=mse; [in]; type=input;"
                              "input_shape=1:4:1; [ids]; type=roll; axis=2; shift=1;"
                              "[row]; type=flatten; [e]; type=embedding; in_dim=5000; out_dim=4");
  for (size_t limit : {none, size_t{0}})
    EXPECT_EQ(
        gradients_of(model->graph, model->cpu, {.narrow_saved = true, .arena_limit = limit}, 8)
            .by_weight,
        gradients_of(model->graph, model->cpu, {}, 8).by_weight);
}

TEST(Plan, SequenceLayersBearRepeatsAndNarrowing) {
  for (const char *layer :
       {"lstm; unit=8; return_sequences=true; dropout_rate=0.2",
        "gru; unit=8; return_sequences=true", "rnn; unit=8; return_sequences=true",
        "attention; input_layers={0},{0}",
        "multi_head_attention; num_heads=2; dropout_rate=0.2; input_layers={0},{0},{0}",
        "grouped_query_attention; num_heads=2; input_layers={0},{0},{0}",
        "mixture_of_experts; experts=3; experts_per_token=3; unit=8"}) {
    SCOPED_TRACE(layer);
    std::string ini = "[model]; batch_size=3; loss=mse; [l0]; type=fully_connected; unit=8;"
                      "input_shape=1:16:8;";
    for (size_t i = 0; i < 8; ++i)
      ini += fmt::format("[s{0}]; type={1}; [l{2}]; type=addition; input_layers=s{0},l{0};", i,
                         fmt::format(fmt::runtime(layer), fmt::format("l{}", i)), i + 1);
    const auto model = model_of(ini);
    const auto gradients = [&](const PlanOptions &options) {
      return gradients_of(model->graph, model->cpu, options, 2);
    };
    const Gradients plain = gradients({});
    EXPECT_GT(repeats_of(model->graph, {.training = true, .arena_limit = 0}).size(), 2);
    EXPECT_EQ(gradients({.arena_limit = 0}).by_weight, plain.by_weight);
    // BF16 rounds by up to 1/256, and eight layers compound it.
    for (size_t limit : {none, size_t{0}})
      EXPECT_LT(relative_distance(plain, gradients({.narrow_saved = true, .arena_limit = limit})),
                0.03);
  }
}

TEST(Plan, TheBenchmarksArenasAreWithinFivePercentOfTheLargestLiveSet) {
  for (const char *name : {"mlp", "cnn", "lstm", "transformer", "mobilenet", "resnet18"}) {
    const auto model =
        Model::open(source_path(fmt::format("benchmarks/{}.ini", name)), "", {}, {.threads = 2});
    const size_t free = Plan{model->graph, {.training = true}}.arena_bytes;
    for (const PlanOptions &options : {PlanOptions{},
                                       {.training = true},
                                       {.training = true, .narrow_saved = true},
                                       {.training = true, .arena_limit = free / 2}}) {
      const Plan plan{model->graph, options};
      EXPECT_LE(plan.arena_bytes, plan.live_bytes * 105 / 100) << name;
    }
  }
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
