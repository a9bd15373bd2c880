#pragma once

#include "nntrainer/base/error.h"
#include "nntrainer/graph/description.h"
#include "nntrainer/models/pretrained/stored_weight.h"
#include "nntrainer/text/tokenizer.h"

#include <map>

namespace nntrainer {

struct Hyperparameters;

/// What the model's files say about sampling.
struct GenerationDefaults {
  std::optional<bool> do_sample;
  std::optional<float> temperature, top_p, min_p, repetition_penalty;
  std::optional<size_t> top_k;
  /// From all of the files, without repeats.
  std::vector<TokenId> end_tokens;
};

/// A language model as people download it: a GGUF file, a Hugging Face folder, or a folder of
/// nntrainer's CausalLM application.
struct Pretrained {
  std::string path;
  /// As GGUF names it: "llama", "qwen3moe".
  std::string architecture;
  /// From token ids of 1:1:1 to logits, without a loss or weight types. Layers are named after
  /// llama.cpp's tensors: `token_embd`, `blk.0.attn_q`, `output`.
  Description description;
  /// By "<layer>.<weight>". Vectors are FP32. A tied `output` has none.
  std::map<std::string, StoredWeight, std::less<>> weights;
  size_t context = 0, vocabulary = 0;

  std::optional<Tokenizer> tokenizer;
  /// Why `tokenizer` is absent. Commands on token ids work without one.
  std::string why_no_tokenizer;
  /// Empty if the files have none.
  std::string chat_template;
  GenerationDefaults generation;
  /// From a CausalLM folder's `fsu` and `fsu_lookahead`: present if it asks for streaming.
  std::optional<size_t> stream_lookahead;

  std::shared_ptr<const Hyperparameters> hyperparameters;
  /// The GGUF file, if any, whose metadata `write_pretrained` passes on.
  std::string metadata_path;

  /// Throws `why_no_tokenizer` if there is none.
  const Tokenizer &required_tokenizer() const;
  /// Throws if one is outside the vocabulary, which may be smaller than the tokenizer's.
  void check_tokens(std::span<const TokenId> tokens) const;
};

/// A folder, or a GGUF file whose architecture is not "nntrainer".
bool is_pretrained(const std::string &path);

/// Reads no tensor data, except for a few small vectors.
Pretrained open_pretrained(const std::string &path, const Warn &warn);

/// Makes the matrices and tables convert to `type` as their rows are read. Vectors and routers stay
/// as they are, the output matrix stays wider than 4 bits, and rows that are not whole blocks get a
/// wider type, with one notice.
void quantize_weights(Pretrained &model, DataType type, const Warn &warn);

struct WrittenWeight {
  /// As in `Pretrained::weights`.
  std::string name;
  DataType type;
  size_t bytes_before, bytes;
  /// ‖new - old‖ / ‖old‖.
  double relative_error;
  /// ‖new - old‖.
  double error;
};

/// Replaces `path` atomically with a GGUF file that llama.cpp runs, holding a few rows at a time in
/// memory.
std::vector<WrittenWeight> write_pretrained(Cpu &cpu, const Pretrained &model,
                                            const std::string &path, const Warn &warn);

} // namespace nntrainer
