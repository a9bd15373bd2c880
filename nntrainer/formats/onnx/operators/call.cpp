#include "nntrainer/formats/onnx/operators/call.h"

#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/terms/constants.h"

namespace nntrainer::onnx {

const Term *Call::known(size_t index) const {
  const auto found = has(index) ? scope.find(node.inputs[index]) : scope.end();
  return found != scope.end() && found->second.term ? &*found->second.term : nullptr;
}

const Term &Call::input(size_t index) const {
  if (const Term *term = known(index))
    return *term;
  fail("input {} is missing", index);
}

Terms Call::inputs() const {
  Terms all{input(0)};
  while (all.size() < input_count())
    all.push_back(input(all.size()));
  return all;
}

const Term &Call::constant(size_t index, std::string_view name) const {
  if (!input(index).is_constant())
    fail("its {} must be constant", name);
  return input(index);
}

Integers Call::integers(size_t index, std::string_view name) const {
  return integers_of(constant(index, name));
}

double Call::number(size_t index, std::string_view name) const {
  if (constant(index, name).count() != 1)
    fail("its {} must be one number", name);
  return values_of(input(index))[0];
}

std::optional<Call> Call::source(size_t index, std::string_view op) const {
  const auto found = has(index) ? scope.find(node.inputs[index]) : scope.end();
  const Node *producer = found != scope.end() ? found->second.producer : nullptr;
  if (!producer || producer->op != op || producer->outputs[0] != node.inputs[index] ||
      !unsupported_in(*producer).empty())
    return {};
  return Call{*producer, scope, network, opset};
}

bool Call::gives(size_t index) const {
  const auto found = index < node.outputs.size() ? scope.find(node.outputs[index]) : scope.end();
  return found != scope.end() && found->second.readers > 0;
}

std::optional<Integers> Call::list(std::string_view name, size_t index) const {
  auto stated = attribute<Integers>(name);
  if (stated && has(index))
    fail("it has {} both as an attribute and as an input", name);
  return has(index) ? integers(index, name) : std::move(stated);
}

} // namespace nntrainer::onnx
