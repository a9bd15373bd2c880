#include "nntrainer/data/csv_layout.h"

#include "nntrainer/base/text.h"
#include "nntrainer/data/csv_number.h"
#include "nntrainer/data/csv_rows.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <map>
#include <set>

namespace nntrainer {
namespace {

constexpr size_t most_rows_looked_at = 100;

struct CountedRow : CsvRow {
  size_t numbers, words;
  size_t indent; ///< empty cells at its start

  explicit CountedRow(const CsvRow &row)
      : CsvRow{row}, numbers(std::ranges::count_if(cells, is_number)),
        words{cells.size() - numbers - std::ranges::count(cells, "")},
        indent(std::ranges::find_if_not(cells, &std::string::empty) - cells.begin()) {}

  /// Cells such as "true" and "5%" may also name a column or a class, so they start as words.
  void count_values_as_numbers() {
    const size_t values = std::ranges::count_if(cells, [](const std::string &cell) {
      return parse_value(cell, '.') || parse_value(cell, ',');
    });
    words -= values - numbers;
    numbers = values;
  }

  bool has_gaps() const { return indent + numbers + words < cells.size(); }
  bool has_repeats() const {
    return std::set<std::string_view>(cells.begin() + indent, cells.end()).size() <
           cells.size() - indent;
  }
};

using Rows = std::vector<CountedRow>;

Rows first_rows(std::string_view text, char separator, size_t first_line) {
  Rows rows;
  CsvRows reader{text, separator};
  for (const CsvRow *row; rows.size() < most_rows_looked_at && (row = reader.next());)
    if (row->line >= first_line)
      rows.emplace_back(*row);
  return rows;
}

/// For a table that has no plain numbers, but values such as "true" or "5%" in all of its samples.
void accept_other_values(Rows &rows) {
  if (std::ranges::any_of(rows, &CountedRow::numbers))
    return;
  Rows recounted = rows;
  std::ranges::for_each(recounted, &CountedRow::count_values_as_numbers);
  if (std::ranges::is_partitioned(recounted, std::logical_not{}, &CountedRow::numbers))
    rows = std::move(recounted);
}

/// The one that cuts the most numbers and the fewest scraps out of the text. A comma comes last, as
/// it may be a decimal mark, unless the text shows no numbers at all.
char likeliest_separator(std::string_view text) {
  char best = ',';
  size_t best_score = 0;
  for (char separator : {';', '\t', '|', ','}) {
    if (separator != ',' && text.find(separator) == std::string_view::npos)
      continue;
    size_t score = 0;
    for (CountedRow &row : first_rows(text, separator, 1)) {
      row.count_values_as_numbers();
      score += 2 * row.numbers - std::min(2 * row.numbers, row.words);
    }
    if (score > best_score) {
      best = separator;
      best_score = score;
    }
  }
  return best;
}

/// Whether it is one cell of several numbers, and perhaps a class name.
bool has_spaced_numbers(const CountedRow &row) {
  if (row.cells.size() > 1)
    return false;
  std::vector<std::string_view> parts = split(row.cells[0], ' ');
  std::erase(parts, "");
  if (!parts.empty() && !is_number(parts.back()))
    parts.pop_back();
  return parts.size() > 1 && std::ranges::all_of(parts, is_number);
}

/// As numpy.savetxt and R's write.table write by default.
bool is_spaced(std::string_view text, const Rows &rows) {
  // R quotes the names, and with another separator the quotes do not pair up.
  if (text.substr(0, text.find_first_of("\r\n")).find("\" \"") != text.npos &&
      std::ranges::all_of(rows, [](const CountedRow &row) { return row.cells.size() == 1; }))
    return true;
  // "1 234" may be one number, so some row must rule that out.
  return 2 * std::ranges::count_if(rows, has_spaced_numbers) >= std::ssize(rows) &&
         std::ranges::any_of(rows, [](const CountedRow &row) {
           return row.numbers == 0 && has_spaced_numbers(row);
         });
}

/// One column with decimal commas looks like two columns under a title. Only a whole number among
/// them tells the two apart.
bool is_one_column_with_commas(std::string_view text, const std::string &path, const Warn &warn) {
  const Rows rows = first_rows(text, ';', 1);
  const auto has_comma = [](const CountedRow &row) {
    return row.cells[0].find(',') != std::string::npos;
  };
  if (rows.size() < 2 || rows[0].numbers > 0 || has_comma(rows[0]))
    return false;
  const auto samples = std::span{rows}.subspan(1);
  if (std::ranges::none_of(samples, has_comma) ||
      !std::ranges::all_of(samples, [](const CountedRow &row) {
        return row.cells.size() == 1 && parse_number(row.cells[0], ',');
      }))
    return false;
  if (!std::ranges::all_of(samples, has_comma))
    return true;
  if (warn)
    warn(fmt::format("{}:{}: the comma in \"{:.40}\" is taken to separate two columns; if it is a "
                     "decimal mark, start the file with the line sep=;",
                     path, samples[0].line, samples[0].cells[0]));
  return false;
}

/// Excel's way to name the separator: a first line such as `sep=;`.
std::optional<char> declared_separator(std::string_view text) {
  const std::string_view line = trim(text.substr(0, text.find_first_of("\r\n")), "\"");
  constexpr std::string_view key = "sep=";
  if (line.size() > key.size() && lower_case(line.substr(0, key.size())) == key)
    return line[key.size()];
  return std::nullopt;
}

size_t commonest_width(const Rows &rows, bool of_numbers) {
  std::map<size_t, size_t> counts;
  size_t best = 0;
  for (const CountedRow &row : rows)
    if (!of_numbers || row.numbers > 0) {
      const size_t width = row.cells.size(), count = ++counts[width];
      if (std::pair{count, width} > std::pair{counts[best], best})
        best = width;
    }
  return best;
}

/// Among rows of words, the one that names `width` columns. Directly below it the data starts, so
/// that a sample of nothing but gaps and words is reported, not taken for the header.
const CountedRow *header_among(std::span<const CountedRow> rows, size_t width) {
  const CountedRow *header = nullptr;
  for (const CountedRow &row : rows) {
    if (row.numbers > 0 || row.cells.size() < width || row.has_gaps())
      continue;
    const bool follows_empty_line = header && row.line > (&row - 1)->line + 1;
    if (!header || header->cells.size() > row.cells.size() ||
        (follows_empty_line && !row.has_repeats()))
      header = &row;
  }
  return header;
}

/// R's write.table gives the column of row numbers no cell in the header. This adds an empty one.
void complete_short_header(Rows &rows, size_t width, const std::string &path, const Warn &warn) {
  CountedRow &header = rows[0];
  if (rows.size() < 3 || header.words < 2 || header.words != header.cells.size() ||
      header.words + 1 != width)
    return;
  size_t next = rows[1].cells[0] == "0" ? 0 : 1;
  for (const CountedRow &row : std::span{rows}.subspan(1))
    if (row.cells[0] != std::to_string(next++))
      return;
  header.cells.emplace(header.cells.begin());
  header.indent = 1;
  if (warn)
    warn(fmt::format("{}: column 1 counts the rows and has no name, so it is left out", path));
}

bool names_column(const CountedRow &row, const std::string &name) {
  return !name.empty() &&
         std::ranges::any_of(row.cells, [wanted = lower_case(trim(name))](const std::string &cell) {
           return lower_case(cell) == wanted;
         });
}

/// Whether it has only names that the model was trained on, with those of one field in their order.
bool has_known_names(const CountedRow &row, std::span<const ColumnNames> fields) {
  std::set<std::string_view> known;
  for (const ColumnNames &names : fields)
    known.insert(names.begin(), names.end());
  const auto is_known = [&](const std::string &cell) {
    return cell.empty() || known.contains(cell);
  };
  return std::ranges::all_of(row.cells, is_known) && !row.has_repeats() &&
         std::ranges::any_of(fields, [&](const ColumnNames &names) {
           return names.size() > 1 && !std::ranges::search(row.cells, names).empty();
         });
}

/// Whether its numbers run `next`, `next` + 1 and so on. pandas names columns so, from 0, if they
/// have no names.
bool counts_columns(const CountedRow &row, size_t next = 0) {
  return row.numbers > 0 && std::ranges::all_of(row.cells, [&](const std::string &cell) {
           return !is_number(cell) || cell == std::to_string(next++);
         });
}

bool has_fraction(const CountedRow &row) {
  return std::ranges::any_of(row.cells, [](const std::string &cell) {
    return is_number(cell) && cell.find_first_of(".,") != std::string::npos;
  });
}

/// For a first row with numbers: whether it differs from those below as only a header would.
bool is_header_with_numbers(std::span<const CountedRow> rows) {
  const CountedRow &first = rows[0];
  if (rows.size() < 2 || first.has_gaps() || first.has_repeats())
    return false;
  if (first.words > first.numbers && first.words > rows[1].words)
    return true;
  const auto below = rows.subspan(1);
  return counts_columns(first) &&
         (first.words > rows[1].words || first.indent > rows[1].indent ||
          std::ranges::none_of(below, &CountedRow::numbers) ||
          (first.numbers >= 3 && std::ranges::all_of(below, has_fraction)));
}

/// Whether it could be a sample, but also the numbers of the columns, or years above measurements.
bool may_be_header(std::span<const CountedRow> rows) {
  const size_t start = std::strtoul(rows[0].cells[rows[0].indent].c_str(), nullptr, 10);
  if (rows.size() < 2 || !counts_columns(rows[0], start))
    return false;
  const bool stands_out = std::ranges::all_of(rows.subspan(1), has_fraction);
  return rows[0].numbers >= 3 ? start == 0 || stands_out : start == 0 && stands_out;
}

const CountedRow *find_header(const Rows &rows, size_t width, const std::string &path,
                              const DataOptions &options) {
  const auto first_full = std::ranges::find_if(
      rows, [&](const CountedRow &row) { return row.numbers > 0 && row.cells.size() == width; });
  const CountedRow *header = nullptr;
  if (first_full != rows.end())
    header = header_among({rows.begin(), first_full}, width);
  if (header && (!header->has_repeats() || names_column(*header, options.label_column)))
    return header;

  if (!header) {
    const auto first = first_full == rows.end() ? rows.begin() : first_full;
    if (names_column(*first, options.label_column))
      return &*first;
    if (first == first_full && (is_header_with_numbers({first, rows.end()}) ||
                                has_known_names(*first, options.column_names)))
      header = &*first;
    else if (may_be_header({first, rows.end()}) && options.warn)
      options.warn(fmt::format("{}:{}: this row is taken as a sample; if it is the header, remove "
                               "it or name the columns in words",
                               path, first->line));
  }
  if (header && options.warn)
    options.warn(fmt::format("{}:{}: this row is taken as the header; if it is a sample, put a "
                             "header above it",
                             path, header->line));
  return header;
}

} // namespace

CsvLayout find_layout(std::string_view text, const std::string &path, const DataOptions &options) {
  const auto declared = declared_separator(text);
  CsvLayout layout{.separator = declared ? *declared : likeliest_separator(text),
                   .first_line = declared ? 2u : 1u};
  Rows rows = first_rows(text, layout.separator, layout.first_line);
  if (!declared && is_spaced(text, rows)) {
    layout.separator = ' ';
    rows = first_rows(text, layout.separator, layout.first_line);
    // A title falls into words here, and must not pass for a wide header.
    std::erase_if(rows, [width = commonest_width(rows, true)](const CountedRow &row) {
      return row.numbers == 0 && row.cells.size() > width;
    });
  } else if (!declared && layout.separator == ',' && commonest_width(rows, true) <= 2 &&
             text.find('"') == text.npos && is_one_column_with_commas(text, path, options.warn)) {
    layout.separator = ';';
    rows = first_rows(text, layout.separator, layout.first_line);
  }
  if (rows.empty())
    return layout;

  accept_other_values(rows);
  layout.has_numbers = std::ranges::any_of(rows, &CountedRow::numbers);
  const size_t width = commonest_width(rows, layout.has_numbers);
  layout.margin = width;
  for (const CountedRow &row : rows)
    if (row.cells.size() == width)
      layout.margin = std::min(layout.margin, row.indent);

  complete_short_header(rows, width, path, options.warn);
  // pandas and R leave the column of row numbers without a name.
  const CountedRow *header = find_header(rows, width, path, options);
  if (header && header->indent <= layout.margin + 1) {
    layout.has_row_index = header->indent > layout.margin;
    layout.margin = header->indent;
    layout.names.assign(header->cells.begin() + header->indent, header->cells.end());
    layout.columns = layout.names.size();
    layout.first_line = header->line + 1;
    return layout;
  }
  layout.columns = width - layout.margin;
  layout.first_line = std::ranges::find_if(rows, [&](const CountedRow &row) {
                        return row.numbers > 0 || row.cells.size() >= width;
                      })->line;
  return layout;
}

} // namespace nntrainer
