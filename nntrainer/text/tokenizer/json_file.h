#pragma once

#include "nntrainer/text/token.h"
#include "nntrainer/text/tokenizer/tables.h"

#include <nlohmann/json.hpp>

namespace nntrainer::tokenizer {

/// A JSON file in which `model.vocab` and `model.merges` are left empty. As JSON values they would
/// take ten times their size in the file.
struct JsonFile {
  nlohmann::json root;
  /// The keys and values of `model.vocab`, in the file's order.
  StringTable tokens;
  std::vector<TokenId> ids;
  /// Left, right, left, right and so on.
  StringTable merges;
};

/// Errors start with the path.
JsonFile read_json_file(const std::string &path);

} // namespace nntrainer::tokenizer
