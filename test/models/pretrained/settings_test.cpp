#include "nntrainer/formats/gguf.h"
#include "test/models/pretrained/fixtures.h"
#include "test/support/errors.h"

#include <gmock/gmock.h>

namespace nntrainer::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(PretrainedConfig, NamesWhatItRefuses) {
  const struct {
    const char *fixture, *members, *message;
  } cases[] = {
      {"llama", R"("architectures": ["MambaForCausalLM"])",
       "\"MambaForCausalLM\" is not supported"},
      {"llama", R"("model_type": "mamba")", "\"mamba\" is not supported; these are: llama"},
      {"llama", R"("model_type": "qwen2")", "contradicts"},
      {"llama", R"("rope_scaling": {"type": "dynamic"})", "\"rope_scaling.type\" is \"dynamic\""},
      {"llama", R"("rope_parameters": {"rope_type": "longrope"})", "longrope"},
      {"llama", R"("rope_parameters": {"factor": 2})", "rope_type\" is missing"},
      {"llama", R"("rope_parameters": {"rope_theta": 0})", "RoPE base is 0"},
      {"llama", R"("partial_rotary_factor": 0.5)", "partial_rotary_factor"},
      {"llama", R"("hidden_act": "relu")", "\"hidden_act\" is \"relu\""},
      {"llama", R"("quantization_config": {"quant_method": "gptq"})", "gptq"},
      {"llama", R"("hidden_size": "32")", "\"hidden_size\" is \"32\": expected a whole number"},
      {"llama", R"("hidden_size": null)", "\"hidden_size\" is missing"},
      {"llama", R"("hidden_size": 48)", "is 272:32, but the model's configuration makes it 272:48"},
      {"llama", R"("num_attention_heads": 0)", "attention heads is 0"},
      {"llama", R"("num_key_value_heads": 3)", "no multiple"},
      {"llama", R"("num_hidden_layers": 2000000000)", "from 1 to 1024"},
      {"llama", R"("num_hidden_layers": 3)",
       "\"model.layers.2.input_layernorm.weight\" is missing"},
      {"llama", R"("num_hidden_layers": 1)", "no place for the tensor \"model.layers.1."},
      {"llama", R"("tie_word_embeddings": false)", "\"lm_head.weight\" is missing"},
      {"llama_biased", R"("mlp_bias": false)", "down_proj.bias\" and 5 more"},
      {"gemma3", R"("final_logit_softcapping": 30)", "final_logit_softcapping"},
      {"gemma3", R"("layer_types": ["full_attention"])", "each of the 3 layers"},
      {"gpt_oss", R"("layer_types": ["full_attention", "linear_attention"])", "linear_attention"},
      {"gpt_oss", R"("num_experts_per_tok": 5)", "from 1 to 4"},
      {"gpt2", R"("scale_attn_by_inverse_layer_idx": true)", "scale_attn_by_inverse_layer_idx"},
      {"gpt2", R"("n_head": 5)", "must divide n_embd"},
      {"gpt2", "]", "config.json: this is not valid JSON"}};
  for (const auto &each : cases) {
    const ModelFolder folder{each.fixture};
    folder.configure(each.members);
    EXPECT_TRUE(fails_with([&] { folder.open(); }, {each.message})) << each.members;
  }
}

TEST(PretrainedConfig, RefusesDeepNesting) {
  const ModelFolder folder{"llama"};
  folder.configure("\"vocab_size\": " + std::string(200'000, '[') + std::string(200'000, ']'));
  EXPECT_TRUE(fails_with([&] { folder.open(); }, {"config.json: ", "nested more than 64 deep"}));
}

TEST(PretrainedConfig, SaysWhenItAssumesARopeBase) {
  const ModelFolder folder{"llama"};
  folder.configure(R"("rope_parameters": null)");
  std::vector<std::string> warnings;
  open_pretrained(folder.path(), [&](const std::string &text) { warnings.push_back(text); });
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("no rope_theta; using 10000")));
}

TEST(PretrainedConfig, GathersGenerationDefaultsAndKeepsThemInGguf) {
  const ModelFolder folder{"qwen2"};
  folder.configure(R"("eos_token_id": 2)");
  folder.write(
      "generation_config.json",
      R"({"eos_token_id": [5, 2, 7, 9, 99999], "temperature": 0.5, "top_k": 20, "do_sample": true})");
  const Pretrained model = folder.open();
  EXPECT_THAT(model.generation.end_tokens, ElementsAre(5, 2, 7, 9, 264));

  Cpu cpu{1};
  write_pretrained(cpu, model, folder.path("model.gguf"), ignore_warnings);
  const GenerationDefaults again =
      open_pretrained(folder.path("model.gguf"), ignore_warnings).generation;
  EXPECT_THAT(again.end_tokens, testing::UnorderedElementsAre(5, 2, 7, 9, 264));
  EXPECT_EQ(again.temperature, 0.5f);
  EXPECT_EQ(again.top_k, 20);
  EXPECT_EQ(again.top_p, std::nullopt);
}

