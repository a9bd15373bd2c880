#include "nntrainer/data/csv_arrays.h"

#include "nntrainer/data/class_names.h"
#include "nntrainer/data/csv_columns.h"
#include "nntrainer/data/csv_number.h"
#include "nntrainer/data/labels.h"

#include <algorithm>
#include <map>

namespace nntrainer {
namespace {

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
  arrays.fields.back()->column_names = header_names(table, columns);
}

} // namespace

Arrays open_csv(const std::string &path, const SampleFormat &format, const DataOptions &options) {
  const CsvTable table{path, options};
  if (!table.has_numbers()) {
    table.for_each_row([](const CsvRow &) {}); // reports an unclosed quote
    fail("{}: there are no samples: no row has numbers between commas, semicolons or tabs", path);
  }
  Arrays arrays;
  for (const Columns &columns : columns_of_fields(table, format, options))
    add_field(arrays, table, columns, format, options);
  return arrays;
}

void add_csv(Arrays &arrays, const std::string &path, const SampleFormat &format,
             const DataOptions &options) {
  const CsvTable table{path, options};
  add_field(arrays, table, columns_of_field(table, arrays.fields.size(), format, options), format,
            options);
}

} // namespace nntrainer
