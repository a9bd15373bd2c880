#include "nntrainer/models/pretrained/config_json.h"

#include <algorithm>
#include <cmath>

namespace nntrainer {
namespace {

using enum Architecture;

struct Family {
  Architecture architecture;
  /// Values of `model_type` and of `architectures`, with CausalLM's own.
  std::string_view model_types, classes;
  /// What transformers takes for a key that is absent.
  std::string_view defaults;
};

constexpr Family families[] = {
    {Llama, "llama", "LlamaForCausalLM LlamaModel", R"({"max_position_embeddings": 2048})"},
    {Qwen2, "qwen2", "Qwen2ForCausalLM Qwen2Model", "{}"},
    {Qwen3, "qwen3", "Qwen3ForCausalLM Qwen3Model NNTRQwen3ForCausalLM", R"({"head_dim": 128})"},
    {Qwen3Moe, "qwen3_moe",
     "Qwen3MoeForCausalLM Qwen3MoeModel Qwen3SlimMoeForCausalLM Qwen3CachedSlimMoeForCausalLM "
     "NNTRQwen3MoECausalLM",
     R"({"num_key_value_heads": 4, "num_experts_per_tok": 8, "norm_topk_prob": false})"},
    {GptOss, "gpt_oss", "GptOssForCausalLM GptOssModel GptOssCachedSlimCausalLM",
     R"({"head_dim": 64, "num_key_value_heads": 8, "sliding_window": 128, "rms_norm_eps": 1e-5,
         "max_position_embeddings": 131072, "num_experts_per_tok": 4, "attention_bias": true,
         "rope_theta": 150000})"},
    // The published configurations of Gemma 3 with vision leave out most of these.
    {Gemma3, "gemma3_text gemma3",
     "Gemma3ForCausalLM Gemma3TextModel Gemma3ForConditionalGeneration",
     R"({"vocab_size": 262208, "hidden_size": 2304, "intermediate_size": 9216,
         "num_hidden_layers": 26, "num_attention_heads": 8, "num_key_value_heads": 4,
         "head_dim": 256, "max_position_embeddings": 131072, "tie_word_embeddings": true,
         "query_pre_attn_scalar": 256, "sliding_window_pattern": 6, "rope_theta": 1000000,
         "rope_local_base_freq": 10000})"},
    {Gpt2, "gpt2", "GPT2LMHeadModel GPT2Model",
     R"({"vocab_size": 50257, "n_positions": 1024, "n_embd": 768, "n_layer": 12, "n_head": 12,
         "layer_norm_epsilon": 1e-5, "tie_word_embeddings": true})"},
};

constexpr std::string_view common_defaults =
    R"({"max_position_embeddings": 32768, "rms_norm_eps": 1e-6, "sliding_window": 4096,
        "max_window_layers": 28})";

constexpr std::string_view gpt_oss_rope =
    R"({"rope_type": "yarn", "factor": 32, "truncate": false,
        "original_max_position_embeddings": 4096})";

bool is_among(std::string_view word, std::string_view words) {
  return std::ranges::count(split(lower_case(words), ' '), lower_case(word)) > 0;
}

const Family &family_of(const JsonObject &config, const std::string &path) {
  const auto named = [&](const std::string &name, std::string_view Family::*names) {
    std::vector<std::string_view> known;
    for (const Family &family : families) {
      if (is_among(name, family.*names))
        return &family;
      known.push_back(split(family.*names, ' ').front());
    }
    fail("{}: the architecture \"{:.100}\" is not supported; these are: {}", path, name,
         join(known, ", "));
  };
  const auto classes = config.find<std::vector<std::string>>("architectures");
  const Family *by_class =
      classes && !classes->empty() ? named(classes->front(), &Family::classes) : nullptr;
  if (by_class && !config.has("model_type"))
    return *by_class;
  const Family *by_type = named(config.get<std::string>("model_type"), &Family::model_types);
  if (by_class && by_class != by_type)
    config.refuse("model_type",
                  fmt::format("that contradicts the architecture {}", classes->front()));
  return *by_type;
}

void refuse_missing_features(const JsonObject &config, Architecture architecture) {
  constexpr std::string_view lacking = "that is not supported";
  for (std::string_view key :
       {"final_logit_softcapping", "attn_logit_softcapping", "per_layer_config"})
    if (config.has(key))
      config.refuse(key, lacking);
  for (std::string_view key :
       {"use_bidirectional_attention", "scale_attn_by_inverse_layer_idx", "add_cross_attention"})
    if (config.find<bool>(key) == true)
      config.refuse(key, lacking);
  for (std::string_view key : {"is_causal", "scale_attn_weights"})
    if (config.find<bool>(key) == false)
      config.refuse(key, lacking);

  const std::string_view key = architecture == Gpt2     ? "activation_function"
                               : architecture == Gemma3 ? "hidden_activation"
                                                        : "hidden_act";
  const std::string_view own =
      key == "hidden_act" ? "silu swish" : "gelu_pytorch_tanh gelu_new gelu_fast";
  if (const auto activation = config.find<std::string>(key);
      activation && !is_among(*activation, own))
    config.refuse(
        key, fmt::format("this architecture is supported only with {}", split(own, ' ').front()));

  if (const auto quantization = config.find<JsonObject>("quantization_config");
      quantization &&
      (architecture != GptOss || quantization->find<std::string>("quant_method") != "mxfp4"))
    quantization->refuse("quant_method",
                         "the only quantised safetensors that can be read are gpt-oss's mxfp4; "
                         "use the model's unquantised folder, or a GGUF file");
}

