#include "nntrainer/models/pretrained/gguf_hyperparameters.h"
#include "nntrainer/models/pretrained/readers.h"
#include "nntrainer/models/pretrained/weight_views.h"
#include "nntrainer/text/tokenizer_gguf.h"

#include <algorithm>
#include <cmath>

namespace nntrainer {
namespace {

using enum Architecture;

/// One of the model's weights as it goes into the file.
struct Piece {
  std::string name;
  StoredWeight weight;
  /// The same before it was quantised.
  std::optional<StoredWeight> original;
  size_t bytes_before;
};

/// A tensor of the file: a weight, or those of all experts.
struct FileTensor {
  WeightSite site;
  std::vector<Piece> pieces;

  DataType type() const { return pieces.front().weight.type; }
};

/// From our form of a weight to llama.cpp's, with a vector as a column.
StoredWeight arranged(const Hyperparameters &model, const WeightSite &site, StoredWeight weight) {
  if (site.is_vector())
    weight = flipped_vector(std::move(weight));
  // GGUF has no key for the scale, but the norm of the queries can carry it.
  if (model.attention_scale && site.stem == "attn_q_norm")
    return rescaled(std::move(weight), *model.attention_scale / implied_attention_scale(model), 0);
  return in_rope_order(model, site, std::move(weight), model.rope_is_interleaved, true);
}

std::vector<FileTensor> plan_tensors(const Pretrained &model) {
  Hyperparameters sizes = *model.hyperparameters;
  // llama.cpp's gpt-oss needs an output matrix of its own.
  sizes.is_tied = sizes.is_tied && !sizes.is(GptOss);
  std::vector<FileTensor> tensors;
  for (const WeightSite &site : make_blueprint(sizes).sites) {
    tensors.push_back({site});
    for (size_t expert = 0; expert < site.copies(); ++expert) {
      const std::string name = site.name_of(expert);
      const StoredWeight &weight =
          model.weights.at(model.weights.contains(name) ? name : "token_embd.Embedding");
      Piece piece{name,
                  arranged(sizes, site, weight),
                  {},
                  (weight.original ? *weight.original : weight).bytes()};
      if (weight.original)
        piece.original = arranged(sizes, site, *weight.original);
      tensors.back().pieces.push_back(std::move(piece));
    }
  }
  for (FileTensor &tensor : tensors) {
    const auto differs = [&](const Piece &piece) { return piece.weight.type != tensor.type(); };
    if (tensor.site.stays_exact() || std::ranges::any_of(tensor.pieces, differs))
      for (Piece &piece : tensor.pieces)
        piece.weight = converted(std::move(piece.weight), DataType::FP32, piece.name);
  }
  return tensors;
}

/// llama.cpp's number for a file whose matrices are mostly of one type.
uint32_t file_type_of(std::span<const FileTensor> tensors) {
  using enum DataType;
  static const std::map<DataType, uint32_t> numbers{
      {FP32, 0}, {FP16, 1},  {Q4_0, 2},  {Q4_1, 3},  {Q8_0, 7},  {Q5_0, 8},
      {Q5_1, 9}, {Q4_K, 14}, {Q5_K, 16}, {Q6_K, 18}, {BF16, 32}, {MXFP4, 38}};
  std::map<DataType, size_t> elements;
  for (const FileTensor &tensor : tensors)
    if (tensor.site.block)
      elements[tensor.type()] += tensor.site.shape().elements();
  return numbers.at(
      std::ranges::max_element(elements, {}, [](const auto &each) { return each.second; })->first);
}

void add_tokenizer(GgufEntries &entries, const Pretrained &model, const Warn &warn) {
  if (model.tokenizer) {
    std::ranges::move(gguf_metadata(*model.tokenizer, model.vocabulary),
                      std::back_inserter(entries));
  } else {
    warn(fmt::format("the file will have no tokenizer: {}", model.why_no_tokenizer));
    entries.emplace_back("tokenizer.ggml.model", std::string{"none"});
  }
  if (!model.chat_template.empty())
    entries.emplace_back("tokenizer.chat_template", model.chat_template);

  // llama.cpp has a key for each of three end tokens; the list is for us.
  std::vector<TokenId> ends = model.generation.end_tokens;
  if (!ends.empty())
    entries.emplace_back("tokenizer.ggml.eos_token_ids", ends);
  for (std::string_view kind : {"eos", "eot", "eom"}) {
    const std::string key = fmt::format("tokenizer.ggml.{}_token_id", kind);
    const auto given = std::ranges::find(entries, key, &GgufEntries::value_type::first);
    if (given == entries.end() && !ends.empty()) {
      entries.emplace_back(key, static_cast<uint32_t>(ends.front()));
      ends.erase(ends.begin());
    } else if (given != entries.end()) {
      std::erase(ends, static_cast<TokenId>(std::get<uint32_t>(given->second)));
    }
  }
}

void add_sampling(GgufEntries &entries, const GenerationDefaults &defaults) {
  const auto add = [&](std::string_view key, std::optional<float> value) {
    if (value)
      entries.emplace_back(fmt::format("general.sampling.{}", key), *value);
  };
  if (defaults.do_sample || defaults.temperature)
    add("temp", defaults.do_sample == true ? defaults.temperature.value_or(1) : 0);
  add("top_p", defaults.top_p);
  add("min_p", defaults.min_p);
  add("penalty_repeat", defaults.repetition_penalty);
  if (defaults.top_k)
    entries.emplace_back("general.sampling.top_k", static_cast<int32_t>(*defaults.top_k));
}

GgufEntries make_metadata(const Pretrained &model, uint32_t file_type, const Warn &warn) {
  GgufEntries entries;
  if (model.metadata_path.empty()) {
    at_place(model.path + ":", [&] {
      entries = gguf_entries(*model.hyperparameters, warn);
      add_tokenizer(entries, model, warn);
    });
    add_sampling(entries, model.generation);
  } else {
    const GgufFile source{model.metadata_path};
    for (const auto &[key, value] : source.metadata())
      if (!key.starts_with("split.") && key != "general.file_type" &&
          key != "general.quantization_version")
        entries.emplace_back(key, value);
  }
  entries.emplace_back("general.file_type", file_type);
  entries.emplace_back("general.quantization_version", uint32_t{2});
  return entries;
}

/// Some rows, with their sum of squares and that of their error.
struct Band {
  HeldTensor rows;
  double error = 0, norm = 0;
};

Band read_band(const Piece &piece, size_t first, size_t count) {
  Band band{piece.weight.rows(first, count)};
  if (!piece.original)
    return band;
  const HeldTensor before = as_floats(piece.original->rows(first, count)),
                   after = as_floats(band.rows);
  for (size_t i = 0, size = before.tensor.elements(); i < size; ++i) {
    const double value = before.tensor.data()[i], difference = after.tensor.data()[i] - value;
    band.error += difference * difference;
    band.norm += value * value;
  }
  return band;
}

WrittenWeight write_piece(Cpu &cpu, const Piece &piece, AtomicFile &file) {
  constexpr size_t band_elements = size_t{1} << 18;
  const StoredWeight &weight = piece.weight;
  const size_t height = divide_up(band_elements, weight.row_length),
               batch = 4 * cpu.threads() * height;
  double error = 0, norm = 0;
  for (size_t start = 0; start < weight.row_count; start += batch) {
    const size_t rows = std::min(batch, weight.row_count - start);
    std::vector<Band> bands(divide_up(rows, height));
    cpu.parallel_ranges(rows, height, [&](size_t begin, size_t end) {
      bands[begin / height] = read_band(piece, start + begin, end - begin);
    });
    for (const Band &band : bands) {
      file.write(band.rows.tensor.bytes());
      error += band.error;
      norm += band.norm;
    }
  }
  return {piece.name,
          weight.type,
          piece.bytes_before,
          weight.bytes(),
          error == 0 ? 0 : std::sqrt(error / norm),
          std::sqrt(error)};
}

} // namespace

std::vector<WrittenWeight> write_pretrained(Cpu &cpu, const Pretrained &model,
                                            const std::string &path, const Warn &warn) {
  const std::vector<FileTensor> tensors = plan_tensors(model);
  std::vector<NamedTensor> outlines;
  outlines.reserve(tensors.size() + 1);
  for (const FileTensor &tensor : tensors)
    outlines.push_back({tensor.site.gguf_name(), {nullptr, tensor.site.shape(), tensor.type()}});
  std::vector<float> divisors = rope_divisors(*model.hyperparameters);
  if (!divisors.empty())
    outlines.push_back({std::string{rope_divisors_name}, {divisors.data(), {divisors.size()}}});

  std::vector<WrittenWeight> written;
  write_gguf(path, make_metadata(model, file_type_of(tensors), warn), outlines,
             [&](size_t index, AtomicFile &file) {
               if (index == tensors.size())
                 return file.write(outlines.back().tensor.bytes());
               for (const Piece &piece : tensors[index].pieces)
                 written.push_back(write_piece(cpu, piece, file));
             });
  return written;
}

} // namespace nntrainer
