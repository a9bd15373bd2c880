#include "nntrainer/models/pretrained/gguf_hyperparameters.h"

#include "nntrainer/models/pretrained/weight_views.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace nntrainer {
namespace {

using enum Architecture;
using Scaling = RopeSettings::Scaling;
using Block = Hyperparameters::Block;

/// The keys that start with the architecture's name.
class Keys {
public:
  Keys(const GgufFile &file, std::string_view architecture)
      : file{file}, architecture{architecture} {}

  std::string full(std::string_view key) const { return fmt::format("{}.{}", architecture, key); }
  std::vector<double> list(std::string_view key) const { return numbers_in(file, full(key)); }

  std::optional<double> find(std::string_view key) const {
    const std::vector<double> values = list(key);
    if (values.empty())
      return {};
    if (std::ranges::adjacent_find(values, std::not_equal_to{}) != values.end())
      refuse(key, "differs from layer to layer, which is not supported");
    return values.front();
  }

  template <class T> T get(std::string_view key, std::optional<T> fallback = {}) const {
    const std::optional<double> value = find(key);
    if (!value && !fallback)
      refuse(key, "is missing");
    constexpr double most = std::is_same_v<T, size_t> ? Value<size_t>::largest : 1e38;
    if (value && !(*value >= 0 && *value <= most))
      refuse(key, fmt::format("is {}, which is out of range", *value));
    return value ? static_cast<T>(*value) : *fallback;
  }

  /// Refuses a feature that is not at its neutral value.
  void expect(std::string_view key, double neutral) const {
    if (const double value = find(key).value_or(neutral); value != neutral)
      refuse(key, fmt::format("is {}, but only {} is supported", value, neutral));
  }

  [[noreturn]] void refuse(std::string_view key, std::string_view reason) const {
    fail("{}: the key \"{}\" {}", file.path(), full(key), reason);
  }

