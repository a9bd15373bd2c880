#include "nntrainer/models/pretrained/file_tensors.h"
#include "nntrainer/models/pretrained/json_object.h"
#include "nntrainer/models/pretrained/readers.h"
#include "nntrainer/models/pretrained/weight_views.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace nntrainer {
namespace {

using enum Architecture;

struct TensorName {
  std::string_view stem, module;
  /// If set, the line is for this architecture alone. The first line that fits counts.
  std::optional<Architecture> only;
};

constexpr TensorName tensor_names[] = {
    {"token_embd", "wte", Gpt2},
    {"position_embd", "wpe", Gpt2},
    {"output_norm", "ln_f", Gpt2},
    {"attn_norm", "ln_1", Gpt2},
    {"attn_qkv", "attn.c_attn", Gpt2},
    {"attn_output", "attn.c_proj", Gpt2},
    {"ffn_norm", "ln_2", Gpt2},
    {"ffn_up", "mlp.c_fc", Gpt2},
    {"ffn_down", "mlp.c_proj", Gpt2},
    {"ffn_norm", "pre_feedforward_layernorm", Gemma3},
    {"ffn_gate_inp", "mlp.router", GptOss},
    {"token_embd", "embed_tokens"},
    {"output_norm", "norm"},
    {"attn_norm", "input_layernorm"},
    {"attn_q", "self_attn.q_proj"},
    {"attn_k", "self_attn.k_proj"},
    {"attn_v", "self_attn.v_proj"},
    {"attn_q_norm", "self_attn.q_norm"},
    {"attn_k_norm", "self_attn.k_norm"},
    {"attn_sinks", "self_attn.sinks"},
    {"attn_output", "self_attn.o_proj"},
    {"post_attention_norm", "post_attention_layernorm"},
    {"ffn_norm", "post_attention_layernorm"},
    {"ffn_gate", "mlp.gate_proj"},
    {"ffn_up", "mlp.up_proj"},
    {"ffn_down", "mlp.down_proj"},
    {"post_ffw_norm", "post_feedforward_layernorm"},
    {"ffn_gate_inp", "mlp.gate"},
    {"ffn_gate_exps", "gate_proj"},
    {"ffn_up_exps", "up_proj"},
    {"ffn_down_exps", "down_proj"},
};

std::string_view module_of(const Hyperparameters &model, std::string_view stem) {
  return std::ranges::find_if(tensor_names,
                              [&](const TensorName &line) {
                                return line.stem == stem && (!line.only || model.is(*line.only));
                              })
      ->module;
}

std::string block_of(const Hyperparameters &model, const WeightSite &site) {
  return site.block ? fmt::format("{}.{}.", model.is(Gpt2) ? "h" : "layers", *site.block) : "";
}

[[noreturn]] void refuse_without_weights(const std::string &folder) {
  std::error_code ignored;
  for (const auto &entry : std::filesystem::directory_iterator{folder, ignored})
    if (entry.path().filename().string().starts_with("model-0"))
      fail("{}: the weights are in shards, but model.safetensors.index.json is missing; the "
           "download may be unfinished",
           folder);
  if (find_file(folder, "pytorch_model.bin") || find_file(folder, "pytorch_model.bin.index.json"))
    fail("{}: PyTorch's pickled weights cannot be read; download the model's safetensors files",
         folder);
  fail("{}: model.safetensors is missing; the download may be unfinished", folder);
}

FileTensors open_shards(const std::string &folder) {
  FileTensors tensors{folder};
  if (const auto whole = find_file(folder, "model.safetensors")) {
    tensors.add_safetensors(*whole);
    return tensors;
  }
  const auto index = find_file(folder, "model.safetensors.index.json");
  if (!index)
    refuse_without_weights(folder);
  const auto places = JsonObject::read(*index).get<JsonObject>("weight_map");
  std::set<std::string> shards;
  for (const std::string &name : places.keys())
    if (shards.insert(places.get<std::string>(name)).first->find('/') != std::string::npos)
      places.refuse(name, "expected the name of a file in the same folder");
  for (const std::string &shard : shards) {
    const auto path = find_file(folder, shard);
    if (!path)
      fail("{}: the shard {} is missing; the download may be unfinished", folder, shard);
    tensors.add_safetensors(*path);
  }
  return tensors;
}

/// Judges by a few rows, so that opening a model stays quick.
bool look_alike(const StoredWeight &a, const StoredWeight &b) {
  constexpr size_t samples = 16;
  for (size_t i = 0; i < samples; ++i) {
    const size_t row = i * (a.row_count - 1) / (samples - 1);
    if (!std::ranges::equal(as_floats(a.rows(row, 1)).tensor.bytes(),
                            as_floats(b.rows(row, 1)).tensor.bytes()))
      return false;
  }
  return true;
}

class SafetensorsReader {
public:
  SafetensorsReader(FileTensors &tensors, const Hyperparameters &model)
      : tensors{tensors}, model{model}, prefix{usual_module_prefix(model)} {
    // It depends on the class that saved the model.
    for (std::string_view each :
         {"", "language_model.model.", "model.language_model.", "language_model."})
      if (tensors.has(fmt::format("{}{}.weight", each, module_of(model, "output_norm"))))
        prefix = each;
    head = tensors.has("language_model.lm_head.weight") ? "language_model.lm_head.weight"
                                                        : "lm_head.weight";
    table = name_of({.stem = "token_embd"});
    // Of two tied tensors, a file may keep either.
    if (model.is_tied && !tensors.has(table) && tensors.has(head))
      table = head;
  }

