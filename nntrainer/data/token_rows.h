#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace nntrainer {

struct TokenRows {
  std::vector<std::vector<int32_t>> rows;
  /// The file is an array of one axis.
  bool is_flat = false;
};

/// Sequences of token ids: the rows of an `.npy` array, or the lines of a text, with commas,
/// semicolons, white space or brackets between the numbers.
TokenRows read_token_rows(const std::string &path, size_t vocabulary);

/// One sequence.
TokenRows token_row(std::span<const float> ids, size_t vocabulary);

} // namespace nntrainer
