#pragma once

#include "nntrainer/data/generated_dataset.h"
#include "nntrainer/formats/weight_place.h"
#include "nntrainer/models/snapshot.h"

namespace nntrainer {

/// How a model runs here and now, as opposed to what its description says.
struct Environment {
  size_t threads = 0;
  const Kernels *kernels = nullptr;
  uint64_t seed = 0;
  bool profile = false;
  Warn warn = [](const std::string &) {};
  /// Of all that a run plans, in bytes; 0 for none. See Budget.
  size_t memory_limit = 0;
  /// See GraphOptions.
  size_t context = 0;
  std::function<std::optional<DataType>(const std::string &)> stored_type;
};

/// Files, arrays or a function that give samples.
struct DataSource {
  std::vector<std::string> paths;
  std::string label_column;
  std::vector<std::span<const float>> arrays;
  SampleGenerator generator;

  bool empty() const { return paths.empty() && arrays.empty() && !generator; }
};

/// A checked description, and what it has learned. Training, inference and the like are functions
/// of their own that take a model.
class Model {
public:
  /// It allocates no weights yet, so that any model can be inspected.
  Model(Description description, Environment environment);

  /// Opens an `.ini`, `.gguf` or `.onnx` file, with `section.key=value` overrides, and then any
  /// `weights`.
  static std::unique_ptr<Model> open(const std::string &path, const std::string &weights,
                                     std::span<const std::string> overrides,
                                     Environment environment);

  /// What it has learned; on first use without a file, the initial weights.
  Snapshot &snapshot();
  bool has_weights() const { return learned.has_value(); }
  const std::vector<std::string> &class_names() const;

  /// Takes weights of any type, converts them to the declared ones, and initialises those that are
  /// missing. If this or `load` throws, the model is as it was.
  void adopt(Snapshot loaded);
  void load(const std::string &path, FileFormat format);
  void save(const std::string &path, FileFormat format, bool with_training_state = true);

  /// Under a memory limit or `fsu`, loading leaves large weights in their file.
  bool may_stream() const { return environment.memory_limit > 0 || settings.fsu; }
  LeaveInFile streaming_from(const std::string &path) const;
  bool is_in_file(size_t weight) const { return learned && learned->weights[weight].is_streamed; }

  /// The graph for another batch size. It has the same weights.
  Graph graph_for(size_t batch_size) const;
  SampleFormat sample_format() const;
  std::unique_ptr<Dataset> open_data(const DataSource &source, bool needs_labels) const;
  PlanOptions plan_options(bool training) const;
  Profiler *profiler() { return timings.get(); }
  void share_profiler_of(const Model &whole) { timings = whole.timings; }

  /// Why it cannot be scored, or "".
  std::string lacks_for_evaluation() const;
  /// Why it cannot be trained, or "".
  std::string lacks_for_training() const;

  const Environment environment;
  const Description description;
  const Settings settings;
  Cpu cpu;
  const Graph graph;
  /// As the settings imply. A caller that budgets memory itself may change how the arena is saved
  /// on, before training starts.
  PlanOptions training_plan;
  /// Whether masters and optimizer state are in memory, where any later run must count them.
  bool has_trained = false;
  /// Of a new model on trained backbones: the first layer whose weights are still random, or "".
  std::string untrained_layer;

private:
  void adopt_from(const std::string &path, Snapshot loaded);

  std::optional<Snapshot> learned;
  std::shared_ptr<Profiler> timings;
};

} // namespace nntrainer
