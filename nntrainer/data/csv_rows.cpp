#include "nntrainer/data/csv_rows.h"

#include "nntrainer/base/text.h"

#include <algorithm>

namespace nntrainer {
namespace {

/// Spreadsheets and web pages also pad with no-break spaces. Files that were joined have a byte
/// order mark each, and Windows' `copy` ends them with Ctrl-Z.
std::string_view without_padding(std::string_view cell) {
  constexpr std::string_view spaces = " \t\r\n\x1a", others[] = {"\u00a0", "\ufeff"};
  for (size_t before = SIZE_MAX; cell.size() < before;) {
    cell = trim(cell, spaces);
    before = cell.size();
    for (const std::string_view other : others) {
      cell.remove_prefix(cell.starts_with(other) ? other.size() : 0);
      cell.remove_suffix(cell.ends_with(other) ? other.size() : 0);
    }
  }
  return cell;
}

} // namespace

CsvRows::CsvRows(std::string_view text, char separator) : rest{text} {
  csv_init(&parser, CSV_REPALL_NL);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  // libcsv grows a cell by a fixed step, and an unclosed quote makes one cell of the whole text.
  csv_set_blk_size(&parser, text.size() / 16 + 128);
}

const CsvRow *CsvRows::next() {
  while (!rest.empty()) {
    row.cells.clear();
    row.line = lines_read + 1;
    for (row_ended = false; !row_ended && !rest.empty();)
      parse_line();
    while (!row.cells.empty() && row.cells.back().empty())
      row.cells.pop_back();
    if (!row.cells.empty())
      return &row;
  }
  return nullptr;
}

/// libcsv counts no lines, so it is given one at a time.
void CsvRows::parse_line() {
  const auto end = std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line{rest.begin(), end};
  rest.remove_prefix(line.size());
  rest.remove_prefix(rest.starts_with("\r\n") ? 2 : rest.empty() ? 0 : 1);
  ++lines_read;

  csv_parse(&parser, line.data(), line.size(), add_cell, end_row, this);
  csv_parse(&parser, "\n", 1, add_cell, end_row, this);
  if (failure)
    std::rethrow_exception(failure);
  if (csv_error(&parser) != CSV_SUCCESS) // a parser that is not strict can only run out of memory
    throw std::bad_alloc{};
  if (!row_ended && rest.empty())
    unclosed_line = row.line;
}

void CsvRows::add_cell(void *text, size_t size, void *self) noexcept {
  auto &rows = *static_cast<CsvRows *>(self);
  const std::string_view cell{static_cast<const char *>(text), size};
  // numpy.savetxt starts its header with "# ".
  if (csv_get_delim(&rows.parser) == ' ' &&
      (cell.empty() || (cell == "#" && rows.row.cells.empty())))
    return;
  try {
    rows.row.cells.emplace_back(without_padding(cell));
  } catch (...) {
    rows.failure = std::current_exception();
  }
}

void CsvRows::end_row(int, void *self) noexcept { static_cast<CsvRows *>(self)->row_ended = true; }

} // namespace nntrainer
