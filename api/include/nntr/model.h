#pragma once

#include "nntr/data.h"
#include "nntr/reports.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

// Bad input and failures are a std::runtime_error whose message says where, what, and what would
// work. Nothing here prints. One thread at a time may use a model.
namespace nntr {

const char *version();

struct LoadOptions {
  /// A `.gguf`, `.safetensors` or `.bin` file. Without it an INI model starts from its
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
};

struct BenchmarkOptions {
  /// Times forward passes, not training steps.
  bool inference = false;
  double seconds = 3;
};

class Model {
public:
  /// Opens an `.ini` description or a `.gguf` model file.
  static Model load(const std::string &path, const LoadOptions &options = {});
  static Model from_ini(std::string_view text, const LoadOptions &options = {});

  Model(Model &&) noexcept;
  Model &operator=(Model &&) noexcept;
  ~Model();

  TrainReport train(const TrainOptions &options);
  Metrics evaluate(const Data &data, const EvaluateOptions &options = {});

  /// Calls `on_batch` for each batch, in the data's order. The data needs no labels.
  void predict(const Data &data, const std::function<void(const Predictions &)> &on_batch);
  /// The first output of every sample, one after another.
  std::vector<float> predict(const Data &data);
  /// Writes a float32 `.npy` file of [samples, c, h, w], without leading sizes of 1 in c and h.
  /// Several outputs are flattened and joined, to [samples, values].
  void predict_to_file(const Data &data, const std::string &path);

  /// Gives the matrices, filters and tables the type "f32", "f16", "bf16", "q8_0", "q6_k", "q4_k"
  /// or "q4_0", and drops the state of training. See docs/quantization.md.
  std::vector<WeightReport> quantize(std::string_view type);

  /// Writes `.gguf`, `.safetensors`, `.bin`, or just the description as `.ini`.
  void save(const std::string &path, const SaveOptions &options = {});

  /// Shapes, parameters and memory, without allocating any of it.
  Summary summary() const;
  /// The description as INI text.
  std::string ini() const;
  /// Learned from the training data, if that names its classes.
  const std::vector<std::string> &class_names() const;

  /// Times steps on random data, with weights of their own: the model does not change.
  BenchmarkReport benchmark(const BenchmarkOptions &options = {});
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