  const GgufFile &file;

private:
  std::string_view architecture;
};

/// How llama.cpp spreads windows without a key for it; 0 where it has no windows.
size_t usual_window_period(const Hyperparameters &model) {
  return model.is(Gemma3) ? 6 : model.is(GptOss) ? 2 : 0;
}

/// In Gemma 3, the blocks with a window have a base of their own, and no scaling.
RopeSettings usual_window_rope(const Hyperparameters &model) {
  return model.is(Gemma3) ? RopeSettings{} : model.rope;
}

void read_scaling(RopeSettings &rope, const Keys &keys, const Hyperparameters &model) {
  const std::string kind_key = keys.full("rope.scaling.type");
  const std::string kind =
      keys.file.find(kind_key) ? keys.file.get<std::string>(kind_key) : "linear";
  if (kind != "none" && kind != "linear" && kind != "yarn")
    keys.refuse("rope.scaling.type", fmt::format("is \"{:.100}\": this kind of RoPE scaling is not "
                                                 "supported; these are: none, linear, yarn",
                                                 kind));
  const auto factor =
      keys.get<float>("rope.scaling.factor", keys.get<float>("rope.scale_linear", 0));
  if (kind != "none" && factor != 0) {
    rope.scaling = Value<Scaling>::parse(kind);
    rope.factor = factor;
  }
  if (rope.scaling != Scaling::Yarn)
    return keys.expect("rope.scaling.attn_factor", 1);

  keys.expect("rope.scaling.yarn_log_multiplier", 0);
  rope.original_context = keys.get<size_t>("rope.scaling.original_context_length", model.context);
  rope.beta_fast = keys.get<float>("rope.scaling.yarn_beta_fast", rope.beta_fast);
  rope.beta_slow = keys.get<float>("rope.scaling.yarn_beta_slow", rope.beta_slow);
  // gpt-oss was trained without truncation, which its first GGUF files do not say.
  rope.truncate = keys.get<bool>("rope.scaling.yarn_truncate", !model.is(GptOss));
  const float usual = rope.usual_attention_factor();
  const float given = keys.get<float>("rope.scaling.yarn_attn_factor", usual) *
                      keys.get<float>("rope.scaling.attn_factor", 1);
  if (given != usual)
    rope.attention_factor = given;
}

void read_rope(Hyperparameters &model, const Keys &keys, FileTensors &tensors, const Warn &warn) {
  keys.expect("rope.dimension_count", static_cast<double>(model.head_dim));
  RopeSettings &rope = model.rope;
  rope.theta = keys.get<float>("rope.freq_base", rope.theta);
  if (!keys.find("rope.freq_base"))
    warn(fmt::format("{}: it has no {}; using {}, as llama.cpp does", keys.file.path(),
                     keys.full("rope.freq_base"), rope.theta));
  read_scaling(rope, keys, model);
  if (tensors.has(rope_divisors_name) && model.head_dim >= 2) {
    const HeldTensor divisors =
        as_floats(tensors.take(rope_divisors_name, {model.head_dim / 2}, 1).all());
    rope.frequency_divisors.assign(divisors.tensor.values().begin(),
                                   divisors.tensor.values().end());
  }
  model.window_rope = usual_window_rope(model);
  model.window_rope.theta = keys.get<float>("rope.freq_base_swa", model.window_rope.theta);
  model.rope_is_interleaved = model.is(Llama);
}

void read_windows(Hyperparameters &model, const Keys &keys) {
  constexpr std::string_view key = "attention.sliding_window_pattern";
  const std::vector<double> pattern = keys.list(key);
  const size_t period = usual_window_period(model);
  model.window = keys.get<size_t>("attention.sliding_window", 0);
  if (model.window == 0 || (pattern.empty() && period == 0))
    return;
  if (pattern.size() <= 1 && !std::get_if<std::vector<bool>>(keys.file.find(keys.full(key))))
    return model.set_window_period(keys.get<size_t>(key, period));
  if (pattern.size() != model.blocks.size())
    keys.refuse(key, "must have one value for each layer");
  for (size_t i = 0; i < pattern.size(); ++i)
    model.blocks[i].has_window = pattern[i] != 0;
}

void read_experts(Hyperparameters &model, const Keys &keys, const FileTensors &tensors) {
  model.experts = keys.get<size_t>("expert_count");
  model.experts_per_token = keys.get<size_t>("expert_used_count");
  model.expert_width = keys.get<size_t>(
      "expert_feed_forward_length", model.mlp_width / std::max<size_t>(model.experts_per_token, 1));
  model.normalizes_experts = model.is(GptOss) || keys.get<bool>("expert_weights_norm", true);
  model.swiglu_limit = keys.get<float>("swiglu_limit", model.swiglu_limit);
  model.swiglu_alpha = keys.get<float>("swiglu_alpha", model.swiglu_alpha);
  for (size_t i = 0; i < model.blocks.size(); ++i)
    model.blocks[i].has_experts =
        model.is(GptOss) || !tensors.has(fmt::format("blk.{}.ffn_up.weight", i));
}

Architecture architecture_of(const GgufFile &file) {
  const auto &name = file.get<std::string>("general.architecture");
  constexpr auto names = names_of(Architecture{});
  if (std::ranges::count(names, name) == 0)
    fail("{}: the architecture \"{:.100}\" is not supported; these are: {}", file.path(), name,
         join(names, ", "));
  return Value<Architecture>::parse(name);
}

class EntryWriter {
public:
  explicit EntryWriter(const Hyperparameters &model) : model{model} {
    entries.emplace_back("general.architecture", Value<Architecture>::print(model.architecture));
    add_sizes();
    if (!model.is(Gpt2))
      add_rope();
    if (std::ranges::any_of(model.blocks, &Block::has_window))
      add_windows();
    if (model.experts)
      add_experts();
  }

  GgufEntries entries;
  /// What the file says, but llama.cpp does not heed.
  std::vector<std::string_view> unheeded;

private:
  template <class T> void add(std::string_view key, const T &value) {
    using Stored = std::conditional_t<std::is_same_v<T, size_t>, uint32_t, T>;
    entries.emplace_back(fmt::format("{}.{}", Value<Architecture>::print(model.architecture), key),
                         static_cast<Stored>(value));
  }

  void note_if(bool is_used, std::string_view feature) {
    if (is_used)
      unheeded.push_back(feature);
  }

