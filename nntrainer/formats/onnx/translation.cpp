#include "nntrainer/formats/onnx/translation.h"

#include "nntrainer/base/text.h"
#include "nntrainer/formats/onnx/initializers.h"
#include "nntrainer/formats/onnx/naming.h"
#include "nntrainer/formats/onnx/operators/operator.h"
#include "nntrainer/formats/onnx/sharing.h"
#include "nntrainer/formats/onnx/terms/flows.h"

#include <algorithm>
#include <set>

namespace nntrainer::onnx {
namespace {

using Subgraph = std::shared_ptr<const Graph>;

/// Data that several tensors have counts once.
int64_t values_in(const Graph &graph) {
  size_t count = 0;
  std::set<const std::byte *> seen;
  const auto add = [&](const Array &array) {
    if (seen.insert(array.bytes.data()).second)
      count += array.bytes.size() / std::max<size_t>(element_bytes(array.type), 1);
  };
  std::ranges::for_each(graph.initializers, add);
  for (const Node &node : graph.nodes)
    for (const Attribute &attribute : node.attributes)
      if (const auto *array = std::get_if<Array>(&attribute.value))
        add(*array);
  return static_cast<int64_t>(count);
}

/// `Conv ("a", "b")`.
std::string nodes_text(const std::vector<const Node *> &nodes) {
  constexpr size_t most_names = 20;
  std::vector<std::string> names;
  for (const Node *node : std::span{nodes}.first(std::min(nodes.size(), most_names)))
    names.push_back(fmt::format("\"{:.200}\"", node->name.empty() ? node->outputs[0] : node->name));
  return fmt::format(
      "{:.80} ({}{})", nodes[0]->op, join(names, ", "),
      nodes.size() > most_names ? fmt::format(" and {} more", nodes.size() - most_names) : "");
}

} // namespace

Translation::Translation(const File &file, const Reading &reading)
    : network{reading.batch, values_in(file.graph)}, opset{file.opset} {
  count_readers(file.graph);
  for (const Input &input : reading.inputs)
    at_place(fmt::format("the input \"{}\":", input.name), [&] { add_input(input); });
  add_graph(file.graph);
}

bool Translation::has(const std::string &tensor) const {
  const auto found = scope.find(tensor);
  return found != scope.end() && found->second.is_defined();
}

void Translation::count_readers(const Graph &graph) {
  for (const Node &node : graph.nodes) {
    for (const std::string &input : node.inputs)
      if (!input.empty() && node.op != "Shape")
        ++scope[input].readers;
    for (const Attribute &attribute : node.attributes)
      if (const auto *branch = std::get_if<Subgraph>(&attribute.value))
        count_readers(**branch);
  }
  for (const Port &output : graph.outputs)
    ++scope[output.name].readers;
}

Entry &Translation::define(const std::string &tensor) {
  if (has(tensor))
    fail("two tensors are called \"{}\"", tensor);
  return scope[tensor];
}

void Translation::add_input(const Input &input) {
  element_count(input.dims);
  const Sizes sizes =
      natural_sizes(input.batch_axis ? without(input.dims, *input.batch_axis) : input.dims);
  Term like{&network, input.type};
  if (input.batch_axis && network.batch > 1)
    like.batch = BatchPlace{*input.batch_axis};
  const Draft draft{"input", {}, {{"input_shape", sizes_text(sizes)}}, {}, input.name};
  define(input.name).term = flow(like, input.dims, network.add(draft, sizes));
}

void Translation::add_graph(const Graph &graph) {
  const Initializers initializers{graph};
  for (const Array &array : graph.initializers) {
    Entry &entry = define(array.name);
    try {
      entry.term = initializers.term_of(network, array);
    } catch (const Error &error) {
      entry.problem = error.what();
    }
  }
  for (const Node &node : graph.nodes)
    if (!node.outputs.empty())
      add_node(node);
}

void Translation::add_node(const Node &node) {
  const size_t first_draft = network.drafts.size();
  std::string problem = join(unsupported_in(node), "; ");
  Terms results;
  try {
    const Call call{node, scope, network, opset};
    if (problem.empty() && node.op == "If" && call.known(0))
      return take_branch(call);
    if (problem.empty())
      results = translate(call);
  } catch (const Error &error) {
    problem = error.what();
  }
  name_drafts(std::span{network.drafts}.subspan(first_draft), node);
  trace_parameters(std::span{network.drafts}.subspan(first_draft), node);

  for (size_t index = 0; index < node.outputs.size(); ++index) {
    if (node.outputs[index].empty())
      continue;
    Entry &entry = define(node.outputs[index]);
    entry.producer = &node;
    if (index < results.size())
      entry.term = std::move(results[index]);
    else
      entry.problem = results.empty() ? problem : fmt::format("output {} is not supported", index);
  }
}

Terms Translation::translate(const Call &call) {
  for (const std::string &input : call.node.inputs)
    if (!input.empty() && !has(input))
      fail("it reads \"{:.200}\", which nothing before it gives", input);
  if (auto fused = recognise(call))
    return {*std::move(fused)};
  for (size_t index = 0; index < call.input_count(); ++index)
    if (call.has(index) && !call.known(index))
      return {};
  if (call.node.op == "Identity" && call.input(0).is_constant() &&
      !scope.at(call.node.inputs[0]).producer)
    return {alias_of(call.input(0), call.node.outputs[0])};
  return find_operator(call.node.op)->translate(call);
}

std::optional<Term> Translation::recognise(const Call &call) {
  try {
    if (auto activation = formulas.follow(call))
      return activation;
    for (const auto pattern : {fused_bias, fused_norm, fused_attention})
      if (auto fused = pattern(call))
        return fused;
  } catch (const Error &) {
    // The nodes are then translated one by one, and give their own reasons.
  }
  return {};
}

void Translation::take_branch(const Call &call) {
  const Subgraph branch =
      call.required<Subgraph>(call.number(0, "condition") != 0 ? "then_branch" : "else_branch");
  const std::vector<std::string> &outputs = call.node.outputs;
  if (branch->outputs.size() != outputs.size())
    fail("its branch has {}, not {}", count_of(branch->outputs.size(), "output"), outputs.size());
  add_graph(*branch);
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (!has(branch->outputs[index].name))
      fail("its branch does not give \"{:.200}\"", branch->outputs[index].name);
    Entry &entry = define(outputs[index]);
    const size_t readers = entry.readers;
    entry = scope.at(branch->outputs[index].name);
    entry.readers = readers;
  }
}

