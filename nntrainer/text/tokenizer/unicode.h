#pragma once

#include <optional>
#include <string>
#include <string_view>

// Text is valid UTF-8 unless a function says otherwise.
namespace nntrainer::tokenizer {

struct Character {
  /// Negative for a byte that is no part of a valid character.
  int code;
  size_t size;
};

/// The text is not empty, and may hold any bytes.
Character first_character(std::string_view text);
Character last_character(std::string_view text);

/// The size of the longest valid start of any bytes.
size_t valid_size(std::string_view text);

std::string to_utf8(int code);
bool is_space(int code);

enum class NormalForm { NFC, NFD, NFKC, NFKD };
std::string normalized(std::string_view text, NormalForm form);
std::string lowered(std::string_view text);

/// GPT-2's spelling of any bytes: a visible character for each, such as "Ġ" for a space.
std::string to_byte_alphabet(std::string_view bytes);
/// Empty if a character is not of that alphabet.
std::optional<std::string> from_byte_alphabet(std::string_view text);

} // namespace nntrainer::tokenizer
