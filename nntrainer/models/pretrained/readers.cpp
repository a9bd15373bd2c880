#include "nntrainer/models/pretrained/readers.h"

#include "nntrainer/models/pretrained/weight_views.h"

#include <filesystem>

namespace nntrainer {

StoredWeight in_rope_order(const Hyperparameters &model, const WeightSite &site,
                           StoredWeight weight, bool from_gguf, bool to_gguf) {
  if (!model.is(Architecture::Llama) || from_gguf == to_gguf ||
      (site.stem != "attn_q" && site.stem != "attn_k"))
    return weight;
  return picked_rows(
      std::move(weight), site.outputs, [to_gguf, half = model.head_dim / 2](size_t row) {
        const size_t within = row % (2 * half);
        return row - within +
               (to_gguf ? within % 2 * half + within / 2 : within % half * 2 + within / half);
      });
}

void assemble(Pretrained &model, const Hyperparameters &sizes, SiteReader read) {
  Blueprint blueprint = make_blueprint(sizes);
  for (const WeightSite &site : blueprint.sites)
    for (size_t expert = 0; expert < site.copies(); ++expert) {
      const std::string name = site.name_of(expert);
      StoredWeight weight = read(site, expert);
      model.weights[name] = site.is_vector()
                                ? converted(flipped_vector(std::move(weight)), DataType::FP32, name)
                                : std::move(weight);
    }
  model.description = std::move(blueprint.description);
  model.description.model.file = model.path;
  for (Section &layer : model.description.layers)
    layer.file = model.path;
  model.architecture = Value<Architecture>::print(sizes.architecture);
  model.context = sizes.context;
  model.vocabulary = sizes.vocabulary;
  model.hyperparameters = std::make_shared<Hyperparameters>(sizes);
}

void try_tokenizer(Pretrained &model, FunctionRef<Tokenizer()> load) {
  try {
    model.tokenizer = load();
  } catch (const Error &error) {
    model.why_no_tokenizer = error.what();
  }
}

void set_end_tokens(Pretrained &model, std::span<const size_t> ids) {
  std::vector<bool> is_listed(model.vocabulary);
  for (const size_t id : ids)
    if (id < model.vocabulary && !is_listed[id]) {
      is_listed[id] = true;
      model.generation.end_tokens.push_back(static_cast<TokenId>(id));
    }
}

std::string path_in(const std::string &folder, std::string_view name) {
  return std::filesystem::path{folder} / name;
}

std::optional<std::string> find_file(const std::string &folder, std::string_view name) {
  std::error_code ignored;
  const std::string path = path_in(folder, name);
  return std::filesystem::exists(path, ignored) ? std::optional{path} : std::nullopt;
}

} // namespace nntrainer
