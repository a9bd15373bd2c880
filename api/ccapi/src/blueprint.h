#pragma once

#include "api/ccapi/src/parts.h"

#include <unordered_map>

namespace ccapi {

using ml::train::Layer;

/// All that a program has said about a model, through a file and through calls.
class Blueprint {
public:
  /// The sections [Optimizer] and [LearningRateScheduler].
  using Optimization = std::pair<nntr::Settings, nntr::Settings>;

  /// A file's layers come last, and its keys replace those that were set.
  void take_in(const nntr::Description &description);
  /// A name that is missing or taken gets a number appended.
  void add(const std::shared_ptr<Layer> &layer);
  void rename(Layer &layer, const std::string &name);
  /// Null if there is none.
  std::shared_ptr<Layer> find(const std::string &name) const;
  const std::vector<std::shared_ptr<Layer>> &layers() const { return ordered; }

  /// With layers of its own, and without the data sets.
  Blueprint copy() const;

  /// A function that puts all keys back to what they are now.
  std::function<void()> undoing();

  nntr::Description describe() const;
  /// With the data sets that are files.
  nntr::Description describe_with_data() const;
  /// Of `optimizer`, which the program may change at any time.
  Optimization optimization() const;
  bool has_optimizer() const;
  bool has_training_data() const;

  /// Keys of [Model].
  nntr::Settings settings;
  /// Takes the place of the file's.
  std::shared_ptr<ml::train::Optimizer> optimizer;
  /// For training, validation and the test.
  std::array<std::shared_ptr<ml::train::Dataset>, 3> datasets;

private:
  void describe_layers(nntr::Description &description) const;

  /// Kept as it was read, so that messages name its lines.
  nntr::Description file;
  std::vector<std::shared_ptr<Layer>> ordered;
  std::unordered_map<std::string, std::shared_ptr<Layer>> by_name;
  size_t counter = 0;
};

} // namespace ccapi