  /// Whether the file holds an output matrix that is no copy of the embedding table.
  bool has_own_head() {
    const auto take = [&](const std::string &name) {
      return tensors.take(name, {model.vocabulary, model.width}, model.width);
    };
    return tensors.has(head) && !look_alike(take(head), take(table));
  }

  StoredWeight read(const WeightSite &site, size_t expert) {
    if (site.experts)
      return model.is(GptOss) ? gpt_oss_expert(site, expert) : qwen_expert(site, expert);

    const std::string name = site.stem == "output"       ? head
                             : site.stem == "token_embd" ? table
                                                         : name_of(site);
    if (site.is_vector()) {
      StoredWeight vector = tensors.take(name, site.shape(), 1);
      // Gemma's norms multiply by 1 + w.
      return model.is(Gemma3) && !site.is_bias ? rescaled(std::move(vector), 1, 1) : vector;
    }
    if (model.is(Gpt2) && site.block)
      return transposed(tensors.take(name, {site.inputs, site.outputs}, site.outputs));
    return tensors.take(name, site.shape(), site.inputs);
  }

private:
  std::string scope_of(const WeightSite &site) const { return prefix + block_of(model, site); }

  std::string name_of(const WeightSite &site) const {
    return fmt::format("{}{}{}", prefix, hugging_face_module(model, site),
                       site.stem == "attn_sinks" ? ""
                       : site.is_bias            ? ".bias"
                                                 : ".weight");
  }

  /// One tensor may hold all experts, and then gate and up together.
  struct Stack {
    std::string name;
    size_t outputs;
  };

  Stack stack_of(const WeightSite &site) const {
    const bool is_down = site.stem == "ffn_down_exps";
    return {scope_of(site) + (is_down ? "mlp.experts.down_proj" : "mlp.experts.gate_up_proj"),
            is_down ? site.outputs : 2 * site.outputs};
  }

  StoredWeight qwen_expert(const WeightSite &site, size_t expert) {
    const auto [name, outputs] = stack_of(site);
    if (!tensors.has(name))
      return tensors.take(fmt::format("{}mlp.experts.{}.{}.weight", scope_of(site), expert,
                                      module_of(model, site.stem)),
                          {site.outputs, site.inputs}, site.inputs);
    return row_range(tensors.take(name, {site.experts, outputs, site.inputs}, site.inputs),
                     expert * outputs + (site.stem == "ffn_up_exps" ? site.outputs : 0),
                     site.outputs);
  }

  StoredWeight gpt_oss_expert(const WeightSite &site, size_t expert) {
    const Stack stack = stack_of(site);
    const auto share = [&](StoredWeight all) {
      const size_t rows = all.row_count / site.experts;
      return row_range(std::move(all), expert * rows, rows);
    };
    StoredWeight weight;
    if (site.is_bias) {
      weight = share(tensors.take(stack.name + "_bias", {site.experts, stack.outputs}, 1));
    } else if (tensors.has(stack.name + "_blocks") && site.inputs % 32 == 0) {
      const size_t blocks = site.inputs / 32;
      weight = joined_mxfp4(
          share(tensors.take_bytes(stack.name + "_blocks",
                                   {site.experts, stack.outputs, blocks, 16}, 16 * blocks)),
          share(tensors.take_bytes(stack.name + "_scales", {site.experts, stack.outputs, blocks},
                                   blocks)));
    } else {
      weight = transposed(share(
          tensors.take(stack.name, {site.experts, site.inputs, stack.outputs}, stack.outputs)));
    }
    if (site.stem == "ffn_down_exps")
      return weight;
    // Gate and up take turns.
    return picked_rows(
        std::move(weight), site.outputs,
        [turn = site.stem == "ffn_up_exps" ? 1 : 0](size_t row) { return 2 * row + turn; });
  }

  FileTensors &tensors;
  const Hyperparameters &model;
  std::string prefix, head, table;
};

} // namespace

std::string_view usual_module_prefix(const Hyperparameters &model) {
  return model.is(Gpt2) ? "transformer." : "model.";
}

std::string hugging_face_module(const Hyperparameters &model, const WeightSite &site) {
  return block_of(model, site).append(module_of(model, site.stem));
}

void read_safetensors_weights(Pretrained &model, Hyperparameters sizes, const Warn &warn) {
  FileTensors tensors = open_shards(model.path);
  SafetensorsReader reader{tensors, sizes};
  if (sizes.is_tied && reader.has_own_head()) {
    warn(fmt::format(
        "{}: tie_word_embeddings is true, but lm_head.weight differs from the embedding "
        "table; using both, as transformers does",
        model.path));
    sizes.is_tied = false;
  }
  assemble(model, sizes,
           [&](const WeightSite &site, size_t expert) { return reader.read(site, expert); });

  // Older versions of transformers saved these, which follow from the configuration.
  for (std::string_view buffer : {"rotary_emb.inv_freq", ".attn.bias", ".attn.masked_bias"})
    tensors.ignore(buffer);
  if (sizes.is(Gemma3) &&
      tensors.ignore("vision_tower.") + tensors.ignore("multi_modal_projector.") > 0)
    warn(fmt::format("{}: only text is supported; the vision tower is left out", model.path));
  tensors.check_all_used();
}

} // namespace nntrainer
