#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a language model takes and gives. See docs/language-models.md.
namespace nntr {

struct Message {
  std::string role; ///< "system", "user" or "assistant"
  std::string content;
};

struct GenerateOptions {
  /// By default, until the model ends its text or the context is full.
  std::optional<size_t> max_tokens;

  /// Each defaults to what the model's files say. If neither they nor these ask for sampling, or
  /// the temperature is 0, the likeliest token is taken.
  std::optional<float> temperature, top_p, min_p, repetition_penalty;
  std::optional<size_t> top_k;
  uint64_t seed = 0;

  /// The text ends before the first of these.
  std::vector<std::string> stop;
  /// For chat templates that know `enable_thinking`.
  std::optional<bool> thinking;
  /// Keeps the work on a prompt, or on a chat's system message, for later runs that start alike.
  std::string cache_file;

  /// Gets the text as it comes, in pieces of valid UTF-8.
  std::function<void(std::string_view)> on_text;
  /// Asked before each token, and each chunk of the prompt.
  std::function<bool()> should_stop;
};

struct Generation {
  enum class Finish {
    Stop,        ///< at an end token or a stop string
    Length,      ///< at `max_tokens`, or the end of the context
    Interrupted, ///< by `should_stop`
  };

  std::string text;
  /// Those that were generated, without an end token.
  std::vector<int32_t> token_ids;
  Finish finish_reason = Finish::Length;
  size_t prompt_tokens = 0;
  /// Those of the prompt that earlier work had covered.
  size_t cached_tokens = 0;
};

struct PerplexityOptions {
  /// The tokens in a window; by default 512, or the context if that is less.
  std::optional<size_t> window;
  std::function<void(size_t windows_done, size_t windows)> on_window;
};

struct Perplexity {
  double perplexity;
  size_t tokens; ///< that were predicted
};

struct TokenBenchmarkOptions {
  /// Two separate tests, each after `depth` tokens. 0 leaves one out.
  size_t prompt_tokens = 512, new_tokens = 128;
  size_t depth = 0;
  /// Each test is repeated for this long.
  double seconds = 3;
};

/// Medians.
struct TokenRates {
  std::optional<double> prompt_tokens_per_second, decode_tokens_per_second;
};

} // namespace nntr
