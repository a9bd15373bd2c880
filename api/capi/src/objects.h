#pragma once

#include "api/capi/src/handles.h"
#include "model.h"
#include "nntr/model.h"

#include <unordered_map>

namespace capi {

struct Model : Object {
  static constexpr auto kind = "model";

  Model() { model.setWarningHandler(warn); }
  /// For what a member of `model` has returned.
  void check(int status) const {
    if (status != ML_ERROR_NONE)
      throw Failure{status, model.getLastError()};
  }

  /// Kept, since a summary plans all memory, which takes longer than a small inference.
  const nntr::Summary &summary() {
    if (!kept_summary)
      kept_summary = model.native().summary();
    return *kept_summary;
  }
  /// Before whatever may change the batch size, a shape or the list of weights.
  void forget_summary() { kept_summary.reset(); }

  ml::train::Model model;
  std::unordered_map<const ml::train::Layer *, void *> layer_handles;

private:
  std::optional<nntr::Summary> kept_summary;
};

template <class T> struct Part : Object {
  explicit Part(std::shared_ptr<T> part) : part{std::move(part)} {}

  std::shared_ptr<T> part;
};

struct Layer : Part<ml::train::Layer> {
  static constexpr auto kind = "layer";
  using Part::Part;
};

struct Optimizer : Part<ml::train::Optimizer> {
  static constexpr auto kind = "optimizer";
  using Part::Part;
};

struct Scheduler : Part<ml::train::LearningRateScheduler> {
  static constexpr auto kind = "scheduler";
  using Part::Part;
};

/// The body of a function that uses our own API, whose errors are all about its input or its files.
template <class Body> void use_natively(ml_train_model_h handle, Body &&body) {
  use<Model>(handle, [&](Model &object) {
    try {
      body(object, object.model.native());
    } catch (const nntr::Cancelled &) {
      throw;
    } catch (const std::runtime_error &error) {
      refuse("{}", error.what());
    }
  });
}

} // namespace capi
