#include "nntrainer/models/language/weight_loader.h"

#include "nntrainer/models/language/streamed_matrix.h"
#include "nntrainer/models/pretrained/weight_views.h"
#include "nntrainer/tensor/ops/quantize.h"

#include <algorithm>

namespace nntrainer {
namespace {

/// One of the graph's weights, as the files have it.
struct Entry {
  enum class Form {
    Floats, ///< small, or trained
    Rows,   ///< a table that is only looked up in, and so is never loaded
    Packed,
  };

  size_t number;
  const Weight &weight;
  const StoredWeight &stored;
  Form form;
  size_t bytes;

  Shape stored_shape() const { return {stored.row_count, stored.row_length}; }
};

std::vector<Entry> entries_of(const Cpu &cpu, const Graph &graph, const Pretrained &files) {
  const bool training = graph.has_loss();
  std::vector<Entry> entries;
  for (size_t number = 0; number < graph.weights.size(); ++number) {
    const Weight &weight = graph.weights[number];
    const auto found = files.weights.find(weight.name());
    if (found == files.weights.end())
      continue;
    const WeightSpec &spec = weight.spec;
    Entry entry{number, weight, found->second, Entry::Form::Floats,
                bytes_of(DataType::FP32, spec.shape.elements())};
    const bool is_learned = weight.trains && training;
    const Shape shape = entry.stored_shape();
    if (spec.use == WeightUse::Exact ? shape.elements() != spec.shape.elements()
                                     : shape != spec.shape_in(DataType::FP16))
      fail("{}: {} is {} in the file, but its layer needs {}", files.path, weight.name(),
           shape.text(), spec.shape.text());
    if (spec.use == WeightUse::Rows && !is_learned) {
      entry.form = Entry::Form::Rows;
      entry.bytes = 0;
    } else if (spec.is_multiplied() && !is_learned) {
      entry.form = Entry::Form::Packed;
      entry.bytes =
          round_up(ops::PackedMatrix::bytes_for(cpu, entry.stored.type, shape), buffer_alignment);
    }
    entries.push_back(entry);
  }
  return entries;
}

/// Room for a band, and for the last of the huge pages that hold the resident matrices.
constexpr size_t least_cache_bytes = 2 * BandCache::band_bytes;

WeightBytes bytes_of_entries(std::span<const Entry> entries) {
  size_t floats = 0, packed = 0;
  for (const Entry &entry : entries)
    (entry.form == Entry::Form::Packed ? packed : floats) += entry.bytes;
  return {floats + std::min(packed, least_cache_bytes + PageBuffer::huge_page_bytes),
          floats + packed};
}

HeldTensor read_floats(Cpu &cpu, const Entry &entry) {
  HeldTensor floats = HeldTensor::allocate(entry.weight.spec.shape);
  const StoredWeight stored =
      entry.weight.spec.use == WeightUse::Product ? transposed(entry.stored) : entry.stored;
  ops::convert(cpu, stored.all().tensor,
               floats.tensor.reshaped({stored.row_count, stored.row_length}));
  return floats;
}

/// The matrices share one piece of memory, since few of them would fill a huge page alone.
void pack_all(Cpu &cpu, std::span<const Entry *const> entries, size_t bytes, TensorStore &weights) {
  struct Piece {
    const Entry &entry;
    ops::PackedMatrix &matrix;
    size_t first, rows;
  };
  std::vector<Piece> pieces;
  const auto memory = std::make_shared<PageBuffer>(bytes, PageBuffer::Pages::Huge);
  std::byte *place = memory->data();
  for (const Entry *entry : entries) {
    const StoredWeight &stored = entry->stored;
    auto matrix = std::make_shared<ops::PackedMatrix>(stored.type, entry->stored_shape(), place);
    place += entry->bytes;
    for (size_t first = 0, step = rows_per_piece(stored); first < stored.row_count; first += step)
      pieces.push_back({*entry, *matrix, first, std::min(step, stored.row_count - first)});
    weights[entry->number] = {{nullptr, matrix->shape(), stored.type}, memory, matrix};
  }
  cpu.parallel_for(pieces.size(), [&](size_t index) {
    const auto &[entry, matrix, first, rows] = pieces[index];
    pack_piece(cpu, entry.stored, first, rows, matrix, first);
  });
}

} // namespace

std::function<std::optional<DataType>(const std::string &)> stored_types(const Pretrained &files) {
  return [&files](const std::string &name) {
    const auto found = files.weights.find(name);
    return found == files.weights.end() ? std::nullopt : std::optional{found->second.type};
  };
}

void check_context(const Pretrained &files, size_t tokens) {
  if (tokens > files.context)
    fail("{}: a context of {} tokens is more than the model's {}", files.path, tokens,
         files.context);
}

Description in_usual_precision(const Pretrained &files) {
  Description description = files.description;
  const auto is_narrow = [](const auto &named) { return is_quantized(named.second.type); };
  if (!description.model.find("mixed_precision") && std::ranges::any_of(files.weights, is_narrow))
    description.model.set("mixed_precision", "true");
  return description;
}

WeightBytes weight_bytes(const Cpu &cpu, const Graph &graph, const Pretrained &files) {
  return bytes_of_entries(entries_of(cpu, graph, files));
}

TensorStore load_weights(Cpu &cpu, const Graph &graph, const Pretrained &files, size_t budget,
                         const LoadedMatrices &loaded) {
  const std::vector<Entry> entries = entries_of(cpu, graph, files);
  const auto [least, most] = bytes_of_entries(entries);
  const bool streams = budget < most;
  const size_t room = budget - std::min(budget, least);

  // Every step reads the dense matrices in a circle, which would defeat the cache. So as many as
  // fit stay resident, and the experts get what is left.
  TensorStore weights(graph.weights.size());
  std::vector<const Entry *> resident, streamed;
  size_t resident_bytes = 0;
  for (const Entry &entry : entries) {
    const bool fits = !entry.weight.spec.is_seldom_read && resident_bytes + entry.bytes <= room;
    if (entry.form == Entry::Form::Floats) {
      weights[entry.number] = read_floats(cpu, entry);
    } else if (const auto known = loaded.find(entry.weight.name()); known != loaded.end()) {
      weights[entry.number] = known->second;
    } else if (entry.form == Entry::Form::Packed && (fits || !streams)) {
      resident.push_back(&entry);
      resident_bytes += entry.bytes;
    } else {
      streamed.push_back(&entry);
    }
  }
  pack_all(cpu, resident, resident_bytes, weights);

  const auto cache =
      std::make_shared<BandCache>(streams ? least_cache_bytes + room - resident_bytes : 0);
  StreamedMatrix *previous = nullptr;
  for (const Entry *entry : streamed) {
    const auto matrix = std::make_shared<StreamedMatrix>(entry->stored, cache);
    weights[entry->number] = {{nullptr, entry->stored_shape(), entry->stored.type}, {}, matrix};
    if (entry->form == Entry::Form::Rows || entry->weight.spec.is_seldom_read)
      continue;
    if (previous)
      previous->successor = matrix.get();
    previous = matrix.get();
  }
  return weights;
}

} // namespace nntrainer
