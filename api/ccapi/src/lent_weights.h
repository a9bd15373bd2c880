#pragma once

#include "nntr/model.h"

namespace ccapi {

/// nntrainer hands out pointers to its weights. Ours may be packed, mapped or quantised, so a
/// program gets copies, which are kept in step with the model.
class LentWeights {
public:
  float *lend(nntr::Model &model, const std::string &name);
  void set(nntr::Model &model, const nntr::NamedWeights &weights);
  /// Gives the model each value that the program has changed.
  void hand_back(nntr::Model &model);
  /// After the model's weights have changed.
  void refresh(nntr::Model &model);
  /// After the model has been described anew.
  void keep_only(const std::vector<nntr::WeightSummary> &weights);

private:
  struct Copy {
    void fill(const std::vector<float> &weight);
    bool is_changed() const;

    /// As the program has them, and as they were when the model last had them.
    std::vector<float> values, known;
  };

  std::map<std::string, Copy> copies;
  /// Of weights that the model no longer has; the program may still point at them.
  std::vector<Copy> orphans;
};

} // namespace ccapi
