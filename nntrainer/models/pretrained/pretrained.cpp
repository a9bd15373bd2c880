#include "nntrainer/models/pretrained/pretrained.h"

#include "nntrainer/models/pretrained/readers.h"
#include "nntrainer/models/pretrained/weight_views.h"
#include "nntrainer/tensor/ops/quantize.h"

#include <filesystem>

namespace nntrainer {

const Tokenizer &Pretrained::required_tokenizer() const {
  if (!tokenizer)
    fail("{}", why_no_tokenizer);
  return *tokenizer;
}

void Pretrained::check_tokens(std::span<const TokenId> tokens) const {
  for (const TokenId token : tokens)
    if (token < 0 || static_cast<size_t>(token) >= vocabulary)
      fail("token {} is outside the model's vocabulary of {}", token, vocabulary);
}

Pretrained open_pretrained(const std::string &path, const Warn &warn) {
  std::error_code ignored;
  return std::filesystem::is_directory(path, ignored) ? read_folder(path, warn)
                                                      : read_gguf_model(path, warn);
}

void quantize_weights(Pretrained &model, DataType type, const Warn &warn) {
  using enum DataType;
  const std::string_view type_name = traits_of(type).name;
  if (!ops::can_quantize_to(type))
    fail("weights cannot be converted to {}", type_name);
  const std::string_view head = model.hyperparameters->is_tied ? "token_embd" : "output";
  size_t misfits = 0;
  std::string example;
  for (const WeightSite &site : make_blueprint(*model.hyperparameters).sites) {
    if (site.stays_exact())
      continue;
    // Every logit's error comes straight from this matrix.
    const bool is_widened = site.stem == head && (type == Q4_0 || type == Q4_K);
    const DataType fitting = ops::type_that_fits(is_widened ? Q6_K : type, site.inputs);
    for (size_t expert = 0; expert < site.copies(); ++expert) {
      const std::string name = site.name_of(expert);
      StoredWeight &weight = model.weights.at(name);
      // Models are trained for MXFP4, and no other block type is smaller.
      if (weight.type == MXFP4 && is_quantized(type))
        continue;
      if (fitting != type && !is_widened && misfits++ == 0)
        example =
            fmt::format("{} has rows of {}, and is {}", name, site.inputs, traits_of(fitting).name);
      if (weight.type == fitting)
        continue;
      auto original = std::make_shared<const StoredWeight>(weight);
      weight = converted(std::move(weight), fitting, name);
      weight.original = std::move(original);
    }
  }
  if (misfits > 0)
    warn(fmt::format("a wider type than {} holds {} whose rows are not whole blocks of {}: {}",
                     type_name, count_of(misfits, "weight"), traits_of(type).block_elements,
                     example));
}

} // namespace nntrainer
