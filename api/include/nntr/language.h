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

struct FinetuneStep {
  size_t step, steps; ///< counted from 1
  /// The mean over the tokens that the step predicts, before its update.
  double loss;
  double tokens_per_second;
};

/// See docs/fine-tuning.md.
struct FinetuneOptions {
  /// Plain text, or JSON Lines.
  std::string train, valid;
  /// A `.gguf` adapter or a PEFT folder; with `full`, a `.gguf` model. Empty: nothing is written.
  std::string out;
  /// Goes on from the state that is kept beside `out`, if there is one yet.
  bool resume = false;

  /// Of a new adapter. A model that has one goes on training that.
  std::optional<size_t> rank;
  std::optional<float> alpha;
  std::vector<std::string> projections;
  float dropout = 0;
  /// Trains all weights of a float model, and no adapter.
  bool full = false;

  /// `steps` takes the place of `epochs`.
  std::optional<size_t> steps, epochs, batch_size, accumulation_steps;
  std::optional<float> learning_rate;

  std::function<void(const FinetuneStep &)> on_step;
  /// After each epoch, and at the end.
  std::function<void(size_t step, double loss)> on_validation;
  /// Asked between steps. On true, the run saves where it is and returns.
  std::function<bool()> should_stop;
};

struct FinetuneReport {
  size_t steps;
  bool interrupted;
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
