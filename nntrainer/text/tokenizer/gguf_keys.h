#pragma once

namespace nntrainer::tokenizer::keys {

constexpr const char *model = "tokenizer.ggml.model";
constexpr const char *pre = "tokenizer.ggml.pre";
constexpr const char *tokens = "tokenizer.ggml.tokens";
constexpr const char *token_type = "tokenizer.ggml.token_type";
constexpr const char *merges = "tokenizer.ggml.merges";
constexpr const char *scores = "tokenizer.ggml.scores";
constexpr const char *bos = "tokenizer.ggml.bos_token_id";
constexpr const char *eos = "tokenizer.ggml.eos_token_id";
constexpr const char *unknown = "tokenizer.ggml.unknown_token_id";
constexpr const char *add_bos = "tokenizer.ggml.add_bos_token";
constexpr const char *add_space_prefix = "tokenizer.ggml.add_space_prefix";
constexpr const char *remove_extra_whitespaces = "tokenizer.ggml.remove_extra_whitespaces";
/// Our own: Metaspace's `prepend_scheme`, "always" or "first", which llama.cpp has no key for.
constexpr const char *prepend_scheme = "tokenizer.nntr.prepend_scheme";

} // namespace nntrainer::tokenizer::keys
