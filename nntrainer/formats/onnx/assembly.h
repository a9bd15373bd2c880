#pragma once

#include "nntrainer/formats/onnx/import.h"
#include "nntrainer/formats/onnx/naming.h"

#include <set>

namespace nntrainer::onnx {

enum class Weights { Included, LeftOut };

struct Assembled {
  ImportedModel model;
  /// A hash of the weights, even if they are left out.
  size_t digest = 0;
  std::vector<std::string> warnings;
};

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
  Assembled model(const std::vector<Output> &outputs, Weights weights);

private:
  std::vector<bool> needed_for(const std::vector<Outlet> &ends) const;
  void name_layers(const std::vector<bool> &needed);
  Section section_of(size_t layer) const;
  /// Turns the layer into the sum of two new ones, its product and its bias, and returns those.
  std::array<size_t, 2> take_bias_apart(size_t layer);
  /// The layers to write, each after its inputs.
  std::vector<size_t> layers_for(const std::vector<Outlet> &ends);
  HeldTensor tensor_of(const Term &weight);

  Network &network;
  LayerNamer namer;
  std::map<size_t, std::string> names;
  std::set<const std::byte *> taken_memory;
};

} // namespace nntrainer::onnx
