#include "nntrainer/models/pretrained/hyperparameters.h"

#include <algorithm>
#include <cmath>

namespace nntrainer {
namespace {

/// Far above any model's sizes, and low enough that their products cannot overflow.
constexpr size_t most_parts = 4096, most_width = size_t{1} << 24;
constexpr size_t most_experts_in_all = size_t{1} << 17;

void check_range(std::string_view what, size_t value, size_t most) {
  if (value < 1 || value > most)
    fail("the {} is {}, but must be from 1 to {}", what, value, most);
}

void check_positive(std::string_view what, float value) {
  if (!(value > 0) || std::isinf(value))
    fail("the {} is {}, but must be above 0", what, value);
}

} // namespace

float RopeSettings::usual_attention_factor(float weight) const {
  return factor <= 1 ? 1 : 0.1f * weight * std::log(factor) + 1;
}

void Hyperparameters::set_block_count(size_t count) {
  check_range("number of layers", count, most_blocks);
  blocks.resize(count);
}

void Hyperparameters::set_window_period(size_t period) {
  for (size_t i = 0; i < blocks.size(); ++i)
    blocks[i].has_window = period == 0 || (i + 1) % period != 0;
}

void Hyperparameters::check() const {
  check_range("size of the vocabulary", vocabulary, most_width);
  check_range("context length", context, Value<size_t>::largest);
  check_range("hidden size", width, most_width);
  check_range("number of attention heads", heads, most_parts);
  check_range("number of key-value heads", kv_heads, heads);
  check_range("size of a head", head_dim, most_parts);
  check_positive("epsilon of the norms", epsilon);
  check_positive("attention scale", attention_scale.value_or(1));
  if (heads % kv_heads != 0)
    fail("the {} attention heads are no multiple of the {} key-value heads", heads, kv_heads);
  if (head_dim % 2 != 0 && !is(Architecture::Gpt2))
    fail("the size of a head is {}, but rotary positions need an even one", head_dim);
  for (const RopeSettings *each : {&rope, &window_rope}) {
    check_positive("RoPE base", each->theta);
    check_positive("RoPE scaling factor", each->factor);
  }
  if (std::ranges::any_of(blocks, &Block::has_window))
    check_range("sliding window", window, Value<size_t>::largest);
  if (!std::ranges::all_of(blocks, &Block::has_experts))
    check_range("intermediate size", mlp_width, most_width);
  if (std::ranges::any_of(blocks, &Block::has_experts)) {
    check_range("number of experts", experts, most_parts);
    check_range("number of experts in all layers", experts * blocks.size(), most_experts_in_all);
    check_range("number of experts for each token", experts_per_token, experts);
    check_range("intermediate size of an expert", expert_width, most_width);
  }
}

} // namespace nntrainer
