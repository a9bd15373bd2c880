#include "api/ccapi/src/reference_layers.h"

#include "api/ccapi/src/parts.h"
#include "nntrainer/base/reachable.h"

namespace ccapi {

using ml::train::Layer;

namespace {

constexpr size_t most_layers = 20'000; // as in an INI file

/// `name` or `name(index)`: an output of a layer, or an input where a copy is fed.
struct Connection {
  explicit Connection(const std::string &given) {
    const std::string text = lower_case(tidied(given));
    const size_t open = text.find('(');
    name = text.substr(0, open);
    if (open == text.npos)
      return;
    if (!text.ends_with(')'))
      refuse("\"{}\" is neither a layer's name nor name(k)", given);
    nntr::Settings number{{name, text.substr(open + 1, text.size() - open - 2)}};
    index = *take<uint16_t>(number, name);
  }
  Connection(std::string name, size_t index) : name{std::move(name)}, index{index} {}

  bool operator==(const Connection &) const = default;

  std::string name;
  size_t index = 0;
};

using Connections = std::vector<Connection>;

Connections connections_in(const std::vector<std::string> &lists) {
  Connections connections;
  for (const std::string &list : lists)
    for (const std::string &item : split(list, ','))
      connections.emplace_back(item);
  return connections;
}

Connections take_connections(nntr::Settings &settings, const std::string &key) {
  return connections_in({take(settings, key).value_or("")});
}

bool names(const Connections &connections, const std::string &name) {
  return std::ranges::count(connections, name, &Connection::name) > 0;
}

struct Node {
  std::string name;
  nntr::Settings settings;
  Connections inputs;
  std::string shared_from;
};

using Nodes = std::vector<Node>;

Node &node_named(Nodes &nodes, const std::string &name) {
  const auto found = std::ranges::find(nodes, name, &Node::name);
  if (found == nodes.end())
    refuse("the reference has no layer \"{}\" between its start and its end", name);
  return *found;
}

Nodes nodes_of(const std::vector<std::shared_ptr<Layer>> &layers, const Connections &starts) {
  Nodes nodes;
  for (const auto &layer : layers) {
    if (!layer)
      refuse("a reference layer is null");
    Node node{layer->getName(), Layer::State::of(*layer).settings};
    if (node.name.empty())
      node.name = layer->getType() + std::to_string(nodes.size());
    node.inputs = take_connections(node.settings, "input_layers");
    node.shared_from = lower_case(take(node.settings, "shared_from").value_or(""));
    if (node.inputs.empty() && !nodes.empty() && !node.settings.contains("input_shape") &&
        !names(starts, node.name))
      node.inputs.emplace_back(nodes.back().name, 0);
    nodes.push_back(std::move(node));
  }
  return nodes;
}

/// Keeps the nodes that can be reached from `origins`, along the connections or against them.
void keep_reachable(Nodes &nodes, const Connections &origins, bool forwards) {
  nntrainer::NameLinks links;
  for (const Node &node : nodes)
    for (const Connection &input : node.inputs)
      links.insert(forwards ? std::pair{input.name, node.name} : std::pair{node.name, input.name});

  nntrainer::NameSet reached;
  for (const Connection &origin : origins)
    reached.insert(node_named(nodes, origin.name).name);
  reached = nntrainer::all_reached(links, std::move(reached));
  std::erase_if(nodes, [&](const Node &node) { return !reached.contains(node.name); });
}

void feed(Nodes &nodes, const Connection &place, const Connection &source) {
  Connections &inputs = node_named(nodes, place.name).inputs;
  if (place.index > inputs.size())
    refuse("{} has {} inputs, so it has no input {}", place.name, inputs.size(), place.index);
  if (place.index == inputs.size())
    inputs.push_back(source);
  inputs[place.index] = source;
}

/// The copies of a part for each of its steps, and layers that give its ends under their own names.
class Unrolling {
public:
  Unrolling(Nodes part, nntr::Settings settings)
      : part{std::move(part)}, steps{take<size_t>(settings, "unroll_for").value_or(1)},
        fed{take_connections(settings, "recurrent_input")},
        feeding{take_connections(settings, "recurrent_output")},
        sequences{take_connections(settings, "as_sequence")} {
    for (const Connection &input : take_connections(settings, "input_is_sequence"))
      stepped.insert(input.name);
    take<bool>(settings, "dynamic_time_seq");
    refuse_rest(settings, "a recurrent part",
                "unroll_for, recurrent_input, recurrent_output, as_sequence and input_is_sequence");
    if (fed.empty() || fed.size() != feeding.size())
      refuse("recurrent_input and recurrent_output must be lists of one length");
    if (steps == 0 || steps > most_layers / this->part.size())
      refuse("unroll_for must be at least 1, and give at most {} layers", most_layers);
    for (const Connection &output : feeding)
      node_named(this->part, output.name);
    for (const Node &node : this->part)
      stepped.insert(node.name);
  }