/// `given` holds one kind of layer's settings, and `config` those that older files have outside it.
RopeSettings read_rope(const JsonObject &given, const JsonObject &config,
                       std::optional<float> theta) {
  using enum RopeSettings::Scaling;
  RopeSettings rope;
  rope.theta = given.find<float>("rope_theta").value_or(theta.value_or(rope.theta));
  for (const JsonObject *object : {&given, &config})
    if (object->find<float>("partial_rotary_factor").value_or(1) != 1)
      object->refuse("partial_rotary_factor", "this architecture is supported only with 1");

  const std::string_view kind_key =
      given.has("type") && !given.has("rope_type") ? "type" : "rope_type";
  if (!given.has(kind_key) && given.has("factor"))
    given.refuse(kind_key, "it must say how \"factor\" scales the positions");
  const std::string kind = given.find<std::string>(kind_key).value_or("default");
  if (kind == "default")
    return rope;
  if (!is_among(kind, "linear llama3 yarn"))
    given.refuse(
        kind_key,
        "this kind of RoPE scaling is not supported; these are: default, linear, llama3, yarn");
  rope.scaling = Value<RopeSettings::Scaling>::parse(kind);
  if (rope.scaling == Linear) {
    rope.factor = given.get<float>("factor");
    return rope;
  }

  const auto context = config.get<size_t>("max_position_embeddings");
  rope.original_context =
      config.over(given).find<size_t>("original_max_position_embeddings").value_or(context);
  if (rope.scaling == Llama3) {
    rope.factor = given.get<float>("factor");
    rope.low_freq_factor = given.get<float>("low_freq_factor");
    rope.high_freq_factor = given.get<float>("high_freq_factor");
    return rope;
  }

  rope.factor = given.find<float>("factor").value_or(static_cast<float>(context) /
                                                     static_cast<float>(rope.original_context));
  rope.beta_fast = given.find<float>("beta_fast").value_or(rope.beta_fast);
  rope.beta_slow = given.find<float>("beta_slow").value_or(rope.beta_slow);
  rope.truncate = given.find<bool>("truncate").value_or(true);
  rope.attention_factor = given.find<float>("attention_factor");
  const float above = given.find<float>("mscale").value_or(0),
              below = given.find<float>("mscale_all_dim").value_or(0);
  if (!rope.attention_factor && above != 0 && below != 0)
    rope.attention_factor = rope.usual_attention_factor(above) / rope.usual_attention_factor(below);
  return rope;
}

void read_ropes(Hyperparameters &model, const JsonObject &config, const std::string &path,
                const Warn &warn) {
  const auto old = config.find<JsonObject>("rope_scaling");
  JsonObject full = config.find<JsonObject>("rope_parameters").value_or(JsonObject{});
  JsonObject sliding;
  if (full.has("full_attention") || full.has("sliding_attention")) {
    sliding = full.find<JsonObject>("sliding_attention").value_or(JsonObject{});
    full = full.find<JsonObject>("full_attention").value_or(JsonObject{});
  }
  const auto theta = full.over(config).find<float>("rope_theta");
  if (old && !old->keys().empty())
    full = *old;
  else if (model.is(GptOss) && !config.has("rope_parameters"))
    full = JsonObject::parse(gpt_oss_rope, path);

  model.rope = model.window_rope = read_rope(full, config, theta);
  if (model.is(Gemma3))
    model.window_rope = read_rope(sliding, config, config.find<float>("rope_local_base_freq"));
  else if (!sliding.keys().empty())
    model.window_rope = read_rope(sliding, config, theta);
  if (!theta && !full.has("rope_theta"))
    warn(fmt::format("{}: it has no rope_theta; using {}, as transformers does", path,
                     model.rope.theta));
}

