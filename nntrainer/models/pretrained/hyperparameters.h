#pragma once

#include "nntrainer/base/value.h"

namespace nntrainer {

enum class Architecture { Llama, Qwen2, Qwen3, Qwen3Moe, GptOss, Gemma3, Gpt2 };
/// As GGUF spells them.
constexpr auto names_of(Architecture) {
  return choices("llama", "qwen2", "qwen3", "qwen3moe", "gpt-oss", "gemma3", "gpt2");
}

/// The options of a `rotary` layer.
struct RopeSettings {
  enum class Scaling { None, Linear, Llama3, Yarn };

  float theta = 10000;
  Scaling scaling = Scaling::None;
  float factor = 1;
  size_t original_context = 0;
  float low_freq_factor = 1, high_freq_factor = 4;
  float beta_fast = 32, beta_slow = 1;
  std::optional<float> attention_factor;
  bool truncate = true;
  std::vector<float> frequency_divisors;

  /// YaRN's attention factor unless one is given; DeepSeek's variant weights it.
  float usual_attention_factor(float weight = 1) const;

  bool operator==(const RopeSettings &) const = default;
};

constexpr auto names_of(RopeSettings::Scaling) {
  return choices("none", "linear", "llama3", "yarn");
}

/// All that tells one model of an architecture from another, from config.json or GGUF metadata.
struct Hyperparameters {
  static constexpr size_t most_blocks = 1024;

  struct Block {
    bool has_window = false;
    bool has_experts = false;
  };

  Architecture architecture = Architecture::Llama;
  size_t vocabulary = 0, context = 0, width = 0, mlp_width = 0;
  std::vector<Block> blocks;
  float epsilon = 0;
  bool is_tied = false;
  bool qkv_bias = false, attention_output_bias = false, mlp_bias = false;

  size_t heads = 0, kv_heads = 0, head_dim = 0;
  size_t window = 0;
  /// By default 1/√head_dim.
  std::optional<float> attention_scale;
  /// `window_rope` is for the blocks that have a window.
  RopeSettings rope, window_rope;
  /// Whether the rows of Q and K pair up as neighbours, and not as halves of a head.
  bool rope_is_interleaved = false;

  size_t experts = 0, experts_per_token = 0, expert_width = 0;
  bool normalizes_experts = true;
  float swiglu_limit = 7, swiglu_alpha = 1.702f;

  bool is(Architecture other) const { return architecture == other; }
  /// Throws past `most_blocks`.
  void set_block_count(size_t count);
  /// Gives a window to all but the last of every `period` blocks.
  void set_window_period(size_t period);
  /// Throws if the sizes do not make a model.
  void check() const;
};

} // namespace nntrainer
