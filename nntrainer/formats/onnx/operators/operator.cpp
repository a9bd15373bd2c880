#include "nntrainer/formats/onnx/operators/operator.h"

#include "nntrainer/base/text.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

std::string value_text(const Attribute &attribute) {
  if (const auto *number = std::get_if<int64_t>(&attribute.value))
    return std::to_string(*number);
  const auto *text = std::get_if<std::string>(&attribute.value);
  return text ? *text : "";
}

/// Why the operator cannot have it, or "".
std::string objection(const Operator &op, const Attribute &attribute) {
  for (const std::string_view rule : split(op.attributes, ' ')) {
    const std::vector<std::string_view> sides = split(rule, '=');
    if (rule.empty() || sides[0] != attribute.name)
      continue;
    if (sides.size() == 1 || std::ranges::count(split(sides[1], '|'), value_text(attribute)) > 0)
      return "";
    return fmt::format("{} = {:.40} is not supported", attribute.name, value_text(attribute));
  }
  return fmt::format("the attribute {:.40} is not supported", attribute.name);
}

} // namespace

const Operator *find_operator(std::string_view name) {
  for (const Operators family :
       {function_operators(), arithmetic_operators(), constant_operators(), shape_operators(),
        indexing_operators(), reduction_operators(), product_operators(), convolution_operators(),
        pooling_operators(), resize_operators(), normalization_operators(), recurrent_operators()})
    if (const auto found = std::ranges::find(family, name, &Operator::name); found != family.end())
      return &*found;
  return nullptr;
}

std::vector<std::string> unsupported_in(const Node &node) {
  constexpr size_t most_problems = 32;
  const Operator *op = find_operator(node.op);
  if (!op)
    return {"this operator is not supported"};
  std::vector<std::string> problems;
  if (node.inputs.size() > op->most_inputs)
    problems.push_back(fmt::format("it has {}, but takes at most {}",
                                   count_of(node.inputs.size(), "input"), op->most_inputs));
  std::map<std::string_view, size_t> mentions;
  for (const Attribute &attribute : node.attributes)
    if (problems.size() == most_problems)
      break;
    else if (++mentions[attribute.name] == 2)
      problems.push_back(fmt::format("the attribute {:.40} is given twice", attribute.name));
    else if (std::string problem = objection(*op, attribute); !problem.empty())
      problems.push_back(std::move(problem));
  return problems;
}

} // namespace nntrainer::onnx
