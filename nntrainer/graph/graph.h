#pragma once

#include "nntrainer/graph/description.h"
#include "nntrainer/graph/weight_table.h"

namespace nntrainer {

/// Stands for no node, edge or buffer.
constexpr size_t none = SIZE_MAX;

/// A tensor that flows between layers.
struct Edge {
  Shape shape; ///< for a full batch
  Layout layout;
  size_t producer = none; ///< none for a model input
  /// Set if a fusion may have changed the shape: the one that the description implies.
  std::optional<Shape> described_shape;
};

/// A layer in its place.
struct Node {
  std::string name, type;
  std::string place;  ///< for messages
  std::string origin; ///< the section that it comes from
  std::unique_ptr<Layer> layer;
  LayerSpec spec;

  /// In the order of the spec's lists: edges, edges, and numbers in Graph::weights.
  std::vector<size_t> inputs, outputs, weights;
  size_t label = none; ///< its number in Graph::labels
  bool trainable = true;
  /// Its steps are never training steps.
  bool frozen = false;
  /// The layout of the slots that take any.
  Layout free_layout;
  /// Above 1 if the layer is distributed: it then sees each row as a sample.
  size_t rows_per_sample = 1;
  /// It only changes a layout, and is no part of the model as the user sees it.
  bool is_reorder = false;
};

/// A planar tensor that the model takes or gives.
struct Terminal {
  std::string name;
  Shape shape; ///< for a full batch
  size_t node;
  /// Of a label: the prediction that it is compared with.
  size_t edge;
  LabelKind kind = LabelKind::Values;
  /// Of an input: above 0 if it holds indices, which are below this.
  size_t index_limit = 0;
};

/// What [Model] says about the graph.
struct GraphOptions {
  size_t batch_size = 1;
  /// The type of the layer to add at each output, or "cross".
  std::string loss;
  std::optional<float> label_smoothing;
  /// If set, it replaces every layer's own.
  std::optional<float> clip_grad_by_norm;
  std::vector<std::string> input_layers, label_layers;
  TensorTypes model_tensor_type;
  std::optional<BinLayout> bin_layout;
  /// Lets layers that take any layout keep the one that reaches them. Results do not depend on it.
  bool propagate_layouts = true;
  /// Lets layers absorb their followers. Results do not depend on it either.
  bool absorb = true;
  /// Above 0, the graph is for decoding: a batch is a stretch of one sequence of up to this length.
  size_t context = 0;
  /// By a weight's full name, the type in which it is given, whatever the description asks for.
  std::function<std::optional<DataType>(const std::string &)> stored_type;
};

/// Validated layers in execution order, with all shapes and layouts known. It holds no tensor.
struct Graph {
  Graph(const Description &description, const GraphOptions &options, const Cpu &cpu);

  bool has_loss() const;

  size_t batch_size;
  size_t context;
  /// As the description has it: see TensorTypes.
  DataType activation_type;
  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<Weight> weights;
  std::vector<Terminal> inputs, labels, outputs;
};

} // namespace nntrainer
