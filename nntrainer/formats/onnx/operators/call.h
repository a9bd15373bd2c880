#pragma once

#include "nntrainer/formats/onnx/terms/network.h"

#include <unordered_map>

namespace nntrainer::onnx {

/// What is known of one of the file's tensors.
struct Entry {
  bool is_defined() const { return term || producer || !problem.empty(); }

  /// Empty if it could not be translated.
  std::optional<Term> term;
  const Node *producer = nullptr;
  /// Why its producer was refused; empty if only an input of that was.
  std::string problem;
  size_t readers = 0;
};

/// The file's tensors, by name.
using Scope = std::unordered_map<std::string, Entry>;

/// A node, as the function that translates it sees it.
class Call {
public:
  Call(const Node &node, const Scope &scope, Network &network, int64_t opset)
      : node{node}, network{network}, opset{opset}, scope{scope} {}

  size_t input_count() const { return node.inputs.size(); }
  bool has(size_t index) const { return index < input_count() && !node.inputs[index].empty(); }
  /// Null if it is left out, or could not be translated.
  const Term *known(size_t index) const;
  const Term &input(size_t index) const;
  Terms inputs() const;
  /// Throws unless the input, which the operator's definition calls `name`, is constant.
  const Term &constant(size_t index, std::string_view name) const;
  Integers integers(size_t index, std::string_view name) const;
  double number(size_t index, std::string_view name) const;

  /// The node that gives an input, if it is of that operator and has no unsupported attribute.
  std::optional<Call> source(size_t index, std::string_view op) const;
  bool is_sole_reader(size_t index) const { return scope.at(node.inputs[index]).readers == 1; }
  /// Whether anything reads that output.
  bool gives(size_t index) const;

  template <class T> std::optional<T> attribute(std::string_view name) const {
    for (const Attribute &each : node.attributes)
      if (each.name == name) {
        if (const T *value = std::get_if<T>(&each.value))
          return *value;
        fail("the attribute {} has the wrong type", name);
      }
    return {};
  }
  template <class T> T required(std::string_view name) const {
    if (auto value = attribute<T>(name))
      return *std::move(value);
    fail("the attribute {} is missing", name);
  }
  int64_t integer(std::string_view name, int64_t otherwise) const {
    return attribute<int64_t>(name).value_or(otherwise);
  }
  double real(std::string_view name, double otherwise) const {
    const auto value = attribute<float>(name);
    return value ? *value : otherwise;
  }
  std::string text(std::string_view name, const char *otherwise) const {
    return attribute<std::string>(name).value_or(otherwise);
  }
  /// A list that older opsets have as an attribute, and newer ones as that input.
  std::optional<Integers> list(std::string_view name, size_t index) const;

  const Node &node;
  Network &network;
  const int64_t opset;

private:
  const Scope &scope;
};

} // namespace nntrainer::onnx
