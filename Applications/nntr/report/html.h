#pragma once

#include "text.h"

// Only `escaped` and `name_html` take plain text; the others take HTML.
namespace command::report {

/// For an element's content, or an attribute between double quotes.
std::string escaped(std::string_view text);

/// A user's name for something. A long one is cut short, and shown whole under the pointer.
std::string name_html(std::string_view name);

/// A box with a heading, and a remark below that if there is one.
std::string card(std::string_view id, std::string_view heading, std::string_view remark,
                 std::string_view content);

/// Closed until it is clicked.
std::string folded(std::string_view heading, std::string_view content);

/// The first row is the heading. The first `text_columns` are aligned left, the others right.
std::string table(const std::vector<Row> &rows, size_t text_columns);

/// "92.4%", or a dash if `whole` is 0.
std::string percent(double part, double whole);

/// A series, as the style sheet colours it.
struct Key {
  std::string style, label;
};
std::string legend(const std::vector<Key> &keys);

/// One stacked bar, which is full at `whole`. Each part is a style and a size.
std::string bar(const std::vector<std::pair<std::string, double>> &parts, double whole);

} // namespace command::report
