#pragma once

#include "nntrainer/graph/description.h"
#include "nntrainer/models/pretrained/hyperparameters.h"
#include "nntrainer/tensor/shape.h"

namespace nntrainer {

/// A weight that a model needs, or one such weight for each expert.
struct WeightSite {
  /// "<layer>.<weight>", without an expert's number.
  std::string name;
  /// What llama.cpp calls it, such as "attn_q". The readers of all formats go by this.
  std::string_view stem;
  std::optional<size_t> block;
  bool is_bias = false;
  /// A vector has no inputs.
  size_t outputs = 0, inputs = 0;
  /// 0 unless there is one for each.
  size_t experts = 0;

  bool is_vector() const { return inputs == 0; }
  /// Whether `--type` leaves it alone, as llama.cpp does.
  bool stays_exact() const {
    return is_vector() || stem == "ffn_gate_inp" || stem == "position_embd";
  }
  size_t copies() const { return experts ? experts : 1; }
  std::string name_of(size_t expert) const {
    return experts ? name + std::to_string(expert) : name;
  }
  std::string gguf_name() const;
  /// [experts, outputs, inputs], without the axes that it does not have.
  Shape shape() const;
};

struct Blueprint {
  Description description;
  /// In the order of the layers.
  std::vector<WeightSite> sites;
};

Blueprint make_blueprint(const Hyperparameters &model);

/// Some files hold Q, K and V as one tensor. Gives that tensor's site and the first row of `site`
/// in it, or nothing if `site` is none of the three.
std::optional<std::pair<WeightSite, size_t>> place_in_qkv(const Hyperparameters &model,
                                                          const WeightSite &site);

} // namespace nntrainer