  void add_sizes() {
    add("block_count", model.blocks.size());
    add("vocab_size", model.vocabulary);
    add("context_length", model.context);
    add("embedding_length", model.width);
    add("feed_forward_length", model.mlp_width);
    add("attention.head_count", model.heads);
    add("attention.head_count_kv", model.kv_heads);
    add("attention.key_length", model.head_dim);
    add("attention.value_length", model.head_dim);
    add(model.is(Gpt2) ? "attention.layer_norm_epsilon" : "attention.layer_norm_rms_epsilon",
        model.epsilon);
    const bool may_have_bias = model.is(Llama) || model.is(GptOss) || model.is(Gpt2);
    note_if(model.attention_output_bias && !may_have_bias, "attention biases");
    note_if(!model.attention_output_bias && model.is(GptOss), "attention without biases");
    note_if(model.is(Qwen2) && model.heads * model.head_dim != model.width, "this head_dim");
  }

  void add_rope() {
    const RopeSettings &rope = model.rope, usual;
    add("rope.dimension_count", model.head_dim);
    add("rope.freq_base", rope.theta);
    note_if(rope.scaling == Scaling::Llama3 && !model.is(Llama), "Llama 3's RoPE scaling");
    if (rope.scaling != Scaling::Linear && rope.scaling != Scaling::Yarn)
      return;
    add("rope.scaling.type", Value<Scaling>::print(rope.scaling));
    add("rope.scaling.factor", rope.factor);
    if (rope.scaling == Scaling::Linear)
      return;
    add("rope.scaling.original_context_length", rope.original_context);
    add("rope.scaling.yarn_beta_fast", rope.beta_fast);
    add("rope.scaling.yarn_beta_slow", rope.beta_slow);
    add("rope.scaling.yarn_truncate", rope.truncate);
    if (rope.attention_factor)
      add("rope.scaling.attn_factor", *rope.attention_factor / rope.usual_attention_factor());
    note_if(rope.beta_fast != usual.beta_fast || rope.beta_slow != usual.beta_slow, "YaRN's betas");
  }

  void add_windows() {
    RopeSettings expressed = usual_window_rope(model);
    expressed.theta = model.window_rope.theta;
    if (expressed != model.window_rope)
      fail("GGUF cannot express this model's RoPE scaling for the layers with a sliding window");
    add("rope.freq_base_swa", expressed.theta);
    add("attention.sliding_window", model.window);
    note_if(usual_window_period(model) == 0, "sliding windows");

    // Older versions of llama.cpp read a period, but no list.
    Hyperparameters periodic = model;
    const size_t period =
        1 + (std::ranges::find(model.blocks, false, &Block::has_window) - model.blocks.begin());
    periodic.set_window_period(period);
    if (std::ranges::equal(model.blocks, periodic.blocks, {}, &Block::has_window,
                           &Block::has_window))
      return add("attention.sliding_window_pattern", period);
    std::vector<bool> pattern(model.blocks.size());
    for (size_t i = 0; i < pattern.size(); ++i)
      pattern[i] = model.blocks[i].has_window;
    add("attention.sliding_window_pattern", pattern);
  }

  void add_experts() {
    add("expert_count", model.experts);
    add("expert_used_count", model.experts_per_token);
    add("expert_feed_forward_length", model.expert_width);
    note_if(!std::ranges::all_of(model.blocks, &Block::has_experts), "layers without experts");
    if (!model.normalizes_experts) {
      add("expert_weights_norm", false);
      unheeded.emplace_back("norm_topk_prob = false");
    }
    if (const Hyperparameters usual;
        model.swiglu_limit != usual.swiglu_limit || model.swiglu_alpha != usual.swiglu_alpha) {
      add("swiglu_limit", model.swiglu_limit);
      add("swiglu_alpha", model.swiglu_alpha);
      unheeded.emplace_back("this swiglu_limit and swiglu_alpha");
    }
  }

  const Hyperparameters &model;
};

} // namespace

std::vector<double> numbers_in(const GgufFile &file, std::string_view key) {
  const GgufValue *value = file.find(key);
  if (!value)
    return {};
  return std::visit(
      [&]<class T>(const T &content) -> std::vector<double> {
        if constexpr (std::is_arithmetic_v<T>)
          return {static_cast<double>(content)};
        else if constexpr (std::is_same_v<T, std::string> ||
                           std::is_same_v<T, std::vector<std::string>>)
          fail("{}: the key \"{}\" holds text; expected a number", file.path(), key);
        else
          return std::vector<double>(content.begin(), content.end());
      },
      *value);
}

