#include "nntrainer/formats/onnx/dynamo_notes.h"

#include <google/protobuf/wire_format_lite.h>

#include <algorithm>

namespace nntrainer::onnx {
namespace {

namespace proto = ::onnx;

/// The value of `key` in `metadata_props`, which has the number `field`. Older definitions of ONNX
/// lack it, and keep it among the unknown fields.
std::string metadata(const auto &message, int field, std::string_view key) {
  if constexpr (requires { message.metadata_props(); })
    for (const auto &entry : message.metadata_props())
      if (entry.key() == key)
        return entry.value();
  using Wire = google::protobuf::internal::WireFormatLite;
  const std::string &unknown = message.unknown_fields();
  google::protobuf::io::CodedInputStream stream{reinterpret_cast<const uint8_t *>(unknown.data()),
                                                static_cast<int>(unknown.size())};
  while (const uint32_t tag = stream.ReadTag()) {
    std::string bytes;
    const bool is_entry = tag == Wire::MakeTag(field, Wire::WIRETYPE_LENGTH_DELIMITED);
    if (!(is_entry ? Wire::ReadBytes(&stream, &bytes) : Wire::SkipField(&stream, tag)))
      break;
    if (proto::StringStringEntryProto entry; entry.ParseFromString(bytes) && entry.key() == key)
      return entry.value();
  }
  return "";
}

/// What stands between each `opening` and the next of the characters `closing`.
std::vector<std::string> enclosed(std::string_view text, std::string_view opening,
                                  std::string_view closing) {
  std::vector<std::string> found;
  for (size_t start = text.find(opening); start != text.npos; start = text.find(opening)) {
    text.remove_prefix(start + opening.size());
    found.emplace_back(text.substr(0, text.find_first_of(closing)));
    text.remove_prefix(std::min(text.size(), found.back().size() + 1));
  }
  return found;
}

/// The tensors that the node's operator had in PyTorch. Parameters start with p_, buffers with b_.
std::vector<std::string> arguments_of(const proto::NodeProto &node) {
  const std::string call = metadata(node, 9, "pkg.torch.onnx.fx_node");
  return enclosed(std::string_view{call}.substr(std::min(call.find("(args"), call.size())), "%",
                  ",)] ");
}

} // namespace

DynamoNotes::DynamoNotes(const proto::GraphProto &graph) {
  const std::string signature =
      metadata(graph, 16, "pkg.torch.export.ExportedProgram.graph_signature");
  exist = !signature.empty();
  for (const auto &[opening, source] : {std::pair{"PARAMETER target='", Source::Parameter},
                                        {"BUFFER target='", Source::Fixed},
                                        {"CONSTANT_TENSOR target='", Source::Fixed}})
    for (const std::string &name : enclosed(signature, opening, "'"))
      sources[name] = source;
  for (const proto::ValueInfoProto &value : graph.value_info())
    if (const std::string list = metadata(value, 4, "pkg.onnxscript.optimizer.folded_from");
        exist && !list.empty())
      folded_from[value.name()] = enclosed(list, "'", "'");
}

Array DynamoNotes::annotated(Array initializer) const {
  initializer.source = source_of(initializer.name);
  const auto folded = folded_from.find(initializer.name);
  if (folded == folded_from.end() || initializer.source != Source::Initializer)
    return initializer;
  initializer.source = Source::Fixed;
  for (const std::string &part : folded->second)
    if (source_of(part) == Source::Parameter) {
      initializer.source = Source::Parameter;
      initializer.made_of = folded->second.size() == 1 ? part : "";
    }
  return initializer;
}

std::optional<std::vector<std::string>>
DynamoNotes::parameters_of(const proto::NodeProto &node) const {
  constexpr size_t most_parameters = 64;
  if (!exist)
    return {};
  std::vector<std::string> names = arguments_of(node);
  std::erase_if(names, [](const std::string &name) { return !name.starts_with("p_"); });
  names.resize(std::min(names.size(), most_parameters));
  return names;
}

void DynamoNotes::separate_plain_norms(Graph &graph, const proto::GraphProto &stored) const {
  std::map<std::string, size_t> places;
  for (size_t place = 0; exist && place < graph.initializers.size(); ++place)
    places[graph.initializers[place].name] = place;
  const auto is_no_buffer = [](const std::string &name) { return !name.starts_with("b_"); };
  for (int index = 0; Node & node : graph.nodes) {
    if (const proto::NodeProto &original = stored.node(index++);
        !node.op.ends_with("Normalization") ||
        std::ranges::count_if(arguments_of(original), is_no_buffer) != 1)
      continue;
    for (size_t input = 1; input < std::min<size_t>(node.inputs.size(), 3); ++input) {
      const auto found = places.find(node.inputs[input]);
      if (found == places.end())
        continue;
      const std::string &name = node.inputs[input] += ".fixed";
      if (!places.emplace(name, graph.initializers.size()).second)
        continue;
      Array fixed = graph.initializers[found->second];
      fixed.name = name;
      fixed.source = Source::Fixed;
      fixed.made_of.clear();
      graph.initializers.push_back(std::move(fixed));
    }
  }
}

Source DynamoNotes::source_of(const std::string &name) const {
  const auto found = sources.find(name);
  return found == sources.end() ? Source::Initializer : found->second;
}

} // namespace nntrainer::onnx