Translation::Obstacles Translation::obstacles_to(std::vector<std::string> tensors) const {
  Obstacles found;
  std::set<std::string> seen;
  std::set<const Node *> refused;
  std::map<std::pair<std::string, std::string>, std::vector<const Node *>> by_reason;
  while (!tensors.empty()) {
    const std::string name = std::move(tensors.back());
    tensors.pop_back();
    if (!has(name) || !seen.insert(name).second)
      continue;
    const Entry &entry = scope.at(name);
    if (entry.term) {
      found.reached.push_back(*entry.term);
    } else if (!entry.producer) {
      found.report += fmt::format("\n  the tensor \"{:.200}\": {}", name, entry.problem);
    } else if (refused.insert(entry.producer).second) {
      tensors.insert(tensors.end(), entry.producer->inputs.begin(), entry.producer->inputs.end());
      if (!entry.problem.empty())
        by_reason[{entry.producer->op, entry.problem}].push_back(entry.producer);
    }
  }
  for (auto &[reason, nodes] : by_reason) {
    std::ranges::sort(nodes);
    found.report += fmt::format("\n  {}: {}", nodes_text(nodes), reason.second);
    found.mixes_samples |= reason.second == MixesSamples{}.what();
  }
  return found;
}

} // namespace nntrainer::onnx
