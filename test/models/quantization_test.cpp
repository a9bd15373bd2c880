#include "nntrainer/models/quantization.h"

#include "nntrainer/formats/gguf.h"
#include "nntrainer/models/budget.h"
#include "nntrainer/models/inference.h"
#include "test/models/samples.h"
#include "test/support/errors.h"
#include "test/support/files.h"

#include <algorithm>
#include <cmath>

namespace nntrainer::test {
namespace {

using enum DataType;

/// Has a table, a filter, recurrent matrices and a dense one, all with rows of 256.
const std::string mixed_model =
    "[model]; batch_size=4; [e]; type=embedding; in_dim=9; out_dim=256; input_shape=2;"
    "weight_initializer=lecun_normal; [c]; type=conv2d; filters=1; kernel_size=1,256; padding=same;"
    "[r]; type=rnn; unit=256; [d]; type=fully_connected; unit=5; bias_initializer=ones";
const Values ids{0, 8, 3, 3, 5, 1};

double relative_distance(const Values &a, const Values &b) {
  double difference = 0, norm = 0;
  for (size_t i = 0; i < a.size(); ++i) {
    difference = std::hypot(difference, a[i] - b[i]);
    norm = std::hypot(norm, b[i]);
  }
  return difference / norm;
}

TEST(Quantization, EveryTypeStaysCloseAndSurvivesItsFile) {
  const TempFolder folder;
  const auto model = model_of(mixed_model);
  const Values exact = predictions(*model, {ids});
  // The relative error of rounding normal values to each type, with some room.
  for (const auto &[type, error] : {std::pair{FP16, 3e-4},
                                    {BF16, 2.5e-3},
                                    {Q8_0, 7e-3},
                                    {Q6_K, 0.025},
                                    {Q4_K, 0.09},
                                    {Q4_0, 0.11}}) {
    SCOPED_TRACE(traits_of(type).name);
    const auto [narrow, changes] = with_weight_type(*model, type);
    for (size_t index = 0; const Weight &weight : narrow->graph.weights) {
      const bool is_bias = weight.spec.name.starts_with("bias");
      const double reported = changes[index++].relative_error;
      EXPECT_EQ(weight.type, is_bias ? FP32 : type) << weight.name();
      EXPECT_TRUE(is_bias ? reported == 0 : reported > error / 4 && reported < error)
          << weight.name() << ": " << reported;
    }
    const Values ours = predictions(*narrow, {ids});
    EXPECT_LT(relative_distance(ours, exact), error);

    narrow->save(folder.path("a.gguf"), FileFormat::Gguf);
    const auto opened = Model::open(folder.path("a.gguf"), "", {}, {.threads = 2});
    EXPECT_EQ(predictions(*opened, {ids}), ours);
    opened->save(folder.path("b.gguf"), FileFormat::Gguf);
    EXPECT_TRUE(read_file(folder.path("a.gguf")) == read_file(folder.path("b.gguf")));

    // These hold the rounded values exactly, in their own arrangement.
    for (const std::string name : {"m.safetensors", "m.bin"}) {
      if (name == "m.bin" && is_quantized(type))
        continue;
      narrow->save(folder.path(name), format_of(name));
      const auto other = is_quantized(type)
                             ? model_of(mixed_model, 1)
                             : with_weight_type(*model_of(mixed_model, 1), type).model;
      other->load(folder.path(name), format_of(name));
      EXPECT_EQ(all_weights(*other), all_weights(*narrow)) << name;
    }
  }
}

TEST(Quantization, RowsThatAreNoWholeBlocksFallBackWithANotice) {
  std::vector<std::string> warnings;
  const auto model = model_of("[model]; model_tensor_type=Q6_K-FP32;"
                              "[a]; type=fully_connected; unit=576; input_shape=896;"
                              "[b]; type=fully_connected; unit=172;"
                              "[c]; type=fully_connected; unit=256; weight_dtype=Q4_0;"
                              "[d]; type=fully_connected; unit=2",
                              0, &warnings);
  std::vector<DataType> types;
  for (size_t index = 0; index < model->graph.weights.size(); index += 2)
    types.push_back(model->graph.weights[index].type);
  EXPECT_EQ(types, (std::vector{Q8_0, Q8_0, FP16, Q6_K}));
  EXPECT_EQ(predictions(*model, {uniform(896, -1, 1, 1)}).size(), 2);
  ASSERT_EQ(warnings.size(), 3);
  EXPECT_EQ(warnings[2], "c.weight becomes fp16: its rows of 172 are not whole blocks of q4_0");
}

TEST(Quantization, AValueThatIsNotFiniteNamesItsTensor) {
  for (DataType type : {FP16, Q4_0})
    for (float bad : {NAN, INFINITY}) {
      const auto model = model_of(mixed_model);
      model->snapshot().weights[1].tensor.data()[7] = bad;
      EXPECT_TRUE(fails_with([&] { with_weight_type(*model, type); }, {"c.filter"}));
    }
}

TEST(Quantization, TypesThatWeLackAreRefusedByName) {
  for (const std::string types : {"QINT8-FP32", "BCQ-FP32", "QINT4-FP32", "UINT8-UINT8"})
    EXPECT_TRUE(fails_with(
        [&] { model_of(fmt::format("[model]; model_tensor_type={};{}", types, small_classifier)); },
        {"net.ini:", "type " + types.substr(0, types.find('-')), "not supported"}));
  EXPECT_TRUE(
      fails_with([] { model_of("[model]; model_tensor_type=FP32-UINT16;" + small_classifier); },
                 {"activations of type UINT16"}));
}

const std::string wide_classifier =
    "[model]; loss=cross; batch_size=8; [optimizer]; learning_rate=0.02;"
    "[first]; type=fully_connected; unit=32; input_shape=4; weight_dtype=fp32;"
    "[middle]; type=fully_connected; unit=64; activation=tanh;"
    "[out]; type=fully_connected; unit=3; activation=softmax; weight_dtype=fp32";

TEST(Quantization, FloatLayersTrainAroundAQuantisedOne) {
  const Samples samples{200, 4};
  std::vector<std::string> warnings;
  const auto model = with_weight_type(*model_of(wide_classifier, 0, &warnings), Q4_0).model;
  const Values first = weight_named(*model, "first.weight");
  const Values middle = weight_named(*model, "middle.weight");

  EXPECT_GT(*train(*model, {samples.source(), {}, samples.source(), 10}).test->accuracy(), 0.9);
  EXPECT_NE(weight_named(*model, "first.weight"), first);
  EXPECT_EQ(weight_named(*model, "middle.weight"), middle);
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_NE(warnings[0].find("middle.weight do not train"), std::string::npos);
}

TEST(Quantization, TheGradientPassesThroughAPackedMatrixAsThroughItsValues) {
  const Samples samples{8, 4};
  const std::string ini = "[model]; loss=mse; batch_size=8; [optimizer]; type=sgd; learning_rate=1;"
                          "[a]; type=fully_connected; unit=32; input_shape=4; weight_dtype=fp32;"
                          "[b]; type=fully_connected; unit=1; trainable=false";
  const auto packed = with_weight_type(*model_of(ini), Q4_0).model;
  const auto floats = with_weight_type(*packed, FP32).model;
  floats->snapshot().weights[0] = HeldTensor::allocate({4, 32}); // shared until now
  floats->snapshot().weights[1] = HeldTensor::allocate({32});
  std::ranges::fill(packed->snapshot().weights[0].tensor.values(), 0.f);
  // With zero activations, rounding them changes nothing, so only the order of sums differs.
  for (Model *model : {packed.get(), floats.get()})
    train(*model, {.train = samples.source(), .epochs = 1});
  EXPECT_LT(relative_distance(weight_named(*packed, "a.weight"), weight_named(*floats, "a.weight")),
            1e-6);
}

TEST(Quantization, HalfPrecisionTrainsOnMastersAndResumesExactly) {
  const TempFolder folder;
  const Samples samples{20, 36};
  const auto fresh = [] {
    return model_of("[model]; loss=cross; batch_size=4; model_tensor_type=FP16-FP16;" +
                    stateful_model);
  };
  const auto job = [&](const char *name, size_t epochs) {
    return TrainingJob{samples.source(), {}, {}, epochs, folder.path(name), true};
  };
  const auto model = fresh();
  train(*model, job("unbroken.gguf", 2));
  train(*fresh(), job("broken.gguf", 1));
  train(*fresh(), job("broken.gguf", 2));
  EXPECT_TRUE(read_file(folder.path("broken.gguf")) == read_file(folder.path("unbroken.gguf")));

  model->save(folder.path("small.gguf"), FileFormat::Gguf, false);
  EXPECT_EQ(GgufFile{folder.path("small.gguf")}.tensors()[0].tensor.type(), FP16);
  EXPECT_EQ(
      predictions(*Model::open(folder.path("small.gguf"), "", {}, {.threads = 2}), {samples.x}),
      predictions(*model, {samples.x}));
}

TEST(Quantization, ADenseLayerIsPlannedAtItsQuantisedSize) {
  const auto bytes_with = [](const std::string &type) {
    return footprint_of(*model_of("[model]; epochs=1; [a]; type=fully_connected; unit=4096;"
                                  "input_shape=4096; weight_dtype=" +
                                  type),
                        false)
        .bytes();
  };
  EXPECT_LT(bytes_with("q4_0"), bytes_with("fp32") / 5);
}

} // namespace
} // namespace nntrainer::test
