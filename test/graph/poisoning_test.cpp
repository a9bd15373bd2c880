#include "nntrainer/base/sanitizers.h"
#include "nntrainer/graph/executor.h"
#include "test/support/models.h"

#include <gtest/gtest.h>

#if NNTR_HAS_ASAN

namespace nntrainer::test {
namespace {

/// Stands in for a layer, and writes to one place in or around its output.
class StrayWriter final : public Layer {
public:
  StrayWriter(Slot output, ptrdiff_t index) : output{output}, index{index} {}
  void declare(Declaration &) override {}
  void forward(const Step &s) const override { s[output].data()[index] = 1; }

private:
  Slot output;
  ptrdiff_t index;
};

/// The input and the output of the layer [b] fill a cache line each, and so lie end to end.
void write_at(ptrdiff_t index) {
  const auto model = model_of("[model]; batch_size=1; [a]; type=fully_connected; unit=16;"
                              "input_shape=16; [b]; type=fully_connected; unit=16;"
                              "[c]; type=addition; input_layers=a,b");
  Graph graph = model->graph_for(1);
  Node &node = graph.nodes[1];
  node.layer = std::make_unique<StrayWriter>(node.spec.outputs[0], index);
  const Plan plan{graph, {}};
  ASSERT_EQ(plan.arena_bytes, plan.live_bytes);

  Cpu cpu{1};
  std::vector<float> values(16);
  const Tensor input{values.data(), {1, 1, 1, 16}};
  Executor{graph, {}, model->snapshot().weights, cpu}.forward({&input, 1}, {}, Random{0});
}

TEST(ArenaPoison, CatchesAWriteIntoANeighbour) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  write_at(0);
  write_at(15);
  EXPECT_DEATH(write_at(16), "use-after-poison");
  EXPECT_DEATH(write_at(-1), "use-after-poison");
}

} // namespace
} // namespace nntrainer::test

#endif
