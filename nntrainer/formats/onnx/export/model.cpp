#include "nntrainer/formats/onnx/export.h"

#include "nntrainer/formats/onnx/export/exporters.h"
#include "nntrainer/graph/wiring.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

using namespace exporting;

/// The first with LayerNormalization. Runtimes on devices are often years old.
constexpr int64_t opset = 17;

auto exporter_of(const nntrainer::Node &node) -> void (*)(LayerExport &) {
  for (const auto family :
       {attention_exporters, dense_exporters, elementwise_exporters, norm_exporters,
        position_exporters, recurrent_exporters, shape_exporters, window_exporters})
    for (const Exporter &exporter : family())
      if (exporter.type == node.type)
        return exporter.write;
  // Any other loss, such as a program's own, outputs the prediction as it is.
  if (node.is_reorder || node.spec.is_loss)
    return pass_on;
  fail("ONNX has no operator for it");
}

Port port_of(const Name &name, const Integers &dims) {
  Port port{name, ElementType::Float, {{{std::nullopt, "batch"}}}};
  for (int64_t size : dims)
    port.axes->push_back({size});
  return port;
}

bool casts_to_integers(const Node &node) {
  return node.op == "Cast" &&
         std::get<int64_t>(node.attributes[0].value) == static_cast<int64_t>(ElementType::Int64);
}

class Export {
public:
  Export(const Description &description, const nntrainer::Graph &graph, const TensorStore &weights,
         Cpu &cpu)
      : model{graph, weights, cpu}, flows(graph.edges.size()) {
    for (WiredLayer &layer : wire_layers(description.layers))
      sections.emplace(layer.section.name, layer.section);
  }

  Graph run() {
    for (const Terminal &input : model.graph.inputs)
      add_input(input);
    for (const Terminal &output : model.graph.outputs)
      graph().outputs.push_back(port_of(out().reserve(output.name), natural_dims(output.shape)));

    std::vector<std::string> refusals;
    for (const nntrainer::Node &node : model.graph.nodes)
      try {
        add_layer(node);
      } catch (const Error &error) {
        refusals.push_back(fmt::format("{} {}: {}", node.place, node.type, error.what()));
        for (size_t edge : node.outputs) // lets the later layers be checked too
          flows[edge].dims = sample_dims(model.graph.edges[edge].shape);
      }
    if (!refusals.empty())
      fail("these layers cannot be exported to ONNX: {}", join(refusals, "; "));

    name_results();
    take_indices_as_integers();
    return std::move(graph());
  }

private:
  void add_input(const Terminal &input) {
    const bool is_layer = model.graph.nodes[input.node].type == "input";
    const Flow &flow = flows[input.edge] = {
        out().reserve(is_layer ? input.name : input.name + "/input"), natural_dims(input.shape)};
    graph().inputs.push_back(port_of(flow.name, flow.dims));
  }

  void add_layer(const nntrainer::Node &node) {
    out().scope = node.name;
    const auto rows = static_cast<int64_t>(node.rows_per_sample);
    std::vector<Flow> inputs;
    for (size_t edge : node.inputs) {
      Flow &flow = inputs.emplace_back(flows[edge]);
      if (const Integers row{sample_dims(model.graph.edges[edge].shape).back()}; rows > 1)
        flow = {out().reshape(model.with_batch(flow).name, row), row};
    }

    const size_t earlier_nodes = graph().nodes.size();
    LayerExport layer{model, node, sections[node.name], std::move(inputs)};
    exporter_of(node)(layer);

    for (size_t index = 0; size_t edge : node.outputs) {
      Flow &flow = flows[edge] = layer.outputs.at(index++);
      const Shape &shape = model.graph.edges[edge].shape;
      flow.has_batch = shape[0] > 1;
      if (rows > 1)
        flow = {out().reshape(flow.name, natural_dims(shape)), natural_dims(shape)};
    }
    if (const Name &result = flows[node.outputs[0]].name; is_made_after(earlier_nodes, result))
      results[node.origin] = result;
  }

  bool is_made_after(size_t earlier_nodes, const Name &name) {
    return std::ranges::any_of(std::span{graph().nodes}.subspan(earlier_nodes),
                               [&](const Node &node) { return node.outputs[0] == name; });
  }

  /// Names the model's outputs, and then what each section gives, after the sections.
  void name_results() {
    std::map<Name, Name> names;
    for (size_t index = 0; const Terminal &output : model.graph.outputs) {
      out().scope = output.name;
      Name name = model.reshaped(model.with_batch(flows[output.edge]), natural_dims(output.shape));
      if (names.contains(name) || !is_made_after(0, name))
        name = out().op("Identity", {name});
      names[name] = graph().outputs[index++].name;
      results.erase(output.name);
    }
    for (const auto &[section, name] : results)
      if (!names.contains(name))
        names[name] = out().reserve(section);
    out().rename(names);
  }

  /// An input that is only ever cast to int64 has that type from the start.
  void take_indices_as_integers() {
    std::map<Name, Name> casts;
    for (Port &input : graph().inputs) {
      Names integers;
      bool needs_floats = false;
      for (const Node &node : graph().nodes) {
        if (std::ranges::count(node.inputs, input.name) == 0)
          continue;
        if (casts_to_integers(node))
          integers.push_back(node.outputs[0]);
        else
          needs_floats |= node.op != "Shape";
      }
      if (needs_floats || integers.empty())
        continue;
      input.type = ElementType::Int64;
      for (const Name &name : integers)
        casts[name] = input.name;
    }
    std::erase_if(graph().nodes, [&](const Node &node) { return casts.contains(node.outputs[0]); });
    out().rename(casts);
  }

  GraphWriter &out() { return model.writer; }
  Graph &graph() { return model.writer.graph; }

  ModelExport model;
  std::map<std::string, Section> sections;
  std::vector<Flow> flows;
  /// By section, the last tensor that its layers made.
  std::map<std::string, Name> results;
};

} // namespace

File export_model(const Description &description, const GraphOptions &options,
                  const TensorStore &weights, Cpu &cpu) {
  GraphOptions plain = options;
  plain.batch_size = 2; // tells the tensors that have a batch axis from those that do not
  plain.absorb = false;
  const nntrainer::Graph graph{description, plain, cpu};
  return {opset, Export{description, graph, weights, cpu}.run()};
}

} // namespace nntrainer::onnx
