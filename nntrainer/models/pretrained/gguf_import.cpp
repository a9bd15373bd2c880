#include "nntrainer/models/pretrained/gguf_hyperparameters.h"
#include "nntrainer/models/pretrained/readers.h"
#include "nntrainer/models/pretrained/weight_views.h"

#include <algorithm>

namespace nntrainer {
namespace {

/// Nothing if the key is absent or out of range.
template <class T> std::optional<T> number_in(const GgufFile &file, std::string_view key) {
  const std::vector<double> values = numbers_in(file, key);
  if (values.empty() || !(values.front() >= 0 && values.front() <= Value<size_t>::largest))
    return {};
  return static_cast<T>(values.front());
}

/// The paths of all parts of a split file, whichever one `given` is.
std::vector<std::string> part_paths(const GgufFile &given) {
  const size_t count = number_in<size_t>(given, "split.count").value_or(1);
  const std::string &path = given.path();
  if (count <= 1)
    return {path};
  const auto ending = [&](size_t index) {
    return fmt::format("-{:05}-of-{:05}.gguf", index + 1, count);
  };
  const std::string own = ending(number_in<size_t>(given, "split.no").value_or(0));
  if (!path.ends_with(own))
    fail("{}: this is one of {} parts, so its name must end in {} for the others to be found", path,
         count, own);
  std::vector<std::string> paths;
  for (size_t index = 0; index < count; ++index) {
    paths.push_back(path.substr(0, path.size() - own.size()) + ending(index));
    if (!find_file("", paths.back()))
      fail("{}: the part {} is missing; the download may be unfinished", path, paths.back());
  }
  return paths;
}

/// Most files have a key for only one of their end tokens, so llama.cpp also goes by spelling.
void add_end_tokens_by_spelling(std::vector<size_t> &ends, const Tokenizer &tokenizer) {
  const auto add = [&](std::string_view spelling) {
    if (const auto id = tokenizer.find(spelling); id && tokenizer.is_special(*id))
      ends.push_back(*id);
  };
  for (std::string_view spelling :
       {"<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<end_of_turn>", "<|return|>", "<|call|>",
        "<|endoftext|>", "<|end_of_text|>", "</s>", "<eos>", "<EOT>", "<｜end▁of▁sentence｜>"})
    add(spelling);
  // In gpt-oss it ends a message, of which an answer has several.
  if (!tokenizer.find("<|return|>"))
    add("<|end|>");
}

void read_generation(Pretrained &model, const GgufFile &file) {
  GenerationDefaults &defaults = model.generation;
  defaults.temperature = number_in<float>(file, "general.sampling.temp");
  defaults.do_sample = defaults.temperature > 0;
  defaults.top_k = number_in<size_t>(file, "general.sampling.top_k");
  defaults.top_p = number_in<float>(file, "general.sampling.top_p");
  defaults.min_p = number_in<float>(file, "general.sampling.min_p");
  defaults.repetition_penalty = number_in<float>(file, "general.sampling.penalty_repeat");

  std::vector<size_t> ends;
  for (std::string_view key : {"eos_token_ids", "eos_token_id", "eot_token_id", "eom_token_id"})
    for (double id : numbers_in(file, fmt::format("tokenizer.ggml.{}", key)))
      if (id >= 0 && id <= Value<size_t>::largest)
        ends.push_back(static_cast<size_t>(id));
  if (model.tokenizer && !file.find("tokenizer.ggml.eos_token_ids"))
    add_end_tokens_by_spelling(ends, *model.tokenizer);
  set_end_tokens(model, ends);
}

} // namespace

Pretrained read_gguf_model(const std::string &path, const Warn &warn) {
  GgufFile file{path};
  if (const auto *kind = std::get_if<std::string>(file.find("general.type"));
      kind && *kind == "adapter")
    fail("{}: this is an adapter, not a model", path);
  const std::vector<std::string> parts = part_paths(file);
  if (parts.front() != path)
    file = GgufFile{parts.front()};
  FileTensors tensors{path};
  tensors.add(file);
  for (const std::string &part : std::span{parts}.subspan(1))
    tensors.add(GgufFile{part});

  Pretrained model{.path = path, .metadata_path = file.path()};
  const Hyperparameters sizes = hyperparameters_of(file, tensors, warn);
  const auto take = [&](const WeightSite &site) {
    return tensors.take(site.gguf_name(), site.shape(), std::max<size_t>(site.inputs, 1));
  };
  assemble(model, sizes, [&](const WeightSite &site, size_t expert) {
    if (const auto fused = place_in_qkv(sizes, site);
        fused && tensors.has(fused->first.gguf_name()))
      return row_range(take(fused->first), fused->second, site.outputs);
    return row_range(take(site), expert * site.outputs, site.outputs);
  });
  tensors.check_all_used();

  try_tokenizer(model, [&] {
    if (!file.find("tokenizer.ggml.tokens"))
      fail("{}: this file has no tokenizer", path);
    return Tokenizer::from_gguf(file);
  });
  if (file.find("tokenizer.chat_template"))
    model.chat_template = file.get<std::string>("tokenizer.chat_template");
  read_generation(model, file);
  return model;
}

} // namespace nntrainer
