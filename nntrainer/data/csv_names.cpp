#include "nntrainer/data/csv_names.h"

#include "nntrainer/base/text.h"
#include "nntrainer/base/utf8.h"
#include "nntrainer/data/class_names.h"
#include "nntrainer/data/labels.h"

#include <algorithm>

namespace nntrainer {
namespace {

/// A header may be in any encoding, but a model file holds only UTF-8.
std::string storable(std::string name) {
  if (!is_utf8(name))
    std::ranges::replace_if(
        name, [](unsigned char c) { return c == 0 || c > '~'; }, '?');
  return name;
}

} // namespace

Columns columns_called(const CsvTable &table, std::string_view name) {
  const std::string wanted = folded(std::string{trim(name)});
  Columns found;
  for (size_t column = 0; column < table.column_names().size(); ++column)
    if (folded(table.column_names()[column]) == wanted)
      found.push_back(column);
  return found;
}

Columns named_columns(const CsvTable &table, std::string_view list) {
  const auto names = table.column_names();
  if (names.empty())
    fail("{}: there is no header, so no column \"{}\"", table.path(), list);
  Columns columns;
  for (std::string_view name :
       columns_called(table, list).empty() ? split(list, ',') : std::vector{list}) {
    const Columns found = columns_called(table, name);
    if (found.empty()) {
      check_encoding(join(names, ""), table.path() + ": the header");
      fail("{}: there is no column \"{}\" among {}{}", table.path(), name, list_of(names),
           did_you_mean(name, std::vector<std::string_view>(names.begin(), names.end())));
    }
    if (found.size() > 1)
      fail("{}: {} columns are called \"{}\"; rename one", table.path(), found.size(), name);
    if (std::ranges::count(columns, found[0]) > 0)
      fail("{}: the label column \"{}\" is named twice", table.path(), name);
    columns.push_back(found[0]);
  }
  return columns;
}

ColumnNames header_names(const CsvTable &table, std::span<const size_t> columns) {
  ColumnNames names;
  if (!table.column_names().empty())
    for (size_t column : columns)
      names.push_back(storable(table.column_names()[column]));
  return names;
}

bool KnownColumns::are_all_there() const {
  return !places.empty() && std::ranges::count(places, absent) == 0;
}

void KnownColumns::check(const CsvTable &table, std::span<const size_t> taken,
                         const Warn &warn) const {
  const size_t missing = std::ranges::find(places, absent) - places.begin();
  if (missing == places.size())
    return;
  const auto agrees = [](size_t place, size_t column) {
    return place == absent || place == column;
  };
  if (!std::ranges::equal(places, taken, agrees))
    fail("{}: there is no column \"{:.40}\" among {}; the model was trained on {}", table.path(),
         names[missing], list_of(table.column_names()), list_of(names));
  if (warn)
    warn(fmt::format("{}: the column \"{:.40}\" is taken for \"{:.40}\", on which the model was "
                     "trained",
                     table.path(), table.column_names()[taken[missing]], names[missing]));
}

ColumnFinder::ColumnFinder(const CsvTable &table) : has_header{!table.column_names().empty()} {
  for (const std::string &name : table.column_names())
    untaken.emplace(folded(storable(name)), untaken.size());
}

KnownColumns ColumnFinder::take(ColumnNames names) {
  if (!has_header)
    return {};
  KnownColumns known{std::move(names)};
  for (const std::string &name : known.names) {
    const std::string key = folded(name);
    const auto first = untaken.lower_bound(key);
    const bool is_there = first != untaken.end() && first->first == key;
    known.places.push_back(is_there ? untaken.extract(first).mapped() : KnownColumns::absent);
  }
  return known;
}

} // namespace nntrainer
