#pragma once

#include <csv.h>

#include <exception>
#include <string>
#include <string_view>
#include <vector>

namespace nntrainer {

struct CsvRow {
  size_t line = 0;
  std::vector<std::string> cells; ///< trimmed, up to the last that is not empty
};

/// The rows of CSV text that are not empty, with the lines on which they start. If a space is the
/// separator, several count as one.
class CsvRows {
public:
  CsvRows(std::string_view text, char separator);
  CsvRows(const CsvRows &) = delete;
  ~CsvRows() { csv_free(&parser); }

  /// The next row, valid until the next call, or null at the end.
  const CsvRow *next();

  /// The line of the row whose quote was still open at the end of the text, or 0.
  size_t unclosed_quote() const { return unclosed_line; }

private:
  void parse_line();
  static void add_cell(void *text, size_t size, void *self) noexcept;
  static void end_row(int, void *self) noexcept;

  csv_parser parser{};
  std::string_view rest;
  size_t lines_read = 0, unclosed_line = 0;
  CsvRow row;
  bool row_ended = false;
  std::exception_ptr failure; ///< exceptions must not pass through libcsv
};

} // namespace nntrainer
