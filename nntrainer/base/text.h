#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace nntrainer {

/// Lower-cases ASCII letters and leaves every other byte alone.
std::string lower_case(std::string_view text);

std::string_view trim(std::string_view text, std::string_view padding = " \t\r\n");

/// The trimmed parts between separators; empty parts are kept.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string join(std::span<const std::string_view> parts, std::string_view separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

/// `; did you mean "x"?` for the known name that is nearest to `name`, or "" if none is near.
std::string did_you_mean(std::string_view name, std::span<const std::string_view> known);

/// "1 input", "2 inputs".
std::string count_of(size_t count, std::string_view noun);

} // namespace nntrainer
