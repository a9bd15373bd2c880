#pragma once

#include "api/ccapi/src/properties.h"
#include "model.h"

namespace ccapi {
class Network;

/// Throws for an unknown key or a bad value.
inline void check_section(const std::string &name, const nntr::Settings &settings) {
  as_refusal([&] { nntr::Description{}.set(name, settings); });
}

} // namespace ccapi

// What a program hands to a model. Each `of` opens the public class to the rest of this library.
namespace ml::train {

struct Layer::State {
  static State &of(const Layer &layer) { return *layer.state; }
  /// For a section that has been checked.
  static std::shared_ptr<Layer> make(std::string name, nntr::Settings settings) {
    return std::shared_ptr<Layer>{
        new Layer{std::make_unique<State>(State{std::move(name), std::move(settings)})}};
  }

  std::string name;
  nntr::Settings settings;
  /// The model that has it, while that lives.
  ccapi::Network *network = nullptr;
  /// The model has made it, so it is no section of the description.
  bool is_generated = false;
  /// Keeps what `getWeightName` has returned.
  std::map<unsigned int, std::string> weight_names;
};

struct LearningRateScheduler::State {
  static State &of(const LearningRateScheduler &scheduler) { return *scheduler.state; }

  nntr::Settings settings;
};

struct Optimizer::State {
  static State &of(const Optimizer &optimizer) { return *optimizer.state; }

  nntr::Settings settings;
  std::shared_ptr<LearningRateScheduler> scheduler;
};

struct Dataset::State {
  static State &of(const Dataset &dataset) { return *dataset.state; }

  datagen_cb generator;
  void *user_data = nullptr;
  std::string path;
};

} // namespace ml::train
