#pragma once

#include "nntrainer/graph/executor.h"
#include "nntrainer/models/language/weight_loader.h"
#include "nntrainer/models/model.h"

namespace nntrainer {

struct DecoderOptions {
  /// The most tokens in a sequence. 0: as many as the model knows, or as fit into a quarter of
  /// `memory_limit`.
  size_t context = 0;
  /// The most tokens of a prompt that run at once.
  size_t chunk = 516;
  /// 0 for none. It covers `spent_bytes`, which opening the model took.
  size_t memory_limit = 0;
  size_t spent_bytes = 0;
};

/// A language model with the keys and values of one sequence. It loads its weights when it first
/// runs.
class Decoder {
public:
  Decoder(Pretrained files, Environment environment, const DecoderOptions &options);

  size_t context() const { return usable_context; }
  /// With a full context.
  size_t planned_bytes() const { return working_bytes + cache_bytes + weight_budget; }

  /// Throws, naming a limit that is enough, if the memory limit is not.
  void check_memory() const;

  /// The sequence so far.
  std::span<const TokenId> tokens() const { return sequence; }
  /// Forgets all but the first `count` tokens.
  void rewind(size_t count) { sequence.resize(std::min(count, sequence.size())); }
  /// Rewinds to what `prompt` starts with, and returns how much that is.
  size_t keep_start_of(std::span<const TokenId> prompt);

  /// `logits` is [tokens, vocabulary], for the tokens from `first` on, and may be overwritten.
  using LogitsSink = FunctionRef<void(size_t first, const Tensor &logits)>;
  /// Passes on the logits that follow each of `tokens` from `first_wanted` on.
  void append(std::span<const TokenId> tokens, size_t first_wanted, LogitsSink sink);
  /// The logits that follow the last token; valid until the next call.
  std::span<float> append(std::span<const TokenId> tokens);

  /// What the layers remember of the first `count` positions.
  std::vector<Tensor> cache(size_t count);
  /// Says that the caller has filled `cache` for these tokens.
  void assume(std::vector<TokenId> tokens) { sequence = std::move(tokens); }

  /// Spares packing the matrices again, where `other` differs only by an adapter. Under a memory
  /// limit it does nothing, since the adapter changes how many fit.
  void share_matrices_of(const Decoder &other);

  const Pretrained files;
  const DecoderOptions options;
  /// For a chunk of tokens as its batch.
  Model model;

private:
  void plan_memory(size_t graph_bytes);
  PlanOptions plan_options() const;
  Executor &loaded();

  size_t usable_context = 0;
  size_t working_bytes = 0, cache_bytes = 0, weight_budget = 0;
  /// 0 if the limit is enough.
  size_t needed_limit = 0;
  LoadedMatrices matrices;
  std::optional<Executor> executor;
  std::vector<TokenId> sequence;
  std::vector<float> chunk_ids;
};

} // namespace nntrainer
