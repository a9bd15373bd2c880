#pragma once

#include <optional>
#include <string_view>

namespace nntrainer {

/// A cell's value if its decimal mark is `mark`, '.' or ','. The other of the two, a space or an
/// apostrophe may stand between groups of three digits. The value need not be finite.
std::optional<double> parse_number(std::string_view cell, char mark);

/// Whether the cell is a number with either decimal mark.
bool is_number(std::string_view cell);

/// A number, or what a spreadsheet shows for one: true or false, a percentage, or an amount of
/// money.
std::optional<double> parse_value(std::string_view cell, char mark);

constexpr char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

} // namespace nntrainer
