#pragma once

#include "nntrainer/text/tokenizer/steps.h"

namespace nntrainer::tokenizer {

/// What a value of `tokenizer.ggml.pre` stands for. GGUF keeps only the name of a byte-level
/// tokenizer's rules; these are the rules in the tokenizer.json of the models that have the name.
struct Family {
  /// With commas between them. Export writes the first.
  std::string_view names;
  Steps (*pre_tokenizer)();
  bool is_nfc = false;
  bool ignore_merges = false;
  /// Unless the file says otherwise.
  bool adds_bos = false;

  std::string_view name() const { return names.substr(0, names.find(',')); }
  Steps normalizer() const { return is_nfc ? Steps{Normalize{NormalForm::NFC}} : Steps{}; }
};

std::span<const Family> families();

/// Throws if there is none.
const Family &family_named(std::string_view name);

} // namespace nntrainer::tokenizer
