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

  /// The samples as the head takes them. `go_on` gets the size of each batch once that is done; if
  /// it returns false, the result is null.
  std::shared_ptr<const Dataset> features_of(std::shared_ptr<const Dataset> data,
                                             FunctionRef<bool(size_t)> go_on);

  Model &head() { return *head_model; }

  size_t bytes() const { return held_bytes; }

private:
  FeatureCache(Model &whole, std::unique_ptr<Model> front, std::unique_ptr<Model> head,
               size_t bytes);

  Model &whole;
  std::unique_ptr<Model> front_model, head_model;
  size_t held_bytes;
};

} // namespace nntrainer
