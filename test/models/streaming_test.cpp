#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/models/budget.h"
#include "test/formats/interleave.h"
#include "test/models/samples.h"
#include "test/support/files.h"

#include <gmock/gmock.h>

namespace nntrainer::test {
namespace {

constexpr size_t width = 1024, frozen_layers = 6;

/// A layer that trains, frozen ones that its gradient passes through, and a head.
std::string backbone(const std::string &keys) {
  std::string ini =
      fmt::format("[model]; loss=cross; batch_size=1; {}; [optimizer]; type=sgd; learning_rate=0.1;"
                  "[stem]; type=fully_connected; unit={}; input_shape=32; weight_dtype=fp32;",
                  keys, width);
  for (size_t i = 0; i < frozen_layers; ++i)
    ini += fmt::format("[f{}]; type=fully_connected; unit={}; activation=tanh; trainable=false;", i,
                       width);
  return ini + "[head]; type=fully_connected; unit=3; weight_dtype=fp32; activation=softmax";
}

class Streaming : public testing::Test {
protected:
  /// `ini` with the weights that `save` wrote.
  std::unique_ptr<Model> loaded(const std::string &ini, size_t limit) const {
    auto model = limited_model(ini, limit);
    model->load(path, format_of(path));
    return model;
  }

  void save(const std::string &ini, const std::string &name) {
    path = folder.path(name);
    model_of(ini, 7)->save(path, format_of(path));
  }

  /// The checkpoint after an epoch.
  std::string trained(Model &model) const {
    train(model, {.train = samples.source(), .epochs = 1, .out = folder.path("out.gguf")});
    return read_file(folder.path("out.gguf"));
  }

  TempFolder folder;
  std::string path;
  const Samples samples{3, 32};
};

TEST_F(Streaming, FrozenWeightsStayInAFileOfAnyFormatAndGiveTheSameResults) {
  const std::pair<std::string, std::string> cases[] = {{"FP32", "m.gguf"},
                                                       {"FP32", "m.bin"},
                                                       {"FP32", "m.safetensors"},
                                                       {"Q8_0", "m.gguf"},
                                                       {"FP16", "m.gguf"}};
  for (const auto &[type, name] : cases) {
    SCOPED_TRACE(fmt::format("{} {}", type, name));
    const std::string ini = backbone("model_tensor_type=" + type + "-FP32");
    save(ini, name);
    const auto whole = loaded(ini, 0);
    const Footprint free = footprint_of(*whole, true), least = footprint_of(*loaded(ini, 1), true);
    EXPECT_LT(least.weights, free.weights / 3);
    const Values before = predictions(*whole, {samples.x});
    const std::string checkpoint = trained(*whole);
    const Values after = predictions(*whole, {samples.x});

    for (size_t limit : {least.bytes(), (least.bytes() + free.bytes()) / 2}) {
      const auto model = loaded(ini, limit);
      const Footprint footprint = footprint_of(*model, true);
      EXPECT_LE(footprint.bytes(), limit);
      EXPECT_EQ(footprint.streamed_bytes<least.streamed_bytes, limit> least.bytes());
      EXPECT_EQ(predictions(*model, {samples.x}), before);
      // A gradient through quantised bands is summed in another order.
      EXPECT_TRUE(trained(*model) == checkpoint || type == "Q8_0");
      const auto reopened = Model::open(folder.path("out.gguf"), "", {}, {.threads = 2});
      for (Model *each : {model.get(), reopened.get()})
        EXPECT_THAT(predictions(*each, {samples.x}),
                    testing::Pointwise(testing::FloatNear(1e-4F), after));
    }
  }
}

TEST_F(Streaming, FsuStreamsAllThatIsFrozenWithoutALimit) {
  save(backbone(""), "m.bin");
  const auto model = loaded(backbone("fsu=true; fsu_lookahead=2; fsu_path=swap"), 0);
  const size_t frozen = frozen_layers * width * width * sizeof(float);
  EXPECT_EQ(footprint_of(*model, true).streamed_bytes, frozen);
  EXPECT_EQ(footprint_of(*model, false).streamed_bytes, frozen + 32 * width * sizeof(float));
  EXPECT_EQ(predictions(*model, {samples.x}), predictions(*loaded(backbone(""), 0), {samples.x}));
}

TEST_F(Streaming, WeightsWithoutAFileStayInMemory) {
  EXPECT_EQ(footprint_of(*limited_model(backbone("fsu=true"), 1), true).streamed_bytes, 0);
}

TEST_F(Streaming, ATableIsReadRowByRowUntilItTrains) {
  const std::string rest = "; loss=mse; batch_size=2; [optimizer]; type=sgd;"
                           "[e]; type=embedding; in_dim=40000; out_dim=32; input_shape=1";
  save("[model]" + rest, "m.gguf");
  const auto model = loaded("[model]; fsu=true" + rest, 0), whole = loaded("[model]" + rest, 0);
  EXPECT_LT(footprint_of(*model, false).weights, footprint_of(*whole, false).weights / 2);
  const Values ids{39999, 0, 12345};
  EXPECT_EQ(predictions(*model, {ids}), predictions(*whole, {ids}));

  for (Model *each : {model.get(), whole.get()})
    train(*each, {.train = {.arrays = {ids, samples.x}}, .epochs = 1});
  EXPECT_EQ(all_weights(*model), all_weights(*whole));
}

TEST_F(Streaming, TheInterleavedBlocksOfABinFileAreStreamed) {
  const std::string layer = "; model_tensor_type=Q4_0-FP32; bin_layout=q4_0x8; [d];"
                            "type=fully_connected; unit=4096; input_shape=32; disable_bias=true";
  const auto source = model_of("[model]" + layer);
  const HeldTensor blocks =
      in_type(source->cpu, source->graph.weights[0], source->snapshot().weights[0], DataType::Q4_0);
  const auto bytes = interleaved(blocks.tensor, 8);
  path = folder.write("m.bin", {reinterpret_cast<const char *>(bytes.data()), bytes.size()});

  const auto model = loaded("[model]; fsu=true" + layer, 0);
  EXPECT_EQ(footprint_of(*model, false).streamed_bytes, bytes.size());
  EXPECT_EQ(predictions(*model, {samples.x}), predictions(*source, {samples.x}));
}

} // namespace
} // namespace nntrainer::test
