#include "nntrainer/formats/tensor_file.h"
#include "test/formats/interleave.h"
#include "test/models/pretrained/fixtures.h"
#include "test/support/errors.h"

#include <gmock/gmock.h>

#include <fstream>
#include <numeric>

namespace nntrainer::test {
namespace {

using enum DataType;
using testing::ElementsAre;
using testing::HasSubstr;

Pretrained open_fixture(const std::string &name) {
  return open_pretrained(fixture_path(name), ignore_warnings);
}

/// Also reads each weight of `actual` in bands that fit no block or head.
void expect_same_weights(const Pretrained &actual, const Pretrained &expected) {
  ASSERT_EQ(actual.weights.size(), expected.weights.size());
  for (const auto &[name, weight] : actual.weights) {
    std::vector<float> joined;
    for (size_t first = 0; first < weight.row_count; first += 13) {
      const size_t count = std::min<size_t>(13, weight.row_count - first);
      if (weight.read_ahead)
        weight.read_ahead(first, count);
      const HeldTensor rows = weight.rows(first, count);
      ASSERT_EQ(rows.tensor.shape(), (Shape{count, weight.row_length})) << name;
      ASSERT_EQ(rows.tensor.type(), weight.type) << name;
      std::ranges::copy(values_of(rows), std::back_inserter(joined));
    }
    ASSERT_TRUE(joined == values_of(expected.weights.at(name).all())) << name;
  }
}

TEST(StoredWeight, MapsLargeRangesAndCopiesMisalignedOnes) {
  constexpr size_t rows = 200, length = 300;
  std::vector<float> values(rows * length);
  std::iota(values.begin(), values.end(), 0.f);
  const TempFolder folder;
  for (size_t offset : {100, 101}) {
    const std::string bytes =
        std::string(offset, 'x').append(as_text(std::as_bytes(std::span{values})));
    const auto file = std::make_shared<InputFile>(folder.write("data", bytes));
    const StoredWeight weight = stored_in(file, offset, FP32, rows, length);
    EXPECT_EQ(bool{weight.read}, offset == 100);
    const auto is_mapped = [&] {
      std::ostringstream maps;
      maps << std::ifstream{"/proc/self/maps"}.rdbuf();
      return maps.str().find(file->path()) != std::string::npos;
    };
    {
      const HeldTensor held = weight.rows(7, rows - 7);
      EXPECT_TRUE(std::ranges::equal(held.tensor.values(), std::span{values}.subspan(7 * length)));
      EXPECT_EQ(is_mapped(), offset == 100);
    }
    EXPECT_FALSE(is_mapped());
    EXPECT_EQ(transposed(weight).rows(290, 10).tensor(3, 150), 150 * length + 293);
  }
}

TEST(PretrainedWeights, SurviveGguf) {
  Cpu cpu{2};
  const TempFolder folder;
  for (const char *name : {"qwen2", "qwen3_moe", "gpt_oss", "gpt_oss_mxfp4", "gpt2"}) {
    SCOPED_TRACE(name);
    const Pretrained model = open_fixture(name);
    write_pretrained(cpu, model, folder.path("model.gguf"), ignore_warnings);
    const Pretrained again = open_pretrained(folder.path("model.gguf"), ignore_warnings);
    expect_same_weights(model, again);
    EXPECT_EQ(again.chat_template, model.chat_template);
    EXPECT_EQ(again.generation.end_tokens, model.generation.end_tokens);
    EXPECT_EQ(again.required_tokenizer().encode(" the", Tokenizer::Specials::AsText),
              std::vector{258});
  }
}

TEST(PretrainedWeights, QuantisingSparesRoutersAndTheOutput) {
  Pretrained model = open_fixture("gpt_oss");
  std::vector<std::string> notices;
  quantize_weights(model, Q4_0, [&](const std::string &text) { notices.push_back(text); });
  const auto type_of = [&](const char *name) { return model.weights.at(name).type; };
  EXPECT_EQ(type_of("token_embd.Embedding"), Q4_0);
  EXPECT_EQ(type_of("output.Embedding"), Q8_0);
  EXPECT_EQ(type_of("blk.1.ffn_moe.up3"), Q4_0);
  EXPECT_EQ(type_of("blk.1.ffn_moe.down3"), FP16);
  EXPECT_EQ(type_of("blk.1.ffn_moe.router"), FP16);
  EXPECT_EQ(type_of("blk.1.ffn_moe.up_bias3"), FP32);
  EXPECT_THAT(notices, ElementsAre(HasSubstr("8 weights")));

  Cpu cpu{2};
  const TempFolder folder;
  for (const WrittenWeight &each :
       write_pretrained(cpu, model, folder.path("q.gguf"), ignore_warnings))
    if (each.type == Q4_0) {
      // Steps of about a quarter of a standard deviation.
      EXPECT_NEAR(each.relative_error, 0.085, 0.015) << each.name;
      EXPECT_EQ(each.bytes * 64, each.bytes_before * 18);
    }
  expect_same_weights(model, open_pretrained(folder.path("q.gguf"), ignore_warnings));
}

TEST(PretrainedWeights, QuantisingKeepsMxfp4) {
  Pretrained model = open_fixture("gpt_oss_mxfp4");
  quantize_weights(model, Q8_0, ignore_warnings);
  EXPECT_EQ(model.weights.at("blk.0.ffn_moe.gate0").type, MXFP4);
  EXPECT_EQ(model.weights.at("blk.0.attn_q.weight").type, Q8_0);
}

/// Turns a model's folder into one for CausalLM.
class CausalLm : public testing::Test {
protected:
  /// `block` has the weights of one block in the file's order, and `expert` those of one expert.
  void write_bin(const ModelFolder &folder, const Pretrained &model, std::string_view block,
                 std::string_view expert = "", size_t rows_together = 8) {
    bin.clear();
    const auto append = [&](const std::string &name) {
      const StoredWeight &weight = model.weights.at(name);
      if (weight.type == Q4_0 && name != "token_embd.Embedding") {
        const Bytes bytes = interleaved(weight.all().tensor, rows_together);
        bin.append(bytes.begin(), bytes.end());
      } else if (is_quantized(weight.type)) {
        bin += as_text(weight.all().tensor.bytes());
      } else {
        bin +=
            as_text(as_floats((name == "token_embd.Embedding" ? weight : transposed(weight)).all())
                        .tensor.bytes());
      }
    };
    append("token_embd.Embedding");
    for (size_t i = 0; i < 2; ++i) {
      for (std::string_view name : split(block, ' '))
        append(fmt::format("blk.{}.{}", i, name));
      for (size_t e = 0; e < 4 && !expert.empty(); ++e)
        for (std::string_view name : split(expert, ' '))
          append(fmt::format("blk.{}.ffn_moe.{}{}", i, name, e));
    }
    append("output_norm.gamma");
    append(model.weights.contains("output.Embedding") ? "output.Embedding"
                                                      : "token_embd.Embedding");
    folder.write("weights.bin", bin);
    folder.remove("model.safetensors");
  }