TEST(PretrainedConfig, FindsTheChatTemplateInEachPlace) {
  const ModelFolder folder{"qwen2"};
  folder.write("tokenizer_config.json", R"({"chat_template": "inline"})");
  EXPECT_THAT(folder.open().chat_template, HasSubstr("<|im_start|>"));
  folder.remove("chat_template.jinja");
  EXPECT_EQ(folder.open().chat_template, "inline");
  folder.write("tokenizer_config.json", R"({"chat_template": [{"name": "tool_use", "template": "a"},
                                                              {"name": "default", "template": "b"}]})");
  EXPECT_EQ(folder.open().chat_template, "b");
}

TEST(PretrainedConfig, KeepsWhyThereIsNoTokenizer) {
  const ModelFolder folder{"qwen2"};
  folder.remove("tokenizer.json");
  const Pretrained model = folder.open();
  EXPECT_TRUE(fails_with([&] { model.required_tokenizer(); }, {"no tokenizer.json"}));
}

TEST(PretrainedConfig, ATokenizersFileThatCannotBeOpenedLeavesTheModelUsable) {
  const ModelFolder folder{"qwen2"};
  folder.remove("special_tokens_map.json");
  std::filesystem::create_symlink("special_tokens_map.json",
                                  folder.path("special_tokens_map.json"));
  const Pretrained model = folder.open();
  EXPECT_TRUE(fails_with([&] { model.required_tokenizer(); }, {"special_tokens_map.json: "}));
}

TEST(PretrainedGguf, NamesWhatItRefuses) {
  const ModelFolder folder{"llama"};
  Cpu cpu{1};
  write_pretrained(cpu, folder.open(), folder.path("good.gguf"), ignore_warnings);
  const GgufFile good{folder.path("good.gguf")};
  const std::string bad = folder.path("bad.gguf");
  const auto open_with = [&](const std::string &key, const GgufValue &value,
                             std::span<const NamedTensor> tensors) {
    GgufFile::Metadata changed = good.metadata();
    changed[key] = value;
    write_gguf(bad, std::vector<std::pair<std::string, GgufValue>>{changed.begin(), changed.end()},
               tensors);
    open_pretrained(bad, ignore_warnings);
  };

  using Text = std::string;
  const std::tuple<Text, GgufValue, std::string_view> cases[] = {
      {"general.architecture", Text{"mamba"}, "\"mamba\" is not supported"},
      {"general.type", Text{"adapter"}, "an adapter"},
      {"llama.rope.scaling.type", Text{"longrope"}, "longrope"},
      {"llama.rope.dimension_count", 8u, "rope.dimension_count\" is 8, but only 16"},
      {"llama.expert_count", 8u, "expert_count"},
      {"llama.attention.causal", false, "causal"},
      {"llama.attention.head_count_kv", std::vector{2, 4}, "differs from layer to layer"},
      {"llama.block_count", -1, "out of range"},
      {"llama.block_count", Text{"2"}, "expected a number"},
      {"llama.block_count", 1u, "no place for the tensor \"blk.1."},
      {"llama.block_count", 3u, "\"blk.2.attn_norm.weight\" is missing"},
      {"llama.feed_forward_length", 65u, "\"blk.0.ffn_gate.weight\" is 64:32"},
      {"split.count", uint16_t{2}, "must end in -00001-of-00002.gguf"}};
  for (const auto &each : cases)
    EXPECT_TRUE(fails_with([&] { open_with(std::get<0>(each), std::get<1>(each), good.tensors()); },
                           {bad, std::get<2>(each)}));
  EXPECT_TRUE(fails_with([&] { open_with("general.name", Text{}, {}); }, {"only a vocabulary"}));

  EXPECT_TRUE(is_pretrained(folder.path()));
  EXPECT_TRUE(is_pretrained(good.path()));
  EXPECT_FALSE(is_pretrained(folder.path("config.json")));
  EXPECT_FALSE(is_pretrained(folder.path("absent.gguf")));
}

} // namespace
} // namespace nntrainer::test
