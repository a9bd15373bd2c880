#pragma once

#include "nntr/data.h"
#include "nntr/description.h"
#include "nntr/language.h"
#include "nntr/reports.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string_view>

// Bad input and failures are a std::runtime_error whose message says where, what, and what would
// work. Nothing here prints. One thread at a time may use a model; separate models share nothing.
namespace nntr {

const char *version();

/// What a call throws after Model::cancel, if its result has no way to say so.
class Cancelled : public std::runtime_error {
public:
  Cancelled() : std::runtime_error{"the call was cancelled"} {}
};

/// By the names of Summary::weights, in row-major order.
using NamedWeights = std::map<std::string, std::span<const float>>;

struct LoadOptions {
  /// A `.gguf`, `.safetensors`, `.bin` or `.onnx` file. Without it an INI model starts from its
  /// initializers.
  std::string weights;
  /// Each is `section.key=value`, and takes the place of what the description says.
  std::vector<std::string> overrides;
  /// 0: every core that the CPU affinity and the cgroup quota allow.
  size_t threads = 0;
  /// Fixes the initial weights, the shuffling and dropout. A resumed run keeps its own.
  uint64_t seed = 0;
  /// Times each layer, for Model::profile.
  bool profile = false;
  std::function<void(const std::string &)> on_warning;

  /// Converts the matrices, filters and tables to "f32", "f16", "bf16", "q8_0", "q6_k", "q4_k" or
  /// "q4_0". See docs/quantization.md.
  std::string type;
  /// Bounds all that a run plans, in bytes; 0 for none. See docs/memory.md.
  size_t memory_limit = 0;
  /// For a language model: the most tokens in a text, and the most that run at once. 0: the
  /// default.
  size_t context = 0, chunk = 0;
  /// See Model::use_adapter.
  std::string adapter;
};

struct TrainOptions {
  /// Each defaults to the data set that the description names, if any.
  Data train, valid, test;
  /// The number of the last epoch; by default the description's `epochs`.
  std::optional<size_t> epochs;
  /// Written after each epoch and when interrupted, in the format that its extension names.
  std::string out;
  /// Goes on from `out`, or without one from the file that the model was loaded from. If `out`
  /// does not exist yet, training starts from the beginning.
  bool resume = false;

  std::function<void(const StepReport &)> on_step;
  std::function<void(const EpochReport &)> on_epoch;
  /// Asked between steps. On true, the run saves where it is and returns.
  std::function<bool()> should_stop;
};

struct EvaluateOptions {
  bool confusion = false;
};

struct SaveOptions {
  /// Leaves out the optimizer's state and the counters, which only resuming needs.
  bool weights_only = false;
  /// As LoadOptions::type, for the file alone.
  std::string type;
  /// Such as "bin", in place of the path's extension.
  std::string format;
};

struct BenchmarkOptions {
  /// Times forward passes, not training steps.
  bool inference = false;
  double seconds = 3;
};

class Model {
public:
  /// Opens an `.ini` description, a `.gguf` or `.onnx` file, or a language model's folder.
  static Model load(const std::string &path, const LoadOptions &options = {});
  static Model from_ini(std::string_view text, const LoadOptions &options = {});
  static Model from_description(const Description &description, const LoadOptions &options = {});

  Model(Model &&) noexcept;
  Model &operator=(Model &&) noexcept;
  ~Model();

  TrainReport train(const TrainOptions &options);
  Metrics evaluate(const Data &data, const EvaluateOptions &options = {});

  /// Calls `on_batch` for each batch, in the data's order. The data needs no labels. A pretrained
  /// language model takes sequences of token ids, and gives every position's logits. The model
  /// keeps its memory for the next call, until it does other work.
  void predict(const Data &data, const std::function<void(const Predictions &)> &on_batch);
  /// The first output of every sample, one after another.
  std::vector<float> predict(const Data &data);
  /// Writes a float32 `.npy` file of [samples, c, h, w], without leading sizes of 1 in c and h.
  /// Several outputs are flattened and joined, to [samples, values].
  void predict_to_file(const Data &data, const std::string &path);

  /// Continues a text, in which special tokens count as such.
  Generation generate(std::string_view prompt, const GenerateOptions &options = {});
  /// The assistant's next answer. The work on messages that the last call had too is reused.
  Generation chat(std::span<const Message> messages, const GenerateOptions &options = {});
  Perplexity perplexity(std::string_view text, const PerplexityOptions &options = {});
  /// Afterwards the model runs with what it has learned.
  FinetuneReport finetune(const FinetuneOptions &options);
  /// Switches to a LoRA adapter, a `.gguf` file or a PEFT folder, or with "" to none. `save` merges
  /// it into the weights. If this throws, the model is as it was.
  void use_adapter(const std::string &path);
  /// Writes the adapter alone, as FinetuneOptions::out does.
  void save_adapter(const std::string &path);
  /// Whether it came from a language model's files, and so has `benchmark_tokens` in place of
  /// `train`, `evaluate` and `benchmark`.
  bool is_pretrained() const;
  bool has_chat_template() const;

  /// Writes `.gguf`, `.safetensors`, `.bin`, `.onnx`, or just the description as `.ini`.
  /// With a type, it reports what became of each weight.
  std::vector<WeightReport> save(const std::string &path, const SaveOptions &options = {});

  /// A copy, in FP32 whatever its type.
  std::vector<float> weight(std::string_view name);
  /// Sets any of them; of a pretrained language model, those of its adapter.
  void set_weights(const NamedWeights &weights);
  /// As LoadOptions::weights. `format` is as in SaveOptions.
  void load_weights(const std::string &path, const std::string &format = {});

  /// Goes on under a changed description, such as with another batch size, rate or head. Weights
  /// and the optimizer's state are kept by name. If this or one of the two above throws, the model
  /// is as it was.
  void redescribe(const Description &description);
  Description description() const;

  /// The one member that any thread may call at any time. The call under way, if there is one, ends
  /// at its next step: as if by `should_stop` where it has that, and otherwise with Cancelled.
  void cancel() noexcept;

  /// Shapes, parameters and memory, without allocating any of it.
  Summary summary() const;
  /// The description as INI text.
  std::string ini() const;
  /// Those of its last run, or of the checkpoint that it has loaded.
  size_t epochs_done() const;
  /// Learned from the training data, if that names its classes.
  const std::vector<std::string> &class_names() const;

  /// Times steps on random data, with weights of their own: the model does not change.
  BenchmarkReport benchmark(const BenchmarkOptions &options = {});
  TokenRates benchmark_tokens(const TokenBenchmarkOptions &options = {});
  /// All that ran since loading with LoadOptions::profile.
  Profile profile() const;
  /// The kernels in use, such as "avx2". The environment variable NNTR_BACKEND chooses others.
  std::string backend() const;
  size_t threads() const;

private:
  struct State;
  explicit Model(std::unique_ptr<State> state);

  std::unique_ptr<State> state;
};

} // namespace nntr
