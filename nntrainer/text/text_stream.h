#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nntrainer {

/// Turns the bytes of generated tokens into chunks of valid UTF-8, and ends them before the first
/// stop string to be completed. The text does not depend on where the tokens' borders fall.
class TextStream {
public:
  explicit TextStream(std::vector<std::string> stop_strings);

  /// The text that is now certain. What may yet become a character or a stop string is held back,
  /// and bytes that cannot become a character turn into U+FFFD.
  std::string push(std::string_view token_bytes);

  /// Whether a stop string has appeared. No text follows it.
  bool stopped() const { return has_stopped; }

  /// What was held back, with U+FFFD for an unfinished character.
  std::string finish();

private:
  std::string release(std::string_view text);

  std::vector<std::string> stop_strings;
  std::string unfinished; ///< the first bytes of a character
  std::string held;       ///< the start of a stop string
  bool has_stopped = false;
};

} // namespace nntrainer
