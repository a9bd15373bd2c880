#pragma once

#include "nntrainer/formats/onnx/terms/network.h"

// Which layers train, and which have the same weights. Exporters merge initializers that are merely
// equal, so that two layers read the same one does not settle it.
namespace nntrainer::onnx {

/// Notes on the weights of the layers that one node has added which parameters that node reads.
void trace_parameters(std::span<Draft> drafts, const Node &node);

bool trains(const Draft &draft);

/// Those of the layers whose bias must become a layer of its own, as layers share or fix all their
/// weights or none.
std::set<size_t> with_bias_apart(const Network &network, const std::vector<size_t> &layers);

class Sharing {
public:
  /// The name of an earlier layer that has the same weights, if there is one. The draft must stay
  /// where it is.
  std::optional<std::string> owner_for(const Draft &draft, const std::string &name);

  /// Of the layers that have been tied, and the initializers that train in several copies.
  std::vector<std::string> warnings() const;

private:
  struct Owner {
    const Draft *draft;
    std::string name;
  };
  /// How much of an initializer has gone into layers that train.
  struct Use {
    int64_t values = 0;
    std::set<std::pair<size_t, int64_t>> starts;
    const Draft *last = nullptr;
  };
  void count_uses(const Draft &draft);

  /// By `identity_of` their first weight that stems from an initializer.
  std::multimap<size_t, Owner> owners;
  std::map<std::pair<std::string, std::string>, Use> uses;
  std::vector<std::string> ties;
  std::set<std::string> copied;
};

} // namespace nntrainer::onnx
