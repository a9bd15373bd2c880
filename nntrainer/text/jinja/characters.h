#pragma once

#include "nntrainer/base/function_ref.h"
#include "nntrainer/text/jinja/text.h"

// Python's string operations, which count in code points, on UTF-8.
namespace nntrainer::jinja {

/// A byte, with the continuation bytes that follow it.
struct Character {
  std::string_view bytes;
  int32_t code; ///< negative if the bytes are not UTF-8
};

Character character_at(std::string_view text, size_t offset);
size_t count_characters(std::string_view text);
/// Where each character starts, and then the size.
std::vector<size_t> character_offsets(std::string_view text);
std::string to_utf8(int32_t code);

bool is_space(const Character &character);
bool is_printable(const Character &character);

using CharacterTest = FunctionRef<bool(const Character &)>;
std::string_view strip_front(std::string_view text, CharacterTest is_padding);
std::string_view strip_back(std::string_view text, CharacterTest is_padding);

/// As `string_view::find`, but in linear time.
size_t find(std::string_view text, std::string_view part, size_t from = 0);

/// Replaces each character. The new bytes have the origin of the old.
Text map_characters(const Text &text, FunctionRef<std::string(const Character &)> replacement);

enum class Case { Lower, Upper, Capitalized, Title };
Text to_case(const Text &text, Case kind);

} // namespace nntrainer::jinja