  static void write_config(const ModelFolder &folder, std::string_view type,
                           std::string_view more = "") {
    folder.write(
        "nntr_config.json",
        fmt::format(
            R"({{"model_file_name": "weights.bin", "tokenizer_file": "/absent/tokenizer.json",
        "model_tensor_type": "{0}-FP32", "embedding_dtype": "{0}"{1}}})",
            type, more));
  }

  static constexpr std::string_view qwen_moe_block =
      "attn_norm.gamma attn_q.weight attn_q_norm.gamma attn_k.weight attn_k_norm.gamma "
      "attn_v.weight "
      "attn_output.weight ffn_norm.gamma ffn_moe.router";
  std::string bin;
};

TEST_F(CausalLm, ReadsEachOrderOfFloats) {
  const struct {
    const char *fixture, *architecture, *block, *expert;
  } cases[] = {
      {"llama", "LlamaForCausalLM",
       "attn_norm.gamma attn_q.weight attn_k.weight attn_v.weight attn_output.weight "
       "ffn_norm.gamma "
       "ffn_up.weight ffn_gate.weight ffn_down.weight",
       ""},
      {"qwen3", "NNTRQwen3ForCausalLM",
       "attn_norm.gamma attn_q.weight attn_k.weight attn_v.weight attn_q_norm.gamma "
       "attn_k_norm.gamma "
       "attn_output.weight ffn_norm.gamma ffn_up.weight ffn_gate.weight ffn_down.weight",
       ""},
      {"qwen3_moe", "Qwen3CachedSlimMoeForCausalLM", qwen_moe_block.data(), "up gate down"},
      {"gpt_oss", "GptOssForCausalLM",
       "attn_norm.gamma attn_q.weight attn_q.bias attn_k.weight attn_k.bias attn_v.weight "
       "attn_v.bias "
       "attn.sinks attn_output.weight attn_output.bias post_attention_norm.gamma ffn_moe.router "
       "ffn_moe.router_bias",
       "up up_bias gate gate_bias down down_bias"}};
  for (const auto &each : cases) {
    SCOPED_TRACE(each.fixture);
    const ModelFolder folder{each.fixture};
    const Pretrained expected = open_fixture(each.fixture);
    write_bin(folder, expected, each.block, each.expert);
    write_config(folder, "FP32", R"(, "fsu": true, "fsu_lookahead": 2)");
    folder.configure(fmt::format(R"("architectures": ["{}"])", each.architecture));
    const Pretrained model = folder.open();
    expect_same_weights(model, expected);
    EXPECT_EQ(model.stream_lookahead, 2);
    EXPECT_TRUE(model.tokenizer);
  }
}

