#include "nntrainer/models/pretrained/architectures.h"

#include <cmath>

namespace nntrainer {
namespace {

using enum Architecture;

/// A layer's name, which stands for its output.
using Name = std::string;

template <class T> Setting option(std::string key, const T &value) {
  return {std::move(key), Value<T>::print(value)};
}

std::vector<Setting> rope_options(const RopeSettings &rope) {
  using enum RopeSettings::Scaling;
  std::vector options{option("theta", rope.theta)};
  const auto add = [&](std::initializer_list<Setting> more) {
    options.insert(options.end(), more);
  };
  if (rope.scaling != None)
    add({option("scaling", rope.scaling), option("factor", rope.factor)});
  if (rope.scaling == Llama3)
    add({option("original_context", rope.original_context),
         option("low_freq_factor", rope.low_freq_factor),
         option("high_freq_factor", rope.high_freq_factor)});
  if (rope.scaling == Yarn)
    add({option("original_context", rope.original_context), option("beta_fast", rope.beta_fast),
         option("beta_slow", rope.beta_slow), option("truncate", rope.truncate)});
  if (rope.attention_factor)
    add({option("attention_factor", rope.attention_factor)});
  if (!rope.frequency_divisors.empty())
    add({option("frequency_divisors", rope.frequency_divisors)});
  return options;
}

/// Each function adds layers, notes their weights, and returns the last layer.
class Builder {
public:
  explicit Builder(const Hyperparameters &model) : model{model} {}

  Blueprint build() && {
    result.description.model.set("batch_size", "1");
    Name x = embedding(layer("tokens", "input", {}, {{"input_shape", "1:1:1"}}));
    for (block = 0; *block < model.blocks.size(); ++*block)
      x = model.is(Gpt2)     ? gpt2_block(x)
          : model.is(Gemma3) ? gemma_block(x)
          : model.is(GptOss) ? gpt_oss_block(x)
                             : llama_block(x);
    block.reset();
    head(norm("output_norm", x));
    return std::move(result);
  }

private:
  /// Also Qwen's, which differs only within attention and by its experts.
  Name llama_block(const Name &in) {
    const Name x = sum("attn_sum", in, attention(norm("attn_norm", in)));
    const Name normed = norm("ffn_norm", x);
    return sum("ffn_sum", x,
               model.blocks[*block].has_experts ? experts(normed) : gated_mlp(normed));
  }

  Name gpt_oss_block(const Name &in) {
    const Name x = sum("attn_sum", in, attention(norm("attn_norm", in)));
    return sum("ffn_sum", x, experts(norm("post_attention_norm", x)));
  }

  Name gemma_block(const Name &in) {
    const Name x =
        sum("attn_sum", in, norm("post_attention_norm", attention(norm("attn_norm", in))));
    return sum("ffn_sum", x, norm("post_ffw_norm", gated_mlp(norm("ffn_norm", x))));
  }

  Name gpt2_block(const Name &in) {
    const Name qkv = linear("attn_qkv", norm("attn_norm", in), model.width, 3 * model.width, true);
    const Name parts = layer("attn_parts", "split", {qkv}, {{"axis", "3"}, {"split_number", "3"}});
    const Name x = sum("attn_sum", in, attend(parts + "(0)", parts + "(1)", parts + "(2)"));
    const Name up = linear("ffn_up", norm("ffn_norm", x), model.width, model.mlp_width, true);
    set({"activation", "tanh_gelu"});
    return sum("ffn_sum", x, linear("ffn_down", up, model.mlp_width, model.width, true));
  }

  Name embedding(const Name &ids) {
    Name x = layer("token_embd", "embedding", {ids},
                   {option("in_dim", model.vocabulary), option("out_dim", model.width)});
    weight("Embedding", "token_embd", model.vocabulary, model.width);
    if (model.is(Gemma3))
      set(option("scale", std::sqrt(static_cast<float>(model.width))));
    if (model.is(Gpt2)) {
      x = layer("position_embd", "position_embedding", {x},
                {option("max_positions", model.context)});
      weight("weight", "position_embd", model.context, model.width);
    }
    return x;
  }

  void head(const Name &x) {
    layer("output", "unembedding", {x}, {option("vocabulary", model.vocabulary)});
    if (model.is_tied)
      set({"shared_from", "token_embd"});
    else
      weight("Embedding", "output", model.vocabulary, model.width);
  }

  Name attention(const Name &x) {
    const size_t queries = model.heads * model.head_dim, keys = model.kv_heads * model.head_dim;
    const Name q = placed("attn_q_norm", "attn_q_rope",
                          linear("attn_q", x, model.width, queries, model.qkv_bias));
    const Name k = placed("attn_k_norm", "attn_k_rope",
                          linear("attn_k", x, model.width, keys, model.qkv_bias));
    return attend(q, k, linear("attn_v", x, model.width, keys, model.qkv_bias));
  }

  Name attend(const Name &q, const Name &k, const Name &v) {
    const Name mixed =
        layer("attn", "grouped_query_attention", {q, k, v},
              {option("num_heads", model.heads), option("num_kv_heads", model.kv_heads)});
    if (model.blocks[*block].has_window)
      set(option("window", model.window));
    if (model.attention_scale)
      set(option("scale", model.attention_scale));
    if (model.is(GptOss)) {
      set(option("sinks", true));
      weight("sinks", "attn_sinks", model.heads);
    }
    return linear("attn_output", mixed, model.heads * model.head_dim, model.width,
                  model.attention_output_bias);
  }