Hyperparameters hyperparameters_of(const GgufFile &file, FileTensors &tensors, const Warn &warn) {
  Hyperparameters model{.architecture = architecture_of(file)};
  if (tensors.size() == 0)
    fail("{}: this file has no tensors; it may hold only a vocabulary", file.path());
  const Keys keys{file, file.get<std::string>("general.architecture")};
  for (std::string_view key : {"final_logit_softcapping", "attn_logit_softcapping",
                               "attention.max_alibi_bias", "expert_shared_count", "pooling_type"})
    keys.expect(key, 0);
  keys.expect("attention.causal", 1);

  const auto blocks = keys.get<size_t>("block_count");
  at_place(file.path() + ":", [&] { model.set_block_count(blocks); });
  model.vocabulary = tensors.shape_of("token_embd.weight").padded_to(1)[0];
  model.context = keys.get<size_t>("context_length");
  model.width = keys.get<size_t>("embedding_length");
  model.mlp_width = keys.get<size_t>("feed_forward_length", 0);
  model.heads = keys.get<size_t>("attention.head_count");
  model.kv_heads = keys.get<size_t>("attention.head_count_kv", model.heads);
  model.head_dim =
      keys.get<size_t>("attention.key_length", model.width / std::max<size_t>(model.heads, 1));
  keys.expect("attention.value_length", static_cast<double>(model.head_dim));
  model.epsilon = keys.get<float>(model.is(Gpt2) ? "attention.layer_norm_epsilon"
                                                 : "attention.layer_norm_rms_epsilon");
  model.is_tied = !tensors.has("output.weight");
  model.qkv_bias = tensors.has("blk.0.attn_q.bias") || tensors.has("blk.0.attn_qkv.bias");
  model.attention_output_bias = tensors.has("blk.0.attn_output.bias");
  model.mlp_bias = tensors.has("blk.0.ffn_up.bias");

  if (!model.is(Gpt2))
    read_rope(model, keys, tensors, warn);
  read_windows(model, keys);
  if (model.is(Qwen3Moe) || model.is(GptOss))
    read_experts(model, keys, tensors);
  else
    keys.expect("expert_count", 0);
  at_place(file.path() + ":", [&] { model.check(); });
  if (model.is(Gemma3))
    model.attention_scale = implied_attention_scale(model);
  return model;
}

GgufEntries gguf_entries(const Hyperparameters &model, const Warn &warn) {
  EntryWriter writer{model};
  if (!writer.unheeded.empty())
    warn(fmt::format("llama.cpp will not run this file as we do: its {} lacks {}",
                     Value<Architecture>::print(model.architecture), join(writer.unheeded, ", ")));
  return std::move(writer.entries);
}

float implied_attention_scale(const Hyperparameters &model) {
  constexpr size_t blocks_of_27b = 62;
  const size_t size =
      model.blocks.size() == blocks_of_27b ? model.width / model.heads : model.head_dim;
  return 1 / std::sqrt(static_cast<float>(size));
}

std::vector<float> rope_divisors(const Hyperparameters &model) {
  const RopeSettings &rope = model.rope;
  if (rope.scaling != Scaling::Llama3)
    return rope.frequency_divisors;
  std::vector<float> divisors;
  for (size_t i = 0; i < model.head_dim; i += 2) {
    const double frequency =
        std::pow(rope.theta, -static_cast<double>(i) / static_cast<double>(model.head_dim));
    const double turns =
        static_cast<double>(rope.original_context) * frequency / (2 * std::numbers::pi);
    // Pairs that turn often within the original context keep their frequency.
    const double kept = std::clamp(
        (turns - rope.low_freq_factor) / (rope.high_freq_factor - rope.low_freq_factor), 0., 1.);
    divisors.push_back(static_cast<float>(1 / (kept + (1 - kept) / rope.factor)));
  }
  return divisors;
}

} // namespace nntrainer
