#pragma once

#include "nntrainer/graph/layer_section.h"

#include <unordered_map>

namespace nntrainer {

struct Weight {
  std::string layer; ///< the owner, whose name others give in `shared_from`
  WeightSpec spec;
  /// What the description asks for, and the type that this weight has under that.
  WeightType wanted;
  DataType type = DataType::FP32;
  bool trains = false;
  float clip_norm = 0; ///< 0 if it is not clipped
  /// Nodes, in execution order.
  std::vector<size_t> users;

  /// As files have it.
  std::string name() const { return layer + "." + spec.name; }
};

/// Gives each declared weight its number, which layers joined by `shared_from` have in common.
class WeightTable {
public:
  /// Every layer is announced first, as an owner may run after those that share from it.
  void announce(const Section &section, const std::string &shared_from, WeightType type);

  /// The layer whose weights this one uses.
  std::string owner_of(const Section &section) const;
  /// The type that the owner of this layer's weights asks for.
  WeightType type_of(const Section &section) const { return entries.at(owner_of(section)).type; }

  /// The numbers of the weights that `node` declared.
  std::vector<size_t> add(size_t node, const LayerSection &layer, const LayerSpec &spec);

  std::vector<Weight> take() { return std::move(weights); }

private:
  struct Entry {
    std::string shared_from;
    WeightType type;
    /// Set once the first user of this layer's weights has declared them.
    std::optional<std::vector<size_t>> weights;
    std::string first_user;
  };

  std::unordered_map<std::string, Entry> entries;
  std::vector<Weight> weights;
};

} // namespace nntrainer
