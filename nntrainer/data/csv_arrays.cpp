#include "nntrainer/data/csv_arrays.h"

#include "nntrainer/base/text.h"
#include "nntrainer/data/array_dataset.h"
#include "nntrainer/data/class_names.h"
#include "nntrainer/data/csv_number.h"
#include "nntrainer/data/csv_table.h"
#include "nntrainer/data/labels.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace nntrainer {
namespace {

using Columns = std::vector<size_t>;

/// Some columns of a table, as numbers.
struct Cells {
  size_t width;
  std::vector<float> values;
  std::vector<size_t> lines;
};

class CsvArray final : public Array {
public:
  CsvArray(const std::string &path, Cells read)
      : Array{path, read.lines.size(), {read.width}}, cells{std::move(read)} {}

  void read(size_t index, float *into) const override {
    std::copy_n(&cells.values[index * cells.width], cells.width, into);
  }

  std::string place(size_t index) const override {
    return fmt::format("{}:{}", name, cells.lines[index]);
  }

private:
  Cells cells;
};

void add_numbers(Arrays &arrays, const CsvTable &table, std::span<const size_t> columns) {
  Cells cells{columns.size()};
  table.for_each_row([&](const CsvRow &row) {
    for (size_t column : columns)
      cells.values.push_back(table.number(row, column));
    cells.lines.push_back(row.line);
  });
  arrays.fields.push_back(std::make_unique<CsvArray>(table.path(), std::move(cells)));
}

struct WordUse {
  size_t line, column; ///< of its first cell
  size_t count = 0;
};
using Words = std::map<std::string, WordUse>;

Words words_in(const CsvTable &table, std::span<const size_t> columns) {
  Words words;
  table.for_each_row([&](const CsvRow &row) {
    for (size_t column : columns)
      ++words.try_emplace(table.word(row, column), WordUse{row.line, column}).first->second.count;
  });
  return words;
}

/// One word among several numbers, such as "n/a", is a bad cell rather than the name of a class.
bool are_class_names(const Words &words, const DataOptions &options) {
  size_t numbers = 0, known = 0;
  for (const auto &[word, use] : words) {
    numbers += is_number(word);
    known += std::ranges::count(options.class_names, word);
  }
  return known == words.size() || words.size() - numbers > (numbers > 1 ? 1 : 0);
}

/// A file of nothing but words shows its header only by having one row too many.
size_t drop_header_word(Words &words, size_t samples) {
  size_t cells = 0;
  auto first = words.begin();
  for (auto word = words.begin(); word != words.end(); ++word) {
    cells += word->second.count;
    if (word->second.line < first->second.line)
      first = word;
  }
  if (cells != samples + 1 || first->second.count > 1)
    return 0;
  const size_t line = first->second.line;
  words.erase(first);
  return line;
}

/// Only the model's first label has named classes.
void add_first_label(Arrays &arrays, const CsvTable &table, std::span<const size_t> columns,
                     const Field &label, const DataOptions &options) {
  const bool is_classes = columns.size() == label_rows(label) && class_count(label) > 1;
  Words words = is_classes ? words_in(table, columns) : Words{};
  if (words.empty() || !are_class_names(words, options)) {
    // As in MNIST's tables, whose label comes first and whose last pixel is always 0.
    if (words.size() == 1 && words.begin()->second.count > 1 && table.columns() > 1 &&
        options.label_column.empty() && options.warn)
      options.warn(fmt::format("{}: the label is {} in every row; is it in another column?",
                               table.path(), words.begin()->first));
    return add_numbers(arrays, table, columns);
  }
  const size_t header_line = table.has_numbers() || table.columns() > 1
                                 ? 0
                                 : drop_header_word(words, arrays.fields[0]->samples);

  std::vector<std::string> found;
  for (const auto &[word, use] : words) {
    check_encoding(word, table.place(use.line, use.column));
    found.push_back(word);
  }
  arrays.class_names = number_classes(found, table.path(), label, options);

  std::map<std::string_view, float> numbers;
  for (const auto &entry : words)
    numbers[entry.first] = at_place(table.place(entry.second.line, entry.second.column) + ":", [&] {
      return static_cast<float>(class_number(entry.first, arrays.class_names));
    });
  Cells cells{columns.size()};
  table.for_each_row([&](const CsvRow &row) {
    if (row.line == header_line)
      return;
    for (size_t column : columns)
      cells.values.push_back(numbers.at(table.word(row, column)));
    cells.lines.push_back(row.line);
  });
  arrays.fields.push_back(std::make_unique<CsvArray>(table.path(), std::move(cells)));
}

void add_field(Arrays &arrays, const CsvTable &table, std::span<const size_t> columns,
               const SampleFormat &format, const DataOptions &options) {
  if (arrays.fields.size() == format.inputs.size())
    add_first_label(arrays, table, columns, format.labels[0], options);
  else
    add_numbers(arrays, table, columns);
}

Columns all_columns(const CsvTable &table) {
  Columns columns(table.columns());
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

Columns columns_called(const CsvTable &table, std::string_view name) {
  const std::string wanted = folded(std::string{trim(name)});
  Columns found;
  for (size_t column = 0; column < table.column_names().size(); ++column)
    if (folded(table.column_names()[column]) == wanted)
      found.push_back(column);
  return found;
}

/// The column of that name, or else those of a list of names between commas.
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

/// Without a name for it the label is the last column, though the header may suggest another.
void warn_of_label_among(const CsvTable &table, size_t inputs, const Warn &warn) {
  for (std::string_view name : {"label", "class", "target"})
    for (size_t column : columns_called(table, name))
      if (column < inputs)
        warn(
            fmt::format("{}: the column \"{}\" is read as an input; if it is the label, name it as "
                        "the label column",
                        table.path(), table.column_names()[column]));
}

size_t sum(std::span<const size_t> counts) {
  return std::accumulate(counts.begin(), counts.end(), size_t{0});
}

Columns input_widths(const SampleFormat &format) {
  Columns widths;
  for (const Field &input : format.inputs)
    widths.push_back(input.shape.elements());
  return widths;
}

/// The columns that each label may take: class numbers for all, for classes only, or for none.
std::vector<Columns> possible_label_widths(const SampleFormat &format) {
  std::vector<Columns> choices(3);
  for (const Field &label : format.labels) {
    const size_t numbered = label_rows(label), whole = label.shape.elements();
    choices[0].push_back(numbered);
    choices[1].push_back(label.kind == LabelKind::Classes ? numbered : whole);
    choices[2].push_back(whole);
  }
  return choices;
}

/// How many columns each input takes and then each label, if they are read.
Columns field_widths(const CsvTable &table, size_t named_labels, const SampleFormat &format,
                     const DataOptions &options) {
  Columns widths = input_widths(format);
  const size_t inputs = sum(widths);
  const size_t labels =
      named_labels ? named_labels : table.columns() - std::min(inputs, table.columns());
  const auto choices = possible_label_widths(format);
  const auto fitting = std::ranges::find(choices, labels, [](const Columns &c) { return sum(c); });

  if (inputs + labels == table.columns()) {
    if (reads_labels(format, options) && fitting != choices.end()) {
      widths.insert(widths.end(), fitting->begin(), fitting->end());
      return widths;
    }
    if (!reads_labels(format, options) && (labels <= 1 || named_labels || fitting != choices.end()))
      return widths;
  }
  const size_t fewest = sum(choices.front()), most = sum(choices.back());
  fail("{}: the table has {}{}, but the model takes {} for its inputs and {} for its labels{}",
       table.path(), count_of(table.columns(), "column"),
       named_labels ? fmt::format(" ({} named as labels)", named_labels) : "", inputs,
       fewest == most ? std::to_string(most) : fmt::format("{} or {}", fewest, most),
       format.labels.empty() ? "" : flatten_hint(format.labels[0]));
}

} // namespace

Arrays open_csv(const std::string &path, const SampleFormat &format, const DataOptions &options) {
  const CsvTable table{path, options};
  if (!table.has_numbers()) {
    table.for_each_row([](const CsvRow &) {}); // reports an unclosed quote
    fail("{}: there are no samples: no row has numbers between commas, semicolons or tabs", path);
  }
  const size_t inputs = sum(input_widths(format));
  const bool has_only_inputs = !options.needs_labels && table.columns() == inputs &&
                               columns_called(table, options.label_column).empty();
  const Columns named = options.label_column.empty() || has_only_inputs
                            ? Columns{}
                            : named_columns(table, options.label_column);
  const Columns widths = field_widths(table, named.size(), format, options);
  if (!reads_labels(format, options) && named.empty() && table.columns() > inputs && options.warn)
    options.warn(fmt::format("{}: the inputs are taken to be the first {} of the {} columns", path,
                             inputs, table.columns()));
  if (named.empty() && options.warn)
    warn_of_label_among(table, inputs, options.warn);

  Columns order = all_columns(table);
  std::erase_if(order, [&](size_t column) { return std::ranges::count(named, column) > 0; });
  order.insert(order.end(), named.begin(), named.end());
  Arrays arrays;
  std::span<const size_t> rest{order};
  for (size_t width : widths) {
    add_field(arrays, table, rest.first(width), format, options);
    rest = rest.subspan(width);
  }
  return arrays;
}

void add_csv(Arrays &arrays, const std::string &path, const SampleFormat &format,
             const DataOptions &options) {
  const CsvTable table{path, options};
  const bool is_named =
      arrays.fields.size() == format.inputs.size() && !options.label_column.empty();
  add_field(arrays, table,
            is_named ? named_columns(table, options.label_column) : all_columns(table), format,
            options);
}

} // namespace nntrainer