  Nodes ending_in(const Connections &ends) const {
    Nodes nodes;
    for (size_t step = 0; step < steps; ++step)
      std::ranges::move(copy_for(step), std::back_inserter(nodes));
    for (const Connection &sequence : sequences)
      if (!names(ends, sequence.name))
        refuse("as_sequence names {}, which is no end layer", sequence.name);

    std::map<std::string, size_t> outputs;
    for (const Connection &end : ends)
      outputs[end.name] = std::max(outputs[end.name], end.index + 1);
    for (const auto &[name, count] : outputs) {
      Node end{name, {{"type", "identity"}}};
      for (size_t index = 0; index < count; ++index)
        end.inputs.push_back(result_of({name, index}, nodes));
      nodes.push_back(std::move(end));
    }

    // What only an earlier step's end reads would otherwise be an output of the model.
    keep_reachable(nodes, ends, false);
    share_weights(nodes);
    return nodes;
  }

private:
  static Connection at_step(const Connection &connection, size_t step) {
    return {fmt::format("{}/{}", connection.name, step), connection.index};
  }

  Nodes copy_for(size_t step) const {
    Nodes nodes = part;
    for (Node &node : nodes)
      for (Connection &input : node.inputs)
        if (stepped.contains(input.name))
          input = at_step(input, step);
    for (size_t i = 0; step > 0 && i < fed.size(); ++i)
      feed(nodes, fed[i], at_step(feeding[i], step - 1));
    for (Node &node : nodes) {
      if (node.shared_from.empty())
        node.shared_from = node.name;
      node.name = at_step({node.name, 0}, step).name;
      if (node.settings["type"] == "zoneout_lstmcell") {
        node.settings["timestep"] = std::to_string(step);
        node.settings["max_timestep"] = std::to_string(steps);
      }
    }
    return nodes;
  }

  Connection result_of(const Connection &output, Nodes &nodes) const {
    if (std::ranges::count(sequences, output) == 0)
      return at_step(output, steps - 1);
    Node all{fmt::format("{}/concat_{}", output.name, output.index), {{"type", "concat"}}};
    for (size_t step = 0; step < steps; ++step)
      all.inputs.push_back(at_step(output, step));
    return {nodes.emplace_back(std::move(all)).name, 0};
  }

  /// So far `shared_from` names a layer of the part. Its first copy comes to own the weights.
  void share_weights(Nodes &nodes) const {
    std::map<std::string, std::string> owners;
    for (Node &node : nodes)
      if (stepped.contains(node.shared_from)) {
        const auto [owner, is_first] = owners.emplace(node.shared_from, node.name);
        node.shared_from = is_first ? "" : owner->second;
      }
  }

  Nodes part;
  size_t steps;
  Connections fed, feeding, sequences;
  /// The layers that have a copy for each step: those of the part, and inputs that are sequences.
  nntrainer::NameSet stepped;
};

std::shared_ptr<Layer> layer_of(Node node, const std::string &scope, const Connections &outside) {
  const auto scoped = [&](const std::string &name) {
    return scope.empty() || names(outside, name) ? name : scope + '/' + name;
  };
  for (const Connection &input : node.inputs) {
    std::string &list = node.settings["input_layers"];
    list += fmt::format("{}{}({})", list.empty() ? "" : ",", scoped(input.name), input.index);
  }
  if (!node.shared_from.empty())
    node.settings["shared_from"] = scoped(node.shared_from);
  const std::string name = scope.empty() ? node.name : scope + '/' + node.name;
  check_section(name, node.settings);
  return Layer::State::make(name, std::move(node.settings));
}

} // namespace

std::vector<std::shared_ptr<Layer>>
copy_layers(const std::vector<std::shared_ptr<Layer>> &reference, const CopyRequest &request) {
  const Connections inputs = connections_in(request.inputs),
                    starts = connections_in(request.starts), ends = connections_in(request.ends);
  if (starts.empty() || ends.empty() || (!inputs.empty() && inputs.size() != starts.size()))
    refuse("a copy needs start and end layers, and an input layer for each start");

  Nodes nodes = nodes_of(reference, starts);
  for (size_t i = 0; i < inputs.size(); ++i)
    feed(nodes, starts[i], {"", 0}); // cuts off what came before, whatever the inputs' names
  keep_reachable(nodes, starts, true);
  keep_reachable(nodes, ends, false);
  for (size_t i = 0; i < inputs.size(); ++i)
    feed(nodes, starts[i], inputs[i]);

  if (request.type == ml::train::ReferenceLayersType::RECURRENT)
    nodes = Unrolling{std::move(nodes), parse(request.properties)}.ending_in(ends);

  std::vector<std::shared_ptr<Layer>> layers;
  for (Node &node : nodes)
    layers.push_back(layer_of(std::move(node), lower_case(request.scope), inputs));
  return layers;
}

} // namespace ccapi
