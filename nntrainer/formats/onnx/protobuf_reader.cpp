#include "nntrainer/formats/onnx/file.h"

#include "nntrainer/base/aligned_buffer.h"
#include "nntrainer/base/error.h"
#include "nntrainer/base/file.h"
#include "nntrainer/formats/onnx/dynamo_notes.h"
#include "nntrainer/formats/onnx/external_data.h"
#include "nntrainer/formats/tensor_file.h"

#include <google/protobuf/io/zero_copy_stream_impl.h>
#include <onnx.pb.h>

#include <climits>
#include <cstring>

namespace nntrainer::onnx {
namespace {

namespace proto = ::onnx;

template <class Repeated> auto vector_of(const Repeated &items) {
  return std::vector<typename Repeated::value_type>(items.begin(), items.end());
}

size_t element_count(const Integers &dims) {
  size_t count = 1;
  for (const int64_t size : dims)
    if (size < 0 || static_cast<size_t>(size) > Shape::most_elements ||
        __builtin_mul_overflow(count, size, &count) || count > Shape::most_elements)
      fail("has an impossible shape");
  return count;
}

/// Gives `array` a copy of the first `element_bytes` of each item: numbers are stored widened, and
/// little-endian.
template <class T> void copy_items(Array &array, std::span<const T> items, size_t item_bytes) {
  const auto buffer = std::make_shared<AlignedBuffer>(items.size() * item_bytes);
  if (item_bytes == sizeof(T) && !items.empty())
    std::memcpy(buffer->data(), items.data(), items.size_bytes());
  else
    for (size_t i = 0; i < items.size(); ++i)
      std::memcpy(buffer->data() + i * item_bytes, &items[i], item_bytes);
  array.bytes = {buffer->data(), items.size() * item_bytes};
  array.owner = buffer;
}

void copy_values(Array &array, const proto::TensorProto &tensor) {
  const auto copy = [&]<class T>(const google::protobuf::RepeatedField<T> &items) {
    copy_items<T>(array, {items.data(), static_cast<size_t>(items.size())},
                  element_bytes(array.type));
  };
  if (tensor.has_raw_data())
    copy_items<char>(array, tensor.raw_data(), 1);
  else if (array.type == ElementType::Float)
    copy(tensor.float_data());
  else if (array.type == ElementType::Double)
    copy(tensor.double_data());
  else if (array.type == ElementType::Int64)
    copy(tensor.int64_data());
  else if (array.type == ElementType::UInt32 || array.type == ElementType::UInt64)
    copy(tensor.uint64_data());
  else
    copy(tensor.int32_data());
}

Port port_of(const proto::ValueInfoProto &value) {
  const auto &tensor = value.type().tensor_type();
  Port port{value.name(), static_cast<ElementType>(tensor.elem_type())};
  if (tensor.has_shape()) {
    port.axes.emplace();
    // Some exporters write a free axis as -1.
    for (const auto &axis : tensor.shape().dim())
      port.axes->push_back(axis.has_dim_value() && axis.dim_value() >= 0
                               ? Axis{axis.dim_value()}
                               : Axis{std::nullopt, axis.dim_param()});
  }
  return port;
}

bool is_standard(const std::string &domain) { return domain.empty() || domain == "ai.onnx"; }

/// Empties each tensor of the messages as it copies it, so that the weights are never held twice.
class Converter {
public:
  Converter(const std::string &path, const proto::GraphProto &top) : external{path}, notes{top} {}

  Graph graph_of(proto::GraphProto &stored) {
    if (stored.sparse_initializer_size() > 0)
      fail("sparse initializers are not supported");
    Graph graph;
    for (proto::TensorProto &tensor : *stored.mutable_initializer())
      graph.initializers.push_back(notes.annotated(array_of(tensor)));
    for (proto::NodeProto &node : *stored.mutable_node())
      graph.nodes.push_back(node_of(node));
    notes.separate_plain_norms(graph, stored);
    for (const proto::ValueInfoProto &value : stored.input())
      graph.inputs.push_back(port_of(value));
    for (const proto::ValueInfoProto &value : stored.output())
      graph.outputs.push_back(port_of(value));
    return graph;
  }

private:
  Array array_of(proto::TensorProto &stored) {
    const proto::TensorProto tensor = std::move(stored);
    Array array{tensor.name(), static_cast<ElementType>(tensor.data_type()),
                vector_of(tensor.dims())};
    at_place(fmt::format("the tensor \"{}\"", array.name), [&] {
      const size_t bytes = element_count(array.dims) * element_bytes(array.type);
      if (element_bytes(array.type) == 0)
        return;
      if (tensor.data_location() == proto::TensorProto::EXTERNAL) {
        ExternalData::Place place;
        for (const auto &entry : tensor.external_data())
          place[entry.key()] = entry.value();
        external.attach(array, place, bytes);
      } else {
        copy_values(array, tensor);
      }
      if (array.bytes.size() != bytes)
        fail("has {} bytes of data, but its shape needs {}", array.bytes.size(), bytes);
    });
    return array;
  }

  Attribute attribute_of(proto::AttributeProto &stored) {
    const std::string &name = stored.name();
    switch (stored.type()) {
    case proto::AttributeProto::INT:
      return {name, stored.i()};
    case proto::AttributeProto::FLOAT:
      return {name, stored.f()};
    case proto::AttributeProto::STRING:
      return {name, stored.s()};
    case proto::AttributeProto::TENSOR:
      return {name, array_of(*stored.mutable_t())};
    case proto::AttributeProto::INTS:
      return {name, vector_of(stored.ints())};
    case proto::AttributeProto::FLOATS:
      return {name, vector_of(stored.floats())};
    case proto::AttributeProto::STRINGS:
      return {name, vector_of(stored.strings())};
    case proto::AttributeProto::GRAPH:
      return {name, std::make_shared<const Graph>(graph_of(*stored.mutable_g()))};
    default:
      return {name};
    }
  }

  Node node_of(proto::NodeProto &stored) {
    Node node{stored.name(),
              is_standard(stored.domain()) ? stored.op_type()
                                           : stored.domain() + "." + stored.op_type(),
              vector_of(stored.input()), vector_of(stored.output())};
    for (proto::AttributeProto &attribute : *stored.mutable_attribute())
      node.attributes.push_back(attribute_of(attribute));
    node.parameters = notes.parameters_of(stored);
    return node;
  }

  ExternalData external;
  DynamoNotes notes;
};

} // namespace

File read_file(const std::string &path) {
  const InputFile input{path};
  return at_place(path + ":", [&] {
    std::vector<std::byte> start(std::min<size_t>(input.size(), 1024));
    input.read(0, start);
    refuse_failed_download(start);
    if (input.size() > INT_MAX)
      fail("an ONNX file has at most 2 GiB; larger models keep their weights as external data");

    proto::ModelProto model;
    google::protobuf::io::FileInputStream stream{input.descriptor(), 1 << 16};
    if (!model.ParseFromBoundedZeroCopyStream(&stream, static_cast<int>(input.size())) ||
        !model.has_graph())
      fail("this is no ONNX model, or the file is cut short or damaged");

    File file{.graph = Converter{path, model.graph()}.graph_of(*model.mutable_graph())};
    for (const proto::OperatorSetIdProto &operators : model.opset_import())
      if (is_standard(operators.domain()))
        file.opset = operators.version();
    return file;
  });
}

} // namespace nntrainer::onnx
