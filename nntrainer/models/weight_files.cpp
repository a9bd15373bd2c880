#include "nntrainer/models/weight_files.h"

#include "nntrainer/base/file.h"
#include "nntrainer/base/machine_memory.h"
#include "nntrainer/formats/bin_tensor.h"
#include "nntrainer/formats/nntrainer_bin.h"
#include "nntrainer/formats/safetensors.h"
#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/models/model_file.h"
#include "nntrainer/models/named_weights.h"
#include "nntrainer/models/transfer/onnx_files.h"

namespace nntrainer {
namespace {

size_t weight_bytes(const Graph &graph) {
  size_t bytes = 0;
  for (const Weight &weight : graph.weights)
    bytes += resting_bytes(weight);
  return bytes;
}

/// Headers and the like come on top.
size_t least_checkpoint_bytes(const Model &model, FileFormat format) {
  const auto &optimization = model.settings.optimization;
  const bool keeps_state =
      optimization &&
      (format == FileFormat::Gguf || (format == FileFormat::Bin && optimization->type == "adam"));
  size_t bytes = weight_bytes(model.graph);
  for (const Weight &weight : model.graph.weights)
    if (keeps_state && weight.trains)
      bytes += optimization->optimizer->state_names().size() * working_bytes(weight, true);
  return bytes;
}

void check_machine_reads(const std::string &path, size_t bytes) {
  check_machine_holds(bytes, path + ": reading it",
                      "a .gguf file can be streamed under a memory limit");
}

Snapshot read_bin_snapshot(Model &model, const std::string &path) {
  if (!model.may_stream())
    check_machine_reads(path, weight_bytes(model.graph));
  BinContent content =
      read_bin(model.cpu, path, model.graph, model.settings.bin_layout, model.streaming_from(path));
  Snapshot snapshot{std::move(content.weights)};
  if (const auto &stored = content.training) {
    TrainingState &training = snapshot.training.emplace(TrainingState{
        {.seed = model.environment.seed, .epochs = stored->epoch, .steps = stored->step}});
    if (!stored->moments.empty())
      training.optimizer = {{"m", stored->moments[0]}, {"v", stored->moments[1]}};
  }
  return snapshot;
}

void write_bin_snapshot(Model &model, const Snapshot &snapshot, const std::string &path) {
  BinContent content{snapshot.weights};
  const auto &optimization = model.settings.optimization;
  if (const auto &training = snapshot.training; training && optimization) {
    BinTraining &stored = content.training.emplace(
        BinTraining{.has_adam_tag = optimization->type == "adam",
                    .epoch = static_cast<uint32_t>(training->progress.epochs),
                    .step = static_cast<uint32_t>(training->progress.steps)});
    const auto &state = training->optimizer;
    if (stored.has_adam_tag && state.contains("m") && state.contains("v"))
      stored.moments = {state.at("m"), state.at("v")};
  }
  write_bin(model.cpu, path, model.graph, content);
}

void leave_floats(const Graph &graph, const std::string &path, const LeaveInFile &leave,
                  TensorStore &weights) {
  std::map<std::string, WeightPlace> places;
  for (const SafetensorsEntry &entry : list_safetensors(path))
    if (entry.type == DataType::FP32)
      places[entry.name] = {entry.begin, entry.type};
  for (size_t index = 0; index < weights.size(); ++index)
    if (const auto place = places.find(graph.weights[index].name()); place != places.end())
      if (HeldTensor left = leave(graph.weights[index], place->second))
        weights[index] = std::move(left);
}

Snapshot read_safetensors_snapshot(Model &model, const std::string &path) {
  const auto file = std::make_shared<SafetensorsFile>(path);
  const auto is_half = [](const Tensor &tensor) {
    return tensor.type() == DataType::FP16 || tensor.type() == DataType::BF16;
  };
  size_t widened_bytes = 0;
  for (const auto &[name, tensor] : file->tensors())
    widened_bytes += is_half(tensor) ? bytes_of(DataType::FP32, tensor.elements()) : 0;
  check_machine_reads(path, widened_bytes);

  std::vector<NamedWeight> weights;
  for (const auto &[name, tensor] : file->tensors())
    weights.push_back({name, recast(model.cpu, {tensor, file},
                                    is_half(tensor) ? DataType::FP32 : tensor.type())});
  Snapshot snapshot{at_place(path + ":", [&] { return weights_by_name(model.graph, weights); })};
  if (const LeaveInFile leave = model.streaming_from(path))
    leave_floats(model.graph, path, leave, snapshot.weights);
  return snapshot;
}

void write_safetensors_snapshot(Model &model, TensorStore weights, const std::string &path) {
  bool expanded = false;
  for (size_t index = 0; const Weight &weight : model.graph.weights) {
    HeldTensor &held = weights[index++];
    held = in_type(model.cpu, weight, held, DataType::FP32);
    expanded |= is_quantized(weight.type);
    if (!is_quantized(weight.type))
      held = at_place(weight.name() + ":", [&] { return recast(model.cpu, held, weight.type); });
  }
  if (expanded)
    model.environment.warn(path + ": safetensors has no quantised types, so it holds them as fp32");
  write_safetensors(path, named_tensors(model.graph, weights));
}

void write_gguf_snapshot(Model &model, Snapshot snapshot, const std::string &path) {
  for (size_t index = 0; const Weight &weight : model.graph.weights) {
    HeldTensor &held = snapshot.weights[index++];
    // An exact resume needs the masters.
    if (!held.is_streamed)
      held = in_type(model.cpu, weight, held, snapshot.training ? held.tensor.type() : weight.type);
  }
  ModelFile::write(model.cpu, path, model.description, model.graph, snapshot);
}

} // namespace

Snapshot read_snapshot(Model &model, const std::string &path, FileFormat format) {
  if (format == FileFormat::Gguf)
    return ModelFile{path}.snapshot(model.graph, model.streaming_from(path));
  if (format == FileFormat::Onnx)
    return {read_onnx_weights(model, path)};
  return format == FileFormat::Bin ? read_bin_snapshot(model, path)
                                   : read_safetensors_snapshot(model, path);
}

void write_snapshot(Model &model, Snapshot snapshot, const std::string &path, FileFormat format) {
  if (format == FileFormat::Gguf)
    write_gguf_snapshot(model, std::move(snapshot), path);
  else if (format == FileFormat::Bin)
    write_bin_snapshot(model, snapshot, path);
  else if (format == FileFormat::Onnx)
    write_onnx(model, path);
  else
    write_safetensors_snapshot(model, snapshot.weights, path);
}

void check_writable(Model &model, const std::string &path, FileFormat format) {
  if (format == FileFormat::Bin)
    check_bin_can_hold(path, model.graph);
  if (format == FileFormat::Onnx)
    check_exportable(model, path);
  if (format == FileFormat::Safetensors)
    expect_safetensors(path);
  check_room_for(path, least_checkpoint_bytes(model, format));
}

} // namespace nntrainer
