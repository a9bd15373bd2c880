#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/tensor/cpu_backend/blocks/half.h"
#include "nntrainer/tensor/ops/packed_matrix.h"
#include "test/formats/interleave.h"
#include "test/models/samples.h"
#include "test/support/errors.h"
#include "test/support/files.h"

// The files here are put together as nntrainer's description of its formats has them.
namespace nntrainer::test {
namespace {

template <class Container> std::string bytes_in(const Container &items) {
  return {reinterpret_cast<const char *>(std::data(items)), std::size(items) * sizeof items[0]};
}

class QuantizedBin : public testing::Test {
protected:
  /// A table of 4 rows of 256, and a dense layer of 32 units.
  static std::unique_ptr<Model> model_with(const std::string &keys, uint64_t seed) {
    return model_of("[model];" + keys +
                        "; [e]; type=embedding; in_dim=4; out_dim=256;"
                        "input_shape=1; weight_dtype=q4_0;"
                        "[d]; type=fully_connected; unit=32; bias_initializer=ones",
                    seed);
  }

  static HeldTensor blocks_of(Model &model, size_t index) {
    const Weight &weight = model.graph.weights[index];
    return in_type(model.cpu, weight, model.snapshot().weights[index], weight.type);
  }

  std::unique_ptr<Model> loaded(const std::string &keys, const std::string &bytes) const {
    auto model = model_with(keys, 2);
    model->load(folder.write("m.bin", bytes), FileFormat::Bin);
    return model;
  }

  const std::string float_bias = bytes_in(Values(32, 1.f));
  TempFolder folder;
};

TEST_F(QuantizedBin, EachLayoutGivesItsWeightsBack) {
  struct Case {
    std::string keys, tag;
    size_t rows_together;
  };
  for (const Case &c : {Case{"model_tensor_type=Q4_0-FP32; bin_layout=q4_0x8", "", 8},
                        Case{"model_tensor_type=Q4_0-FP32; bin_layout=q4_0x4", "", 4},
                        Case{"model_tensor_type=Q4_K-FP32", {"\3\0", 2}, 8},
                        Case{"model_tensor_type=Q6_K-FP32", "", 0}}) {
    const auto source = model_with(c.keys, 1);
    const HeldTensor matrix = blocks_of(*source, 1);
    const std::string file =
        bytes_in(blocks_of(*source, 0).tensor.bytes()) + c.tag +
        (c.rows_together ? bytes_in(interleaved(matrix.tensor, c.rows_together))
                         : bytes_in(matrix.tensor.bytes())) +
        float_bias;
    EXPECT_EQ(all_weights(*loaded(c.keys, file)), all_weights(*source)) << c.keys;
  }
}

TEST_F(QuantizedBin, Int4OfOpenClBuildsBecomesQ4_0) {
  const std::string keys = "model_tensor_type=QINT4-FP16; bin_layout=osv32_isv2";
  Bytes levels(32 * 256 / 2);
  levels[5 / 2 * 32 + 3] = 0xe0; // output 3, input 5 (odd: the high nibble) is -2
  const std::string file = bytes_in(blocks_of(*model_with(keys, 1), 0).tensor.bytes()) +
                           std::string{"\1\0", 2} + bytes_in(levels) +
                           bytes_in(std::vector(32 * 256 / 32, to_half(0.25f))) +
                           bytes_in(std::vector(32, to_half(1.5f)));
  const auto model = loaded(keys, file);
  Values expected(256 * 32);
  expected[5 * 32 + 3] = -0.5f;
  EXPECT_EQ(weight_named(*model, "d.weight"), expected);
  EXPECT_EQ(weight_named(*model, "d.bias"), Values(32, 1.5f));
}

TEST_F(QuantizedBin, AFloatFileIsQuantisedAsItLoads) {
  const auto model = loaded("model_tensor_type=Q4_0-FP32", bytes_in(Values(36 * 256 + 32, 0.5f)));
  EXPECT_TRUE(model->snapshot().weights[1].packed);
  EXPECT_EQ(model->snapshot().weights[1].tensor.type(), DataType::Q4_0);
  EXPECT_EQ(all_weights(*model), Values(36 * 256 + 32, 0.5f));
}

TEST_F(QuantizedBin, WhatCannotBeKnownOrWrittenIsRefused) {
  const std::string zeros(36 * 256 / 32 * 18 + 32 * 4, '\0');
  EXPECT_TRUE(fails_with([&] { loaded("model_tensor_type=Q4_0-FP32", zeros); },
                         {"d.weight", "bin_layout", "q4_0x4"}));
  EXPECT_TRUE(fails_with([&] { loaded("model_tensor_type=Q4_K-FP32", zeros + "xx"); },
                         {"d.weight", "scheme 0, not 3"}));
  EXPECT_TRUE(
      fails_with([&] { model_with("epochs=1", 1)->save(folder.path("m.bin"), FileFormat::Bin); },
                 {"e.Embedding is q4_0", ".gguf"}));
}

} // namespace
} // namespace nntrainer::test
