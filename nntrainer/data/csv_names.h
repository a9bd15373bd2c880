#pragma once

#include "nntrainer/data/csv_table.h"

#include <map>

namespace nntrainer {

using Columns = std::vector<size_t>;

/// The column of that name, or else those of a list of names between commas.
Columns named_columns(const CsvTable &table, std::string_view list);

/// All that have this name, in any letter case.
Columns columns_called(const CsvTable &table, std::string_view name);

/// For a model to keep; empty if the table has no header.
ColumnNames header_names(const CsvTable &table, std::span<const size_t> columns);

/// Where a table has the columns that a model was trained on.
struct KnownColumns {
  ColumnNames names;
  /// For each name, its column or `absent`.
  Columns places;

  static constexpr size_t absent = SIZE_MAX;
  bool are_all_there() const;
  /// For columns that are taken by their position. It warns of a name that is missing, and throws
  /// if the other names speak against those positions.
  void check(const CsvTable &table, std::span<const size_t> taken, const Warn &warn) const;
};

/// Gives out each column once, so that equal names keep their order.
class ColumnFinder {
public:
  explicit ColumnFinder(const CsvTable &table);

  /// Without a header, nothing is known.
  KnownColumns take(ColumnNames names);

private:
  bool has_header;
  std::multimap<std::string, size_t> untaken;
};

} // namespace nntrainer
