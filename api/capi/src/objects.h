#pragma once

#include "api/capi/src/handles.h"
#include "model.h"
#include "nntr/model.h"

namespace capi {

struct Model : Object {
  static constexpr auto kind = "model";

  Model() { model.setWarningHandler(warn); }
  /// For what a member of `model` has returned.
  void check(int status) const {
    if (status != ML_ERROR_NONE)
      throw Failure{status, model.getLastError()};
  }

  ml::train::Model model;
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
      body(object.model.native());
    } catch (const nntr::Cancelled &) {
      throw;
    } catch (const std::runtime_error &error) {
      refuse("{}", error.what());
    }
  });
}

} // namespace capi
