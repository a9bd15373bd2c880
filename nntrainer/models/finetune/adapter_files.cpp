#include "nntrainer/models/finetune/adapter_files.h"

#include "nntrainer/base/output_claim.h"
#include "nntrainer/formats/gguf.h"
#include "nntrainer/formats/safetensors.h"
#include "nntrainer/models/pretrained/file_tensors.h"
#include "nntrainer/models/pretrained/json_object.h"
#include "nntrainer/models/pretrained/readers.h"
#include "nntrainer/models/pretrained/weight_views.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <filesystem>

namespace nntrainer {
namespace {

constexpr std::string_view peft_config = "adapter_config.json",
                           peft_weights = "adapter_model.safetensors";

// A folder's two files must change together. A save writes both under their next names, the
// configuration last, and then renames them. Once that configuration is there, the new pair counts.
std::string next_path(const std::string &folder, std::string_view name) {
  return path_in(folder, name) + ".next";
}

std::string current_path(const std::string &folder, std::string_view name) {
  std::error_code ignored;
  const bool is_pending = std::filesystem::exists(next_path(folder, peft_config), ignored) &&
                          std::filesystem::exists(next_path(folder, name), ignored);
  return is_pending ? next_path(folder, name) : path_in(folder, name);
}

void finish_saving(const std::string &folder) {
  namespace fs = std::filesystem;
  for (const std::string_view name : {peft_weights, peft_config}) {
    const std::string from = current_path(folder, name), to = path_in(folder, name);
    if (from == to)
      continue;
    std::error_code error;
    if (const fs::file_status old = fs::status(to, error); fs::exists(old))
      fs::permissions(from, old.permissions(), error);
    if (fs::rename(from, to, error); error)
      fail("{}: cannot write: {}", to, error.message());
  }
}

/// How a format names and orders what an adapter has for one matrix.
struct Format {
  static Format gguf() { return {true, ""}; }
  static Format peft(std::string_view model_prefix) {
    return {false, fmt::format("base_model.model.{}", model_prefix)};
  }

  std::string name(const Hyperparameters &model, const WeightSite &site, bool of_b) const {
    if (is_gguf)
      return site.gguf_name() + (of_b ? ".lora_b" : ".lora_a");
    return prefix + hugging_face_module(model, site) + (of_b ? ".lora_B.weight" : ".lora_A.weight");
  }

  bool is_gguf;
  std::string prefix;
};

Adapter take_adapter(const std::string &path, FileTensors &tensors, const Format &format,
                     const Pretrained &base, FunctionRef<float(float rank)> alpha_for) {
  const Hyperparameters &model = *base.hyperparameters;
  Adapter adapter;
  for (const WeightSite &site : adaptable_sites(base)) {
    const std::string a = format.name(model, site, false), b = format.name(model, site, true);
    if (!tensors.has(a))
      continue;
    const size_t rank = tensors.shape_of(a).rank() == 2 ? tensors.shape_of(a)[0] : 1;
    const auto take = [&](const std::string &name, const Shape &shape) {
      if (rank == 0 || tensors.shape_of(name) != shape)
        fail("{}: the adapter is for another model: {} is {}, but {} needs {}", path, name,
             tensors.shape_of(name).text(), base.path, shape.text());
      return converted(tensors.take(name, shape, shape[1]), DataType::FP32, name);
    };
    LowRankUpdate update{take(a, {rank, site.inputs}),
                         in_rope_order(model, site, take(b, {site.outputs, rank}), format.is_gguf,
                                       model.rope_is_interleaved),
                         alpha_for(static_cast<float>(rank))};
    if (!(update.alpha > 0) || std::isinf(update.alpha))
      fail("{}: the adapter's alpha is {}, but must be a finite number above 0", path,
           update.alpha);
    adapter[layer_of(site)] = std::move(update);
  }
  tensors.check_all_used();
  if (adapter.empty())
    fail("{}: the adapter has no tensors", path);
  return adapter;
}

Adapter read_gguf_adapter(const std::string &path, const Pretrained &base) {
  const GgufFile file{path};
  if (const auto *kind = std::get_if<std::string>(file.find("adapter.type"));
      !kind || *kind != "lora")
    fail("{}: this is no LoRA adapter", path);
  if (file.find("adapter.alora.invocation_tokens"))
    fail("{}: activated LoRA is not supported", path);
  FileTensors tensors{path};
  tensors.add(file);
  const float alpha = file.find("adapter.lora.alpha") ? file.get<float>("adapter.lora.alpha") : 0;
  Adapter adapter = take_adapter(path, tensors, Format::gguf(), base,
                                 [=](float rank) { return alpha == 0 ? rank : alpha; });
  if (const auto &kind = file.get<std::string>("general.architecture"); kind != base.architecture)
    fail("{}: the adapter is for another model: its architecture is {}, and that of {} is {}", path,
         kind, base.path, base.architecture);
  return adapter;
}

Adapter read_peft_adapter(const std::string &folder, const Pretrained &base) {
  for (const std::string_view name : {peft_config, peft_weights})
    if (std::error_code ignored; !std::filesystem::exists(current_path(folder, name), ignored))
      fail("{}: an adapter's folder needs {}", folder, name);
  const JsonObject config = JsonObject::read(current_path(folder, peft_config));
  if (config.get<std::string>("peft_type") != "LORA")
    config.refuse("peft_type", "only LORA is supported");
  if (config.find<bool>("use_dora").value_or(false))
    config.refuse("use_dora", "only plain LoRA is supported");
  for (const std::string_view key : {"layer_replication", "alora_invocation_tokens"})
    if (config.has(key))
      config.refuse(key, "only plain LoRA is supported");
  if (!config.find<JsonObject>("alpha_pattern").value_or(JsonObject{}).keys().empty())
    config.refuse("alpha_pattern", "all layers must have one alpha");
  const float alpha = config.get<float>("lora_alpha");
  const bool is_stabilized = config.find<bool>("use_rslora").value_or(false);

  FileTensors tensors{folder};
  tensors.add_safetensors(current_path(folder, peft_weights));
  // It depends on the class that PEFT wrapped.
  Format format = Format::peft(usual_module_prefix(*base.hyperparameters));
  for (const WeightSite &site : adaptable_sites(base))
    for (const std::string_view prefix : {"", "language_model.model.", "model.language_model."})
      if (tensors.has(Format::peft(prefix).name(*base.hyperparameters, site, false)))
        format = Format::peft(prefix);
  return take_adapter(folder, tensors, format, base,
                      [=](float rank) { return is_stabilized ? alpha * std::sqrt(rank) : alpha; });
}

/// Files have one alpha, so `b` makes up for any other.
struct AdapterTensors {
  AdapterTensors(const Adapter &adapter, const Pretrained &base, const Format &format)
      : alpha{adapter.begin()->second.alpha} {
    const Hyperparameters &model = *base.hyperparameters;
    for (const WeightSite &site : adaptable_sites(base))
      if (const auto found = adapter.find(layer_of(site)); found != adapter.end()) {
        const LowRankUpdate &update = found->second;
        add(format.name(model, site, false), update.a);
        add(format.name(model, site, true),
            in_rope_order(model, site, rescaled(update.b, update.alpha / alpha, 0),
                          model.rope_is_interleaved, format.is_gguf));
      }
  }

