#pragma once

#include "api/ccapi/src/blueprint.h"
#include "api/ccapi/src/lent_weights.h"
#include "api/ccapi/src/values.h"

#include <atomic>
#include <mutex>

namespace ccapi {

/// A blueprint, and the model that is built from it and follows its changes.
class Network {
public:
  enum class Stage { Described, Compiled, Initialized };

  /// New values for some keys of a section within the blueprint.
  struct Change {
    nntr::Settings *section;
    nntr::Settings values;
  };

  Network();
  Network(const Network &) = delete;
  ~Network();

  // Each of these changes nothing if it throws.

  /// With `names_weights` it is an INI file, whose `save_path` is loaded at initialization.
  void read(const std::string &path, bool names_weights = false);
  void copy_from(const Network &other);
  void add(const std::shared_ptr<Layer> &layer);
  /// Keys of [Model], and options of loading.
  void set(nntr::Settings changes);
  void change(const std::vector<Change> &changes);
  void compile(bool for_inference);
  void initialize();

  /// Whether the blueprint has changed since the model was built.
  bool is_outdated() const;
  /// With keys of [Model] that count for one run. If it throws, an initialized model's blueprint
  /// goes back to what was last built.
  void rebuild(const nntr::Settings &passing = {});

  /// The model, up to date with the blueprint. `action` is for the message if there is none.
  nntr::Model &initialized(std::string_view action);
  /// Up to date with the lent weights too.
  nntr::Model &ready(std::string_view action);
  /// Of the compiled model.
  const nntr::Summary &summary(std::string_view action);
  /// Its part of the latest summary, or null.
  const nntr::LayerSummary *built_layer(const std::string &name) const;
  /// One of the program's or, once compiled, a generated one.
  std::shared_ptr<Layer> layer(const std::string &name);

  void cancel() noexcept;
  void warn(const std::string &message) const;
  /// Keeps the message, and returns the code.
  int report(int code, std::string message);

  Blueprint blueprint;
  LentWeights lent;
  Stage stage = Stage::Described;
  bool is_from_file = false, is_for_inference = false, is_training = false;
  std::atomic<bool> is_cancelled = false;
  std::function<void(const std::string &)> on_warning;
  std::string last_error;

  ml::train::RunStats training, validation, test;
  float last_loss = 0;
  /// What the last inference gave, and the inputs so far of an incremental one.
  std::vector<std::vector<float>> outputs, sequences;
  size_t sequence_length = 0;

private:
  void build(const nntr::Settings &passing);
  void replace_model(std::optional<nntr::Model> next);
  void adopt_layers();

  nntr::LoadOptions options;
  /// The file that brought the weights too, if one did.
  std::string source;
  /// Loaded at initialization.
  std::string weights_path;
  std::optional<nntr::Model> model;
  /// Lets `cancel` look at the model from another thread.
  std::mutex replacing;
  nntr::Summary built;
  std::map<std::string, const nntr::LayerSummary *> built_layers;
  Blueprint::Optimization built_optimization;
  std::function<void()> undo_changes;
  bool has_changed = true, has_passing_keys = false;
  std::map<std::string, std::shared_ptr<Layer>> generated;
};

/// For nntr::SaveOptions: nntrainer writes a `.bin` under any name.
std::string weight_format(const std::string &path);

} // namespace ccapi

struct ml::train::Model::State : ccapi::Network {};
