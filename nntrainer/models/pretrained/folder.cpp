#include "nntrainer/base/file.h"
#include "nntrainer/models/pretrained/config_json.h"
#include "nntrainer/models/pretrained/readers.h"

#include <filesystem>

namespace nntrainer {
namespace {

[[noreturn]] void refuse_folder(const std::string &folder) {
  std::error_code ignored;
  for (const auto &entry : std::filesystem::directory_iterator{folder, ignored})
    if (extension_of(entry.path()) == ".gguf")
      fail("{}: this folder has no config.json; to run a GGUF file, name the file itself, such as "
           "{}",
           folder, entry.path().string());
  fail("{}: this folder has no config.json, so it is not a Hugging Face model", folder);
}

std::string read_chat_template(const std::string &folder) {
  if (const auto path = find_file(folder, "chat_template.jinja"))
    return read_text(*path);
  for (std::string_view name : {"tokenizer_config.json", "chat_template.json"}) {
    const JsonObject file = JsonObject::read_if_present(path_in(folder, name));
    if (file.is_text("chat_template"))
      return file.get<std::string>("chat_template");
    if (const auto templates = file.find<std::vector<JsonObject>>("chat_template"))
      for (const JsonObject &each : *templates)
        if (each.find<std::string>("name") == "default")
          return each.get<std::string>("template");
  }
  return "";
}

void read_generation(Pretrained &model, const JsonObject &config) {
  const JsonObject file =
      JsonObject::read_if_present(path_in(model.path, "generation_config.json"));
  GenerationDefaults &defaults = model.generation;
  defaults.do_sample = file.find<bool>("do_sample");
  defaults.temperature = file.find<float>("temperature");
  defaults.top_p = file.find<float>("top_p");
  defaults.min_p = file.find<float>("min_p");
  defaults.repetition_penalty = file.find<float>("repetition_penalty");
  // Some files write "no limit" as -1.
  defaults.top_k = file.find<float>("top_k") == -1.f ? 0 : file.find<size_t>("top_k");

  std::vector<size_t> ends;
  for (const JsonObject &each :
       {file, config, config.find<JsonObject>("text_config").value_or(JsonObject{})})
    if (const auto ids = each.find<std::vector<size_t>>("eos_token_id"))
      ends.insert(ends.end(), ids->begin(), ids->end());
  if (model.tokenizer && model.tokenizer->eos())
    ends.push_back(*model.tokenizer->eos());
  set_end_tokens(model, ends);
}

/// CausalLM names its tokenizer by a path on the machine that the folder was made on, so one in the
/// folder comes first.
std::string tokenizer_path(const std::string &folder, const JsonObject &nntr_config) {
  if (const auto own = find_file(folder, "tokenizer.json"))
    return *own;
  if (const auto given = nntr_config.find<std::string>("tokenizer_file"))
    return find_file(folder, std::filesystem::path{*given}.filename().string()).value_or(*given);
  fail("{}: this folder has no tokenizer.json", folder);
}

} // namespace

Pretrained read_folder(const std::string &path, const Warn &warn) {
  const auto config_path = find_file(path, "config.json");
  if (!config_path)
    refuse_folder(path);
  const JsonObject config = JsonObject::read(*config_path);
  const Hyperparameters sizes = hyperparameters_of(config, *config_path, warn);

  Pretrained model{.path = path};
  JsonObject nntr_config;
  if (const auto nntr_path = find_file(path, "nntr_config.json")) {
    nntr_config = JsonObject::read(*nntr_path);
    read_causal_lm_weights(model, sizes, config, nntr_config);
    if (nntr_config.find<bool>("fsu") == true)
      model.stream_lookahead = nntr_config.find<size_t>("fsu_lookahead").value_or(1);
  } else {
    read_safetensors_weights(model, sizes, warn);
  }
  try_tokenizer(model, [&] { return Tokenizer::from_json(tokenizer_path(path, nntr_config)); });
  model.chat_template = read_chat_template(path);
  read_generation(model, config);
  return model;
}

} // namespace nntrainer
