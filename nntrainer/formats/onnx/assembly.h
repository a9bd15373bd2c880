#pragma once

#include "nntrainer/formats/onnx/import.h"
#include "nntrainer/formats/onnx/naming.h"

#include <set>

namespace nntrainer::onnx {

enum class Weights { Included, LeftOut };

/// Turns the layers that a network needs into a description and its weights.
class Assembly {
public:
  /// Names the layers that lead to `ends`. So a name does not depend on where the model is cut.
  Assembly(Network &network, const std::vector<Outlet> &ends);

  /// The first output of the layer of that name.
  std::optional<Outlet> find(const std::string &name) const;
  std::vector<std::string_view> layer_names() const;

  struct Output {
    std::string name;
    Outlet outlet;
  };
  ImportedModel model(const std::vector<Output> &outputs, Weights weights);

private:
  std::vector<bool> needed_for(const std::vector<Outlet> &ends) const;
  void name_layers(const std::vector<bool> &needed);
  Section section_of(size_t layer) const;
  /// An earlier layer that has the same weights, if there is one.
  std::optional<size_t> owner_of_weights(size_t layer);
  HeldTensor tensor_of(const Term &weight);

  Network &network;
  LayerNamer namer;
  std::map<size_t, std::string> names;
  /// By the initializer that their first weight stems from.
  std::multimap<std::string, size_t> owners;
  std::set<const std::byte *> taken_memory;
};

} // namespace nntrainer::onnx
