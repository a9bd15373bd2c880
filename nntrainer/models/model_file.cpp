#include "nntrainer/models/model_file.h"

#include "nntrainer/formats/ini.h"
#include "nntrainer/models/checksum.h"
#include "nntrainer/models/streaming.h"

#include <algorithm>

namespace nntrainer {
namespace {

constexpr std::string_view architecture = "nntrainer";
const std::string architecture_key = "general.architecture";
const std::string version_key = "nntrainer.format_version";
const std::string description_key = "nntrainer.description";
const std::string classes_key = "nntrainer.class_names";
const std::string columns_prefix = "nntrainer.column_names.";
const std::string checksums_key = "nntrainer.tensor_checksums";
const std::string metadata_checksum_key = "nntrainer.metadata_checksum";
const std::string training_prefix = "nntrainer.training.";
/// Between a weight's name and that of its optimizer state. No layer's name can hold it.
constexpr char state_separator = ':';
/// Each takes a place for every weight.
constexpr size_t most_state_kinds = 64;

/// Calls `visit(key, field)` for all that is stored of a run.
template <class P, class Visit> void for_each_field(P &progress, Visit visit) {
  visit("seed", progress.seed);
  visit("epochs", progress.epochs);
  visit("steps", progress.steps);
  visit("samples", progress.score.samples);
  visit("loss_terms", progress.score.terms);
  visit("loss_sum", progress.score.loss_sum);
  visit("answers", progress.score.answers);
  visit("right_answers", progress.score.right);
  visit("data_size", progress.data_size);
  visit("base_checksum", progress.base_checksum);
  visit("best_accuracy", progress.best_accuracy);
  visit("best_loss", progress.best_loss);
  visit("lowest_loss", progress.lowest_loss);
  visit("stale_epochs", progress.stale_epochs);
}

uint64_t checksum_of(const NamedTensor &named, FunctionRef<void(ByteSink)> read) {
  const auto &[name, tensor] = named;
  Checksum checksum;
  checksum.add(fmt::format("{} {} {}", name, traits_of(tensor.type()).name,
                           tensor.shape().padded_to(4).text()));
  checksum.add_parts(read);
  return checksum.value;
}

/// It leaves no page resident, since a run may need only some of the tensors, or one at a time.
uint64_t checksum_of(const NamedTensor &named, const GgufFile &file) {
  return checksum_of(named, [&](ByteSink sink) {
    constexpr size_t part_bytes = size_t{1} << 20;
    for (std::span<const std::byte> rest = named.tensor.bytes(); !rest.empty();) {
      const auto part = rest.first(std::min(part_bytes, rest.size()));
      sink(part);
      release_pages(part, file.bytes());
      rest = rest.subspan(part.size());
    }
  });
}

/// Covers our own keys only, so that other tools may add theirs.
uint64_t checksum_of(const GgufFile::Metadata &metadata) {
  Checksum checksum;
  for (const auto &[key, value] : metadata)
    if (key.starts_with(architecture) && key != metadata_checksum_key) {
      checksum.add(key);
      std::visit([&](const auto &content) { checksum.add(content); }, value);
    }
  return checksum.value;
}

} // namespace

ModelFile::ModelFile(const std::string &path) : file{std::make_shared<GgufFile>(path)} {
  const auto *kind = std::get_if<std::string>(file->find(architecture_key));
  if (!kind || *kind != architecture)
    fail("{}: this GGUF file holds {}, and only models that nntr saved can be opened", path,
         kind ? "a model of the architecture " + *kind : "no model");
  if (const uint32_t found = file->get<uint32_t>(version_key); found != version)
    fail("{}: the file has format version {}, and this program reads version {}", path, found,
         version);
  if (file->get<uint64_t>(metadata_checksum_key) != checksum_of(file->metadata()))
    fail("{}: the file is damaged: the checksum of its description and counters does not match",
         path);

  const auto &checksums = file->get<std::vector<uint64_t>>(checksums_key);
  if (checksums.size() != file->tensors().size())
    fail("{}: the file is damaged: it has {} and {}", path,
         count_of(file->tensors().size(), "tensor"), count_of(checksums.size(), "checksum"));
  for (size_t i = 0; i < checksums.size(); ++i)
    if (checksums[i] != checksum_of(file->tensors()[i], *file))
      fail("{}: the file is damaged: the checksum of {} does not match", path,
           file->tensors()[i].name);
}

Description ModelFile::description(const Warn &warn) const {
  return portable(parse_ini(file->get<std::string>(description_key), file->path(), warn));
}

Snapshot ModelFile::snapshot(const Graph &graph, const LeaveInFile &leave, Frozen frozen) const {
  Snapshot snapshot;
  if (file->find(classes_key))
    snapshot.class_names = file->get<std::vector<std::string>>(classes_key);
  snapshot.column_names.resize(graph.inputs.size() + graph.labels.size());
  for (size_t field = 0; ColumnNames & names : snapshot.column_names)
    if (const std::string key = columns_prefix + std::to_string(field++); file->find(key))
      names = file->get<ColumnNames>(key);
  if (file->find(training_prefix + "steps"))
    for_each_field(
        snapshot.training.emplace(TrainingState{}).progress,
        [&]<class T>(const char *key, T &field) { field = file->get<T>(training_prefix + key); });

  std::map<std::string, size_t, std::less<>> numbers;
  for (const Weight &weight : graph.weights)
    numbers.emplace(weight.name(), numbers.size());

  std::vector<NamedWeight> weights;
  for (const auto &[name, tensor] : file->tensors()) {
    const size_t separator = name.rfind(state_separator);
    if (separator == std::string::npos || numbers.contains(name)) {
      weights.push_back({name, {tensor, file}});
      continue;
    }
    // State that fits no weight is left behind; the weights' own check tells the user why.
    const auto number = numbers.find(name.substr(0, separator));
    if (snapshot.training && number != numbers.end() && tensor.type() == DataType::FP32 &&
        tensor.shape() == graph.weights[number->second].spec.shape)
      snapshot.training->optimizer.try_emplace(name.substr(separator + 1), graph.weights.size())
          .first->second[number->second] = {tensor, file};
    if (snapshot.training && snapshot.training->optimizer.size() > most_state_kinds)
      fail("{}: it has more than {} kinds of optimizer state", file->path(), most_state_kinds);
  }
  snapshot.weights =
      at_place(file->path() + ":", [&] { return weights_by_name(graph, weights, frozen); });
  for (size_t index = 0; leave && index < graph.weights.size(); ++index)
    if (HeldTensor &held = snapshot.weights[index])
      if (HeldTensor left =
              leave(graph.weights[index], {file->offset_of(held.tensor), held.tensor.type()}))
        held = std::move(left);
  return snapshot;
}

void ModelFile::write(Cpu &cpu, const std::string &path, const Description &description,
                      const Graph &graph, const Snapshot &snapshot) {
  // No value is copied: libstdc++ 12 crashes if that fails within a variant.
  GgufFile::Metadata metadata;
  metadata[architecture_key] = std::string{architecture};
  metadata[version_key] = version;
  metadata[description_key] = print_ini(portable(description));
  if (!snapshot.class_names.empty())
    metadata[classes_key] = snapshot.class_names;
  for (size_t field = 0; field < snapshot.column_names.size(); ++field)
    if (!snapshot.column_names[field].empty())
      metadata[columns_prefix + std::to_string(field)] = snapshot.column_names[field];

  std::vector<NamedTensor> tensors = named_tensors(graph, snapshot.weights);
  if (const auto &training = snapshot.training) {
    for_each_field(training->progress,
                   [&](const char *key, auto field) { metadata[training_prefix + key] = field; });
    for (const auto &[kind, store] : training->optimizer)
      std::ranges::move(named_tensors(graph, store, state_separator + kind),
                        std::back_inserter(tensors));
  }

  const auto read = [&](size_t index, ByteSink sink) {
    if (index < snapshot.weights.size() && snapshot.weights[index].is_streamed)
      read_streamed(cpu, snapshot.weights[index], sink);
    else
      sink(tensors[index].tensor.bytes());
  };
  std::vector<uint64_t> checksums;
  checksums.reserve(tensors.size());
  for (size_t index = 0; index < tensors.size(); ++index)
    checksums.push_back(checksum_of(tensors[index], [&](ByteSink sink) { read(index, sink); }));
  metadata[checksums_key] = checksums;
  metadata[metadata_checksum_key] = checksum_of(metadata);

  const std::vector<std::pair<std::string, GgufValue>> entries{std::move_iterator{metadata.begin()},
                                                               std::move_iterator{metadata.end()}};
  write_gguf(path, entries, tensors, [&](size_t index, AtomicFile &out) {
    read(index, [&](std::span<const std::byte> part) { out.write(part); });
  });
}

} // namespace nntrainer
