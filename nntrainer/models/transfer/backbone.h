#pragma once

#include "nntrainer/formats/weight_place.h"
#include "nntrainer/graph/tensor_store.h"

#include <map>

namespace nntrainer {

/// The keys of a section that names a trained model. See docs/transfer.md.
struct BackboneOptions {
  std::string path;
  std::string cut_at;
  bool trainable = true;
  std::string train_from;
  std::optional<size_t> lora_rank;
  std::optional<float> lora_alpha;
  std::optional<WeightType> weight_dtype;
  std::vector<Shape> input_shape;
};

BackboneOptions read_backbone_options(const Section &section);

struct BackboneWeight {
  HeldTensor values;
  Shape shape; ///< in FP32
};

/// The part of a trained model that a section asks for, still under the model's own names.
struct Backbone {
  /// `samples` has the shapes of what it will read, if that is known.
  Backbone(const Section &section, const BackboneOptions &options, std::span<const Shape> samples,
           bool streams, const Warn &warn);

  /// All but the inputs have `input_layers`.
  std::vector<Section> layers;
  /// A layer is listed once for each input of the model that it takes.
  std::vector<std::string> inputs;
  std::vector<Connection> outputs;
  /// By layer, and then by the weight's own name.
  std::map<std::string, std::map<std::string, BackboneWeight>> weights;
};

} // namespace nntrainer
