#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

// An ONNX file as plain data. Only the units that read and write it know protobuf.
namespace nntrainer::onnx {

/// The numbers are the format's.
enum class ElementType {
  Undefined,
  Float,
  UInt8,
  Int8,
  UInt16,
  Int16,
  Int32,
  Int64,
  String,
  Bool,
  Float16,
  Double,
  UInt32,
  UInt64,
  Complex64,
  Complex128,
  BFloat16,
};

using Integers = std::vector<int64_t>;

/// What a file tells of whether some values were trained. The later, the likelier.
enum class Source {
  Literal,     ///< a node holds or computes them
  Fixed,       ///< integers, or what the exporter has made without any parameter
  Initializer, ///< and no more is known
  Parameter,   ///< the exporter says so
  Slope,       ///< of a PReLU, which trains even as a single number
};

/// A tensor whose values the file holds.
struct Array {
  std::string name;
  ElementType type = ElementType::Float;
  Integers dims;
  /// Row-major, and as many as `dims` imply; none if `element_bytes` does not know the type.
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
  Source source = Source::Literal;
  /// The parameter from which alone the exporter has computed it, if it says so.
  std::string made_of;
};

/// 0 for a type that is no real number.
size_t element_bytes(ElementType type);
/// "float", "int64".
std::string name_of(ElementType type);

struct Graph;

struct Attribute {
  std::string name;
  /// Empty for the kinds that no supported operator has.
  std::variant<std::monostate, int64_t, float, std::string, Array, Integers, std::vector<float>,
               std::vector<std::string>, std::shared_ptr<const Graph>>
      value;
};

struct Node {
  std::string name;
  /// With its domain and a dot in front, unless that is the standard one.
  std::string op;
  /// An optional one that is left out is "".
  std::vector<std::string> inputs, outputs;
  std::vector<Attribute> attributes;
  /// Those that it read before the exporter merged equal ones, if the file has such notes.
  std::optional<std::vector<std::string>> parameters;
};

struct Axis {
  /// Empty if the axis is free; it may then have a name.
  std::optional<int64_t> size;
  std::string name;
};

/// An input or an output of a graph.
struct Port {
  std::string name;
  /// Undefined for what is no tensor.
  ElementType type = ElementType::Float;
  /// Empty if not even the rank is known.
  std::optional<std::vector<Axis>> axes;
};

struct Graph {
  /// Each comes after those that it reads.
  std::vector<Node> nodes;
  std::vector<Array> initializers;
  std::vector<Port> inputs, outputs;
};

struct File {
  /// The version of the standard operators.
  int64_t opset = 0;
  Graph graph;
};

/// Tensors' sizes are checked against their data. External data is mapped, and must lie within the
/// model's folder.
File read_file(const std::string &path);

} // namespace nntrainer::onnx
