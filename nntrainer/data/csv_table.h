#pragma once

#include "nntrainer/base/function_ref.h"
#include "nntrainer/data/csv_layout.h"
#include "nntrainer/data/csv_rows.h"

namespace nntrainer {

/// For the cells whose letters matter. A table of numbers may have its titles in any encoding.
void check_encoding(std::string_view cell, const std::string &place);

/// The samples of a CSV file. Columns are counted from 0 at the table's left edge.
class CsvTable {
public:
  CsvTable(const std::string &path, const DataOptions &options);

  const std::string &path() const { return name; }
  size_t columns() const { return layout.columns; }
  bool has_numbers() const { return layout.has_numbers; }
  /// Empty if there is no header.
  std::span<const std::string> column_names() const { return layout.names; }

  /// Visits the rows below the header, and throws at one with cells outside the table.
  void for_each_row(FunctionRef<void(const CsvRow &)> visit) const;

  /// The text of a cell. It throws if the cell is empty.
  const std::string &word(const CsvRow &row, size_t column) const;
  /// The value of a cell. It throws unless that is finite and `parse_value` reads it.
  float number(const CsvRow &row, size_t column) const;

  /// `train.csv:12: column 3 ("width")`.
  std::string place(size_t line, size_t column) const;

private:
  void find_decimal_mark(const Warn &warn);
  void warn_of_totals(const Warn &warn) const;
  /// The value with `mark`, unless the separator rules that reading out.
  std::optional<double> reading(std::string_view cell, char mark) const;

  std::string name;
  std::string text;
  CsvLayout layout;
  char decimal_mark = '.';
  std::string mark_witness; ///< a cell that showed the mark
};

} // namespace nntrainer
