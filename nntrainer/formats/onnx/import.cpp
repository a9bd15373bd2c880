#include "nntrainer/formats/onnx/import.h"

#include "nntrainer/base/text.h"
#include "nntrainer/formats/ini.h"
#include "nntrainer/formats/onnx/assembly.h"
#include "nntrainer/formats/onnx/terms/flows.h"
#include "nntrainer/formats/onnx/translation.h"

#include <algorithm>

namespace nntrainer::onnx {
namespace {

/// Where an operator was different before opset 11, it had attributes that are refused.
constexpr int64_t newest_opset = 20;
constexpr size_t most_nodes = 100'000;

void check_limits(const File &file) {
  if (file.opset < 1 || file.opset > newest_opset)
    fail("it has opset {0}, but only those up to {1} are supported; export it with "
         "opset_version={1}",
         file.opset, newest_opset);
  if (file.graph.nodes.size() > most_nodes)
    fail("it has {} nodes, but at most {} are supported", file.graph.nodes.size(), most_nodes);
  if (file.graph.outputs.empty())
    fail("the model has no output");
}

Outlet outlet_of(const Term &output) {
  const Term x = as_flow(output);
  const Integers dims = x.sample_dims();
  return arranged(
      x, natural_sizes(x.batch && dims[x.batch->axis] == 1 ? without(dims, x.batch->axis) : dims));
}

std::vector<Outlet> outlets_of(const Terms &terms) {
  std::vector<Outlet> outlets;
  for (const Term &x : terms)
    if (!x.is_constant())
      outlets.push_back(x.outlet);
  return outlets;
}

/// The model under one reading of its inputs, or what stands in its way.
std::variant<Assembled, Translation::Obstacles> attempt(const File &file, const Reading &reading,
                                                        const std::string &cut, Weights weights) {
  Translation translation{file, reading};
  std::vector<std::string> ends;
  for (const Port &output : file.graph.outputs)
    if (!translation.has(ends.emplace_back(output.name)))
      fail("nothing gives its output \"{}\"", output.name);
  Translation::Obstacles obstacles = translation.obstacles_to(ends);
  Assembly assembly{translation.network, outlets_of(obstacles.reached)};

  if (!cut.empty()) {
    if (const auto layer = translation.has(cut) ? std::nullopt : assembly.find(lower_case(cut)))
      return assembly.model({{cut, *layer}}, weights);
    if (translation.has(cut)) {
      ends = {cut};
      obstacles = translation.obstacles_to(ends);
    } else if (obstacles.report.empty()) {
      fail("it has no tensor or layer \"{}\"{}", cut,
           did_you_mean(lower_case(cut), assembly.layer_names()));
    }
  }
  if (!obstacles.report.empty())
    return obstacles;

  std::vector<Assembly::Output> outputs;
  for (const std::string &name : ends)
    at_place(fmt::format("the output \"{}\":", name), [&] {
      outputs.push_back({name, outlet_of(translation[name])});
    });
  return assembly.model(outputs, weights);
}

/// A model may use the size of its batch as a number, which then shows in its layers or weights.
void check_is_same_for_larger_batch(const File &file, Reading reading, const std::string &cut,
                                    const Assembled &first) {
  ++reading.batch;
  for (Input &input : reading.inputs)
    if (input.batch_axis)
      input.dims[*input.batch_axis] = reading.batch;
  const auto result = attempt(file, reading, cut, Weights::LeftOut);
  const auto *other = std::get_if<Assembled>(&result);
  if (other && (other->digest != first.digest ||
                print_ini(other->model.description) != print_ini(first.model.description)))
    fail("it computes with the size of its batch, but samples must be independent");
}

ImportedModel import_file(const File &file, const ImportOptions &options, const Warn &warn) {
  check_limits(file);
  std::string first_report;
  bool mixes_samples = false;
  for (const Reading &reading : readings_of(file.graph, options)) {
    if (reading.is_blind && mixes_samples)
      continue;
    auto result = attempt(file, reading, options.cut, Weights::Included);
    if (auto *assembled = std::get_if<Assembled>(&result)) {
      if (reading.has_free_batch)
        check_is_same_for_larger_batch(file, reading, options.cut, *assembled);
      std::ranges::for_each(reading.assumptions, warn);
      std::ranges::for_each(assembled->warnings, warn);
      return std::move(assembled->model);
    }
    const auto &obstacles = std::get<Translation::Obstacles>(result);
    mixes_samples |= obstacles.mixes_samples;
    if (!first_report.empty())
      continue;
    first_report = obstacles.report;
    for (const std::string &assumption : reading.assumptions)
      first_report += "\nnote: " + assumption;
  }
  fail("cannot import these nodes:{}", first_report);
}

} // namespace

ImportedModel import_model(const std::string &path, const ImportOptions &options) {
  const File file = read_file(path);
  const Warn warn = [&](const std::string &text) {
    if (options.warn)
      options.warn(path + ": " + text);
  };
  ImportedModel model = at_place(path + ":", [&] { return import_file(file, options, warn); });
  for (Section &layer : model.description.layers)
    layer.file = path;
  return model;
}

} // namespace nntrainer::onnx
