#include "nntrainer/formats/onnx/export/graph_writer.h"

#include <algorithm>

namespace nntrainer::onnx::exporting {

Name GraphWriter::reserve(const std::string &wanted) {
  Name name = wanted;
  while (!taken.insert(name).second)
    name = fmt::format("{}_{}", wanted, ++repeats[wanted]);
  return name;
}

Name GraphWriter::op(std::string_view type, Names inputs, Attributes attributes) {
  return op_with_outputs(1, type, std::move(inputs), std::move(attributes))[0];
}

Names GraphWriter::op_with_outputs(size_t outputs, std::string_view type, Names inputs,
                                   Attributes attributes) {
  Names names(outputs);
  for (Name &name : names)
    name = reserve(fmt::format("{}/{}", scope, type));
  graph.nodes.push_back(
      {names[0], std::string{type}, std::move(inputs), names, std::move(attributes)});
  return names;
}

template <class T>
Name GraphWriter::constant(ElementType type, std::vector<T> values, Integers dims) {
  const auto held = std::make_shared<const std::vector<T>>(std::move(values));
  return op("Constant", {},
            {{"value", Array{"", type, std::move(dims), std::as_bytes(std::span{*held}), held}}});
}

Name GraphWriter::scalar(float value) { return floats({value}, {}); }

Name GraphWriter::floats(std::vector<float> values, Integers dims) {
  return constant(ElementType::Float, std::move(values), std::move(dims));
}

Name GraphWriter::integers(Integers values) {
  Integers dims{std::ssize(values)};
  return constant(ElementType::Int64, std::move(values), std::move(dims));
}

Name GraphWriter::initializer(const std::string &name, const HeldTensor &values, Integers dims) {
  const std::span<const std::byte> bytes = values.tensor.bytes();
  for (auto [known, end] = initializers_by_name.equal_range(name); known != end; ++known)
    if (const Array &array = graph.initializers[known->second];
        array.dims == dims && std::ranges::equal(array.bytes, bytes))
      return array.name;
  initializers_by_name.emplace(name, graph.initializers.size());
  graph.initializers.push_back(
      {reserve(name), ElementType::Float, std::move(dims), bytes, values.owner});
  return graph.initializers.back().name;
}

Name GraphWriter::reshape(const Name &x, Integers dims_after_first) {
  dims_after_first.insert(dims_after_first.begin(), -1);
  return op("Reshape", {x, integers(std::move(dims_after_first))});
}

Name GraphWriter::transpose(const Name &x, Integers order) {
  return std::ranges::is_sorted(order) ? x : op("Transpose", {x}, {{"perm", std::move(order)}});
}

Name GraphWriter::slice(const Name &x, int64_t axis, int64_t first, int64_t end) {
  return op("Slice", {x, integers({first}), integers({end}), integers({axis})});
}

Name GraphWriter::cast(const Name &x, ElementType type) {
  return op("Cast", {x}, {{"to", static_cast<int64_t>(type)}});
}

void GraphWriter::rename(const std::map<Name, Name> &new_names) {
  for (Node &node : graph.nodes)
    for (Names *names : {&node.inputs, &node.outputs})
      for (Name &name : *names)
        if (const auto found = new_names.find(name); found != new_names.end())
          name = found->second;
}

} // namespace nntrainer::onnx::exporting