  void add(std::string name, const StoredWeight &weight) {
    named.push_back({std::move(name), memory.emplace_back(weight.all()).tensor});
  }

  float alpha;
  std::vector<NamedTensor> named;
  std::vector<HeldTensor> memory;
};

void write_gguf_adapter(const std::string &path, const Adapter &adapter, const Pretrained &base) {
  const AdapterTensors tensors{adapter, base, Format::gguf()};
  const std::pair<std::string, GgufValue> metadata[] = {{"general.architecture", base.architecture},
                                                        {"general.type", std::string{"adapter"}},
                                                        {"adapter.type", std::string{"lora"}},
                                                        {"adapter.lora.alpha", tensors.alpha}};
  write_gguf(path, metadata, tensors.named);
}

void write_peft_adapter(const std::string &folder, const Adapter &adapter, const Pretrained &base) {
  const Hyperparameters &model = *base.hyperparameters;
  const AdapterTensors tensors{adapter, base, Format::peft(usual_module_prefix(model))};
  const size_t rank = adapter.begin()->second.rank();
  nlohmann::json config{{"peft_type", "LORA"},
                        {"task_type", "CAUSAL_LM"},
                        {"r", rank},
                        {"lora_alpha", tensors.alpha},
                        {"fan_in_fan_out", model.is(Architecture::Gpt2)}};
  for (const WeightSite &site : adaptable_sites(base))
    if (const auto found = adapter.find(layer_of(site)); found != adapter.end()) {
      const std::string module = hugging_face_module(model, site);
      config["target_modules"].push_back(module);
      if (found->second.rank() != rank)
        config["rank_pattern"][module] = found->second.rank();
    }

  if (std::error_code error; !std::filesystem::create_directory(folder, error) && error)
    fail("{}: cannot make the folder: {}", folder, error.message());
  const OutputClaim claim{path_in(folder, peft_config)};
  finish_saving(folder); // of a run that was killed
  AtomicFile file{next_path(folder, peft_config)};
  file.write(config.dump(2) + "\n");
  write_safetensors(next_path(folder, peft_weights), tensors.named);
  file.commit();
  finish_saving(folder);
}

} // namespace

Adapter read_adapter(const std::string &path, const Pretrained &base) {
  const std::filesystem::path given{path};
  if (given.filename() == peft_config || given.filename() == peft_weights)
    return read_peft_adapter(given.has_parent_path() ? given.parent_path().string() : ".", base);
  std::error_code ignored;
  return is_directory(given, ignored) ? read_peft_adapter(path, base)
                                      : read_gguf_adapter(path, base);
}

void write_adapter(const std::string &path, const Adapter &adapter, const Pretrained &base) {
  if (extension_of(path) == ".gguf")
    write_gguf_adapter(path, adapter, base);
  else
    write_peft_adapter(path, adapter, base);
}

} // namespace nntrainer