void read_windows(Hyperparameters &model, const JsonObject &config) {
  const bool always = model.is(Gemma3) || model.is(GptOss);
  if (model.is(Llama) || (!always && config.find<bool>("use_sliding_window") != true))
    return;
  model.window = config.find<size_t>("sliding_window").value_or(0);
  if (const auto kinds = config.find<std::vector<std::string>>("layer_types");
      kinds && !model.is(Qwen3Moe)) {
    if (kinds->size() != model.blocks.size())
      config.refuse("layer_types", fmt::format("expected one kind for each of the {} layers",
                                               model.blocks.size()));
    for (size_t i = 0; const std::string &kind : *kinds) {
      if (kind != "sliding_attention" && kind != "full_attention")
        config.refuse("layer_types", fmt::format("the kind \"{:.100}\" is not supported", kind));
      model.blocks[i++].has_window = kind == "sliding_attention";
    }
  } else if (always) {
    model.set_window_period(model.is(GptOss) ? 2 : config.get<size_t>("sliding_window_pattern"));
  } else if (model.window > 0) {
    const size_t first = model.is(Qwen3Moe) ? 0 : config.get<size_t>("max_window_layers");
    for (size_t i = first; i < model.blocks.size(); ++i)
      model.blocks[i].has_window = true;
  }
}

void read_experts(Hyperparameters &model, const JsonObject &config) {
  model.experts =
      config.get<size_t>(config.has("num_local_experts") ? "num_local_experts" : "num_experts");
  model.experts_per_token = config.get<size_t>("num_experts_per_tok");
  model.expert_width =
      config.get<size_t>(model.is(GptOss) ? "intermediate_size" : "moe_intermediate_size");
  model.normalizes_experts = model.is(GptOss) || config.find<bool>("norm_topk_prob") == true;
  model.swiglu_limit = config.find<float>("swiglu_limit").value_or(model.swiglu_limit);
  model.swiglu_alpha = config.find<float>("swiglu_alpha").value_or(model.swiglu_alpha);

  const size_t step = std::max<size_t>(config.find<size_t>("decoder_sparse_step").value_or(1), 1);
  for (size_t i = 0; i < model.blocks.size(); ++i)
    model.blocks[i].has_experts = model.is(GptOss) || (i + 1) % step == 0;
  if (const auto dense = config.find<std::vector<size_t>>("mlp_only_layers");
      dense && !model.is(GptOss))
    for (const size_t i : *dense)
      if (i < model.blocks.size())
        model.blocks[i].has_experts = false;
}

/// Returns the number of blocks, as does the next.
size_t read_gpt2_sizes(Hyperparameters &model, const JsonObject &config) {
  model.context = config.get<size_t>("n_positions");
  model.width = config.get<size_t>("n_embd");
  model.mlp_width = config.find<size_t>("n_inner").value_or(4 * model.width);
  model.heads = model.kv_heads = config.get<size_t>("n_head");
  if (model.heads == 0 || model.width % model.heads != 0)
    config.refuse("n_head", "it must divide n_embd");
  model.head_dim = model.width / model.heads;
  model.epsilon = config.get<float>("layer_norm_epsilon");
  model.qkv_bias = model.attention_output_bias = model.mlp_bias = true;
  return config.get<size_t>("n_layer");
}

size_t read_sizes(Hyperparameters &model, const JsonObject &config) {
  model.context = config.get<size_t>("max_position_embeddings");
  model.width = config.get<size_t>("hidden_size");
  model.mlp_width = config.get<size_t>("intermediate_size");
  model.heads = config.get<size_t>("num_attention_heads");
  model.kv_heads = config.find<size_t>("num_key_value_heads").value_or(model.heads);
  model.head_dim =
      config.find<size_t>("head_dim").value_or(model.width / std::max<size_t>(model.heads, 1));
  model.epsilon = config.get<float>("rms_norm_eps");
  model.attention_output_bias = !model.is(Qwen2) && config.find<bool>("attention_bias") == true;
  model.qkv_bias = model.is(Qwen2) || model.attention_output_bias;
  model.mlp_bias = model.is(Llama) && config.find<bool>("mlp_bias") == true;
  if (model.is(Gemma3))
    model.attention_scale = 1 / std::sqrt(config.get<float>("query_pre_attn_scalar"));
  return config.get<size_t>("num_hidden_layers");
}

} // namespace

Hyperparameters hyperparameters_of(const JsonObject &file, const std::string &path,
                                   const Warn &warn) {
  const Family &family = family_of(file, path);
  const JsonObject config = file.find<JsonObject>("text_config")
                                .value_or(JsonObject{})
                                .over(file)
                                .over(JsonObject::parse(family.defaults, path))
                                .over(JsonObject::parse(common_defaults, path));
  refuse_missing_features(config, family.architecture);

  Hyperparameters model{.architecture = family.architecture};
  model.vocabulary = config.get<size_t>("vocab_size");
  model.is_tied = config.find<bool>("tie_word_embeddings") == true;
  const size_t blocks = model.is(Gpt2) ? read_gpt2_sizes(model, config) : read_sizes(model, config);
  at_place(path + ":", [&] { model.set_block_count(blocks); });
  if (!model.is(Gpt2)) {
    read_ropes(model, config, path, warn);
    read_windows(model, config);
  }
  if (model.is(Qwen3Moe) || model.is(GptOss))
    read_experts(model, config);
  at_place(path + ":", [&] { model.check(); });
  return model;
}

} // namespace nntrainer
