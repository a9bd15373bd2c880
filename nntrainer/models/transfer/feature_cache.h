#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

/// Trains a model whose first layers are frozen as two: the front runs once on each sample, and the
/// head then learns from what the front gave. Both work on the whole model's own tensors.
class FeatureCache {
public:
  /// What the features may take if there is no memory limit.
  static constexpr size_t default_bytes = size_t{512} << 20;

  /// Null if no frozen layer gives the same at every step or, with a warning, if there is no room
  /// for this many samples. The model must have its training state.
  static std::unique_ptr<FeatureCache> of(Model &whole, size_t samples);

  /// Puts the samples as the head takes them in the place of `train` and of any `valid`, and frees
  /// the front. False, with both as they were, if `should_stop` ends the pass early or, with a
  /// warning, if a feature is not finite. It can be called once.
  bool replace(std::shared_ptr<const Dataset> &train, std::shared_ptr<const Dataset> &valid,
               FunctionRef<bool()> should_stop);

  Model &head() { return *head_model; }

private:
  FeatureCache(Model &whole, std::unique_ptr<Model> front, std::unique_ptr<Model> head)
      : whole{whole}, front_model{std::move(front)}, head_model{std::move(head)} {}

  /// Null where `replace` is false.
  std::shared_ptr<const Dataset> features_of(std::shared_ptr<const Dataset> data,
                                             FunctionRef<bool()> should_stop);

  Model &whole;
  std::unique_ptr<Model> front_model, head_model;
};

} // namespace nntrainer
