#pragma once

#include "nntr/reports.h"

#include <string_view>

// Numbers, names and tables as people read them.
namespace command {

/// In any letter case.
bool has_extension(std::string_view path, std::string_view extension);

std::string with_commas(size_t number); ///< 421,738
std::string as_bytes(size_t bytes);     ///< 1.6 MiB
std::string as_clock(double seconds);   ///< 2:05 or 1:02:05

/// "loss 0.2153  accuracy 92.41%", with `prefix` before each name.
std::string as_text(const nntr::Metrics &metrics, std::string_view prefix = "");

/// "1:28:28, 1:1:10"
std::string shapes_text(const std::vector<nntr::Shape> &shapes);
const char *as_text(nntr::TrainReport::End end);

/// The name of a class, or else its number. Control characters, which would break a line or a
/// column, become spaces.
std::string class_text(size_t number, std::span<const std::string> names);

using Row = std::vector<std::string>;

/// Lines without a final newline. The first `text_columns` are aligned left, the others right.
std::string as_table(const std::vector<Row> &rows, size_t text_columns);

} // namespace command