  /// Queries or keys, turned by their positions, and first normalised where the architecture does
  /// so.
  Name placed(std::string_view norm_stem, std::string_view rope_name, Name x) {
    if (model.is(Qwen3) || model.is(Qwen3Moe) || model.is(Gemma3)) {
      x = layer(norm_stem, "rms_norm", {x},
                {option("epsilon", model.epsilon), option("head_dim", model.head_dim)});
      weight("gamma", norm_stem, model.head_dim);
    }
    x = layer(rope_name, "rotary", {x},
              rope_options(model.blocks[*block].has_window ? model.window_rope : model.rope));
    set(option("head_dim", model.head_dim));
    if (model.rope_is_interleaved)
      set(option("interleaved", true));
    return x;
  }

  Name gated_mlp(const Name &x) {
    const Name gate = linear("ffn_gate", x, model.width, model.mlp_width, model.mlp_bias);
    const Name up = linear("ffn_up", x, model.width, model.mlp_width, model.mlp_bias);
    const Name hidden = model.is(Gemma3)
                            ? layer("ffn_glu", "geglu", {gate, up}, {{"approximate", "tanh"}})
                            : layer("ffn_glu", "swiglu", {gate, up});
    return linear("ffn_down", hidden, model.mlp_width, model.width, model.mlp_bias);
  }

  Name experts(const Name &x) {
    Name y = layer(
        "ffn_moe", "mixture_of_experts", {x},
        {option("experts", model.experts), option("experts_per_token", model.experts_per_token),
         option("unit", model.expert_width), option("normalize", model.normalizes_experts)});
    const auto product = [&](const std::string &name, std::string_view stem, size_t inputs,
                             size_t outputs, size_t copies) {
      weight(name, stem, outputs, inputs).experts = copies;
      if (model.is(GptOss))
        bias(name + "_bias", stem, outputs).experts = copies;
    };
    product("router", "ffn_gate_inp", model.width, model.experts, 0);
    product("gate", "ffn_gate_exps", model.width, model.expert_width, model.experts);
    product("up", "ffn_up_exps", model.width, model.expert_width, model.experts);
    product("down", "ffn_down_exps", model.expert_width, model.width, model.experts);
    if (model.is(GptOss)) {
      set(option("bias", true));
      set(option("swiglu_limit", model.swiglu_limit));
      set(option("swiglu_alpha", model.swiglu_alpha));
    }
    return y;
  }

  Name norm(std::string_view stem, const Name &x) {
    Name y = layer(stem, model.is(Gpt2) ? "layer_normalization" : "rms_norm", {x},
                   {option("epsilon", model.epsilon)});
    weight("gamma", stem, model.width);
    if (model.is(Gpt2)) {
      set({"axis", "3"});
      bias("beta", stem, model.width);
    }
    return y;
  }

  Name linear(std::string_view stem, const Name &x, size_t inputs, size_t outputs, bool has_bias) {
    Name y = layer(stem, "fully_connected", {x}, {option("unit", outputs)});
    weight("weight", stem, outputs, inputs);
    if (has_bias)
      bias("bias", stem, outputs);
    else
      set(option("disable_bias", true));
    return y;
  }

  Name sum(std::string_view name, const Name &a, const Name &b) {
    return layer(name, "addition", {a, b});
  }

  Name layer(std::string_view name, std::string type, const std::vector<Name> &inputs,
             std::vector<Setting> options = {}) {
    result.description.layers.push_back(
        {block ? fmt::format("blk.{}.{}", *block, name) : Name{name}});
    set({"type", std::move(type)});
    if (!inputs.empty())
      set({"input_layers", join(inputs, ", ")});
    for (Setting &each : options)
      set(std::move(each));
    return last().name;
  }

  // These add to the last layer.

  Section &last() { return result.description.layers.back(); }
  void set(Setting setting) { last().settings.push_back(std::move(setting)); }

  WeightSite &weight(std::string_view name, std::string_view stem, size_t outputs,
                     size_t inputs = 0) {
    result.sites.push_back(
        {fmt::format("{}.{}", last().name, name), stem, block, false, outputs, inputs});
    return result.sites.back();
  }

  WeightSite &bias(std::string_view name, std::string_view stem, size_t outputs) {
    WeightSite &site = weight(name, stem, outputs);
    site.is_bias = true;
    return site;
  }

  const Hyperparameters &model;
  Blueprint result;
  std::optional<size_t> block;
};

} // namespace

std::string WeightSite::gguf_name() const {
  return fmt::format("{}{}.{}", block ? fmt::format("blk.{}.", *block) : "", stem,
                     is_bias ? "bias" : "weight");
}

Shape WeightSite::shape() const {
  std::vector sizes{experts, outputs, inputs};
  std::erase(sizes, 0);
  return Shape{sizes};
}

Blueprint make_blueprint(const Hyperparameters &model) { return Builder{model}.build(); }

std::optional<std::pair<WeightSite, size_t>> place_in_qkv(const Hyperparameters &model,
                                                          const WeightSite &site) {
  if (site.stem != "attn_q" && site.stem != "attn_k" && site.stem != "attn_v")
    return {};
  const size_t queries = model.heads * model.head_dim, keys = model.kv_heads * model.head_dim;
  WeightSite fused = site;
  fused.stem = "attn_qkv";
  fused.outputs = queries + 2 * keys;
  return std::pair{fused, site.stem == "attn_q"   ? 0
                          : site.stem == "attn_k" ? queries
                                                  : queries + keys};
}

} // namespace nntrainer
