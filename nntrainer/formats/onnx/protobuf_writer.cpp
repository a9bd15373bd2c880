#include "nntrainer/formats/onnx/export.h"

#include "nntrainer/base/file.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <onnx.pb.h>

#include <climits>

namespace nntrainer::onnx {
namespace {

namespace proto = ::onnx;

/// The oldest that has the exported operator set, since runtimes refuse a newer one than theirs.
constexpr int64_t ir_version = 8;

void store(const Array &array, proto::TensorProto &tensor) {
  tensor.set_name(array.name);
  tensor.set_data_type(static_cast<int32_t>(array.type));
  tensor.mutable_dims()->Assign(array.dims.begin(), array.dims.end());
  tensor.set_raw_data(array.bytes.data(), array.bytes.size());
}

void store(const Port &port, proto::ValueInfoProto &value) {
  value.set_name(port.name);
  auto &tensor = *value.mutable_type()->mutable_tensor_type();
  tensor.set_elem_type(static_cast<int32_t>(port.type));
  for (const Axis &axis : port.axes.value_or(std::vector<Axis>{}))
    if (auto &dim = *tensor.mutable_shape()->add_dim(); axis.size)
      dim.set_dim_value(*axis.size);
    else
      dim.set_dim_param(axis.name);
}

void store(const Attribute &attribute, proto::AttributeProto &stored) {
  using Stored = proto::AttributeProto;
  stored.set_name(attribute.name);
  if (const auto *integer = std::get_if<int64_t>(&attribute.value)) {
    stored.set_type(Stored::INT);
    stored.set_i(*integer);
  } else if (const auto *number = std::get_if<float>(&attribute.value)) {
    stored.set_type(Stored::FLOAT);
    stored.set_f(*number);
  } else if (const auto *text = std::get_if<std::string>(&attribute.value)) {
    stored.set_type(Stored::STRING);
    stored.set_s(*text);
  } else if (const auto *array = std::get_if<Array>(&attribute.value)) {
    stored.set_type(Stored::TENSOR);
    store(*array, *stored.mutable_t());
  } else if (const auto *integers = std::get_if<Integers>(&attribute.value)) {
    stored.set_type(Stored::INTS);
    stored.mutable_ints()->Assign(integers->begin(), integers->end());
  } else if (const auto *numbers = std::get_if<std::vector<float>>(&attribute.value)) {
    stored.set_type(Stored::FLOATS);
    stored.mutable_floats()->Assign(numbers->begin(), numbers->end());
  } else {
    const auto &texts = std::get<std::vector<std::string>>(attribute.value);
    stored.set_type(Stored::STRINGS);
    stored.mutable_strings()->Assign(texts.begin(), texts.end());
  }
}

void store(const Node &node, proto::NodeProto &stored) {
  stored.set_name(node.name);
  stored.set_op_type(node.op);
  stored.mutable_input()->Assign(node.inputs.begin(), node.inputs.end());
  stored.mutable_output()->Assign(node.outputs.begin(), node.outputs.end());
  for (const Attribute &attribute : node.attributes)
    store(attribute, *stored.add_attribute());
}

class FileSink final : public google::protobuf::io::CopyingOutputStream {
public:
  explicit FileSink(AtomicFile &file) : file{file} {}

  /// No exception may pass through protobuf.
  bool Write(const void *bytes, int size) override {
    try {
      file.write(std::span{static_cast<const std::byte *>(bytes), static_cast<size_t>(size)});
    } catch (...) {
      failure = std::current_exception();
    }
    return !failure;
  }

  std::exception_ptr failure;

private:
  AtomicFile &file;
};

} // namespace

void check_file_size(const std::string &path, size_t bytes) {
  if (bytes > INT_MAX)
    fail("{}: an ONNX file has at most 2 GiB, and this model takes {} MiB", path, bytes >> 20);
}

void write_file(const std::string &path, const File &file) {
  proto::ModelProto model;
  model.set_ir_version(ir_version);
  model.set_producer_name("nntr");
  model.add_opset_import()->set_version(file.opset);
  proto::GraphProto &graph = *model.mutable_graph();
  graph.set_name("model");
  for (const Node &node : file.graph.nodes)
    store(node, *graph.add_node());
  for (const Array &array : file.graph.initializers)
    store(array, *graph.add_initializer());
  for (const Port &port : file.graph.inputs)
    store(port, *graph.add_input());
  for (const Port &port : file.graph.outputs)
    store(port, *graph.add_output());
  check_file_size(path, model.ByteSizeLong());

  AtomicFile out{path};
  FileSink sink{out};
  google::protobuf::io::CopyingOutputStreamAdaptor stream{&sink, 1 << 16};
  if (!model.SerializeToZeroCopyStream(&stream) || !stream.Flush())
    std::rethrow_exception(sink.failure);
  out.commit();
}

} // namespace nntrainer::onnx