TEST_F(CausalLm, TellsTheLayoutsOfQ4Apart) {
  const ModelFolder folder{"qwen3_moe"};
  Pretrained expected = open_fixture("qwen3_moe");
  quantize_weights(expected, Q4_0, ignore_warnings);
  StoredWeight &head = expected.weights.at("output.Embedding");
  head = converted(head, Q4_0, "output");
  for (size_t rows_together : {4, 8}) {
    write_bin(folder, expected, qwen_moe_block, "up gate down", rows_together);
    write_config(folder, "Q4_0");
    expect_same_weights(folder.open(), expected);
  }
  folder.write("weights.bin", std::string(bin.size(), '\x11'));
  EXPECT_TRUE(fails_with([&] { folder.open(); }, {"bin_layout", "q4_0x8"}));
  write_config(folder, "Q4_0", R"(, "bin_layout": "q4_0x4")");
  EXPECT_NO_THROW(folder.open());
}

TEST_F(CausalLm, RefusesAFileOfAnotherSizeOrType) {
  const ModelFolder folder{"qwen3_moe"};
  write_bin(folder, open_fixture("qwen3_moe"), qwen_moe_block, "up gate down");
  const auto open = [&] { folder.open(); };
  write_config(folder, "Q4_0");
  EXPECT_TRUE(fails_with(open, {"weights.bin", std::to_string(bin.size()), "types are others"}));
  write_config(folder, "Q6_K");
  EXPECT_TRUE(fails_with(open, {"token_embd", "cannot be stored as q6_k"}));
  write_config(folder, "QINT4");
  EXPECT_TRUE(fails_with(open, {"model_tensor_type", "QINT4"}));
  write_config(folder, "FP32");
  folder.write("weights.bin", bin.substr(4));
  EXPECT_TRUE(fails_with(open, {"weights.bin", "cut short"}));
  folder.write("weights.bin", "version https://git-lfs.github.com/spec/v1\n");
  EXPECT_TRUE(fails_with(open, {"weights.bin", "Git LFS"}));
}

} // namespace
} // namespace nntrainer::test
