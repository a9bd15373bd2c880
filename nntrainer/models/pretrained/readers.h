#pragma once

#include "nntrainer/models/pretrained/architectures.h"
#include "nntrainer/models/pretrained/pretrained.h"

// The readers of each kind of file, and what they share.
namespace nntrainer {

class JsonObject;

Pretrained read_gguf_model(const std::string &path, const Warn &warn);
Pretrained read_folder(const std::string &path, const Warn &warn);

/// Both call `assemble`, with the weights in the folder `model.path`.
void read_safetensors_weights(Pretrained &model, Hyperparameters sizes, const Warn &warn);
void read_causal_lm_weights(Pretrained &model, const Hyperparameters &sizes,
                            const JsonObject &config, const JsonObject &nntr_config);

/// What stands before a module's name in the files of transformers' causal models.
std::string_view usual_module_prefix(const Hyperparameters &model);
/// Such as "layers.0.self_attn.q_proj".
std::string hugging_face_module(const Hyperparameters &model, const WeightSite &site);

/// GGUF files of Llama have the rows of Q and K that turn together as neighbours, and other files
/// have them half a head apart. This takes a weight from one order to another.
StoredWeight in_rope_order(const Hyperparameters &model, const WeightSite &site,
                           StoredWeight weight, bool from_gguf, bool to_gguf);

/// Gives the weight at a site as [outputs, inputs], and a vector as a column.
using SiteReader = FunctionRef<StoredWeight(const WeightSite &site, size_t expert)>;

/// Gives `model` its sizes, its description and its weights.
void assemble(Pretrained &model, const Hyperparameters &sizes, SiteReader read);

/// Sets the tokenizer, or keeps the error as the reason that there is none.
void try_tokenizer(Pretrained &model, FunctionRef<Tokenizer()> load);

/// Leaves out repeats, and ids that the model cannot give.
void set_end_tokens(Pretrained &model, std::span<const size_t> ids);

/// `name` within `folder`, if it exists.
std::optional<std::string> find_file(const std::string &folder, std::string_view name);
std::string path_in(const std::string &folder, std::string_view name);

} // namespace nntrainer
