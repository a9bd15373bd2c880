#pragma once

#include "nntrainer/formats/onnx/export/graph_writer.h"

namespace nntrainer::onnx::exporting {

// "Dims" are the sizes of an ONNX tensor after its batch axis, and a "rank" is their number.

/// What flows along an edge. It has the edge's values in planar order, under whatever dims suited
/// its producer, so it is reshaped only for a reader that needs others.
struct Flow {
  Name name;
  Integers dims;
  /// If not, the first axis is 1 for any batch.
  bool has_batch = true;
};

/// c, h and w.
Integers sample_dims(const Shape &shape);
/// Without leading sizes of 1 in c and h.
Integers natural_dims(const Shape &shape);

/// What all layers of an export share.
struct ModelExport {
  Name reshaped(const Flow &flow, const Integers &dims);
  /// Repeats a flow that has no batch for each sample.
  Flow with_batch(const Flow &flow);

  const nntrainer::Graph &graph;
  const TensorStore &weights;
  Cpu &cpu;
  GraphWriter writer;
  std::map<std::pair<Name, Integers>, Name> reshapes;
};

/// One layer's keys, weights and inputs, and a place for its outputs.
class LayerExport {
public:
  LayerExport(ModelExport &model, const nntrainer::Node &node, const Section &section,
              std::vector<Flow> inputs)
      : out{model.writer}, node{node}, inputs{std::move(inputs)}, model{model}, section{section} {}

  /// As the section sets it, or else its default, if it has one.
  template <class T> std::optional<T> find(std::string_view key) const {
    const std::string text = text_of(key);
    return text.empty() ? std::nullopt : std::optional{Value<T>::parse(text, {})};
  }
  template <class T> T get(std::string_view key) const { return find<T>(key).value(); }
  /// In lower case.
  std::string choice(std::string_view key) const { return lower_case(text_of(key)); }

  /// c, h and w. A distributed layer sees one row.
  Integers input_sizes(size_t index) const;
  Integers output_sizes(size_t index = 0) const;
  /// The least that holds all inputs and outputs, and `axis` of b:c:h:w.
  int64_t rank(int64_t axis = 3) const;

  /// With the last `rank` of c, h and w as its dims.
  Name input(size_t index, int64_t rank);
  Name input_as(size_t index, const Integers &dims);
  /// As int64.
  Name indices_as(size_t index, const Integers &dims);
  /// For operators that do not broadcast.
  void give_inputs_a_batch();
  Name for_each_sample(const Name &name, const Integers &dims) {
    return model.with_batch({name, dims, false}).name;
  }

  /// Each adds the next output.
  void give(const Name &name, int64_t rank);
  void give_as(const Name &name, Integers dims);

  bool has_weight(std::string_view name) const;
  const HeldTensor &values(std::string_view weight) const;
  /// By default in its own shape.
  Name weight(std::string_view name, std::optional<Integers> dims = {});
  /// Another form of the weight `name`.
  Name weight_as(std::string_view name, const HeldTensor &values);
  /// A contiguous copy.
  HeldTensor copy_of(const Tensor &view) const;
  Cpu &cpu() const { return model.cpu; }

  GraphWriter &out;
  const nntrainer::Node &node;
  std::vector<Flow> inputs, outputs;

private:
  std::string text_of(std::string_view key) const;
  std::optional<size_t> number_of(std::string_view weight) const;

  ModelExport &model;
  const Section &section;
};

} // namespace nntrainer::onnx::exporting
