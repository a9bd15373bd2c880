#include "nntrainer/data/csv_table.h"

#include "nntrainer/base/text.h"
#include "nntrainer/base/utf8.h"
#include "nntrainer/data/csv_number.h"
#include "nntrainer/data/unzip.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace nntrainer {

void check_encoding(std::string_view cell, const std::string &place) {
  if (!is_utf8(cell))
    fail("{} is not UTF-8 text; save the file in that encoding, which Excel calls \"CSV UTF-8\"",
         place);
}

CsvTable::CsvTable(const std::string &path, const DataOptions &options)
    : name{path}, text{UnzippedFile{path}.read()} {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark))
    text.erase(0, byte_order_mark.size());
  layout = find_layout(text, path, options);
  const bool may_hold_commas = text.find(layout.separator == ',' ? '"' : ',') != std::string::npos;
  if (may_hold_commas || layout.separator != ',')
    find_decimal_mark(options.warn);
  // Larger tables are seldom made by hand, and are spared one more pass.
  constexpr size_t largest_checked_for_totals = size_t{1} << 20;
  if (options.warn && text.size() <= largest_checked_for_totals)
    warn_of_totals(options.warn);
}

std::optional<double> CsvTable::reading(std::string_view cell, char mark) const {
  // Nobody separates thousands by points in a file whose cells are separated by commas.
  if (layout.separator == ',' && mark == ',' && cell.find('.') != std::string_view::npos &&
      cell.find(',') == std::string_view::npos)
    return std::nullopt;
  return parse_value(cell, mark);
}

/// One cell such as 1,5 or 0.125 settles the mark for the file. Cells such as 1,234 do not.
void CsvTable::find_decimal_mark(const Warn &warn) {
  const char usual_mark = layout.separator == ';' ? ',' : '.';
  std::string usual_doubt, unusual_doubt;
  CsvRows rows{text, layout.separator};
  while (const CsvRow *row = rows.next()) {
    for (size_t at = layout.margin; row->line >= layout.first_line && at < row->cells.size();
         ++at) {
      const std::string &cell = row->cells[at];
      const size_t mark = cell.find_first_of(".,");
      if (mark == std::string::npos)
        continue;
      const auto with_point = reading(cell, '.'), with_comma = reading(cell, ',');
      if (with_point.has_value() != with_comma.has_value()) {
        decimal_mark = with_point ? '.' : ',';
        mark_witness = fmt::format("\"{:.40}\" on line {}", cell, row->line);
        return;
      }
      std::string &doubt = cell[mark] == usual_mark ? usual_doubt : unusual_doubt;
      if (with_point && doubt.empty())
        doubt = fmt::format("{}: \"{}\" could be {} or {}", place(row->line, at - layout.margin),
                            cell, *with_point, *with_comma);
    }
  }
  if (!unusual_doubt.empty())
    fail("{}; write it without a thousands separator, or with a fourth decimal", unusual_doubt);
  decimal_mark = usual_mark;
  if (!usual_doubt.empty() && warn)
    warn(fmt::format("{}; \"{}\" is taken as the file's decimal mark", usual_doubt, usual_mark));
}

void CsvTable::warn_of_totals(const Warn &warn) const {
  std::vector<double> sums(layout.columns), last;
  size_t count = 0, last_line = 0;
  CsvRows rows{text, layout.separator};
  while (const CsvRow *row = rows.next()) {
    if (row->line < layout.first_line)
      continue;
    for (size_t column = 0; column < last.size(); ++column)
      sums[column] += last[column];
    last.clear();
    for (size_t at = layout.margin; at < row->cells.size() && last.size() < sums.size(); ++at)
      last.push_back(reading(row->cells[at], decimal_mark).value_or(0));
    last_line = row->line;
    ++count;
  }
  // A few rows, or zeros and ones, may add up by chance. Cells may be rounded.
  const auto is_near = [](double a, double b) { return std::abs(a - b) <= 1e-3 * std::abs(b); };
  if (count > 4 && std::ranges::any_of(last, [](double value) { return std::abs(value) > 1; }) &&
      std::ranges::equal(sums, last, is_near))
    warn(fmt::format("{}:{}: this row is taken as a sample, but holds the sums of the rows above; "
                     "if it is a row of totals, remove it",
                     name, last_line));
}

void CsvTable::for_each_row(FunctionRef<void(const CsvRow &)> visit) const {
  const size_t blank_columns = layout.margin - (layout.has_row_index ? 1 : 0);
  CsvRows rows{text, layout.separator};
  for (const CsvRow *row; (row = rows.next()) && !rows.unclosed_quote();) {
    if (row->line < layout.first_line)
      continue;
    if (row->cells.size() > layout.margin + layout.columns)
      fail("{}:{}: the row has {} cells, but the table has {}", name, row->line, row->cells.size(),
           count_of(layout.margin + layout.columns, "column"));
    for (size_t at = 0; at < std::min(blank_columns, row->cells.size()); ++at)
      if (!row->cells[at].empty())
        fail("{}:{}: column {} holds \"{:.40}\", but is empty in the rows above", name, row->line,
             at + 1, row->cells[at]);
    visit(*row);
  }
  if (rows.unclosed_quote())
    fail("{}:{}: a quote is opened and never closed", name, rows.unclosed_quote());
}

const std::string &CsvTable::word(const CsvRow &row, size_t column) const {
  const size_t at = layout.margin + column;
  if (at >= row.cells.size() || row.cells[at].empty())
    fail("{} is empty; fill it in, or remove the row", place(row.line, column));
  if (row.cells[at].find('\n') != std::string::npos)
    fail("{} runs over several lines; is a quote missing?", place(row.line, column));
  return row.cells[at];
}

float CsvTable::number(const CsvRow &row, size_t column) const {
  const std::string &cell = word(row, column);
  const auto value = reading(cell, decimal_mark);
  if (!value)
    check_encoding(cell, place(row.line, column));
  if (!value && reading(cell, other_mark(decimal_mark)))
    fail("{}: \"{:.40}\" has another decimal mark than {}; use one in the whole file",
         place(row.line, column), cell, mark_witness);
  if (!value && std::ranges::none_of(row.cells, [&](const std::string &other) {
        return reading(other, decimal_mark).has_value();
      }))
    fail("{}: \"{:.40}\" is not a number; if this row is a title, a note or a second header, "
         "remove it",
         place(row.line, column), cell);
  if (!value)
    fail("{}: \"{:.40}\" is not a number{}", place(row.line, column), cell,
         row.line == layout.first_line && column + 1 < layout.columns
             ? "; only the label, which is the last column unless one is named, may hold words"
             : "");
  if (!(std::abs(*value) <= FLT_MAX))
    fail("{}: \"{:.40}\" is not a finite 32-bit float", place(row.line, column), cell);
  return static_cast<float>(*value);
}

std::string CsvTable::place(size_t line, size_t column) const {
  return fmt::format(
      "{}:{}: column {}{}", name, line, layout.margin + column + 1,
      column < layout.names.size() ? fmt::format(" (\"{:.40}\")", layout.names[column]) : "");
}

} // namespace nntrainer
