#pragma once

#include "nntrainer/text/tokenizer/steps.h"

#include <nlohmann/json_fwd.hpp>

namespace nntrainer::tokenizer {

// The steps of a tokenizer.json's `normalizer` and `pre_tokenizer`, either of which may be null.
Steps normalizer_from(const nlohmann::json &entry);
Steps pre_tokenizer_from(const nlohmann::json &entry);

} // namespace nntrainer::tokenizer
