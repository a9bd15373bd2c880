#include "nntrainer/data/csv_columns.h"

#include "nntrainer/base/text.h"
#include "nntrainer/data/array_dataset.h"
#include "nntrainer/data/labels.h"

#include <algorithm>
#include <numeric>

namespace nntrainer {
namespace {

Columns columns_except(const CsvTable &table, std::initializer_list<Columns> taken) {
  std::vector<bool> is_taken(table.columns());
  for (const Columns &columns : taken)
    for (size_t column : columns)
      is_taken[column] = true;
  Columns rest;
  for (size_t column = 0; column < table.columns(); ++column)
    if (!is_taken[column])
      rest.push_back(column);
  return rest;
}

/// What the model calls the columns of `count` fields from `first` on, if it knows them all.
ColumnNames known_names(size_t first, size_t count, const SampleFormat &format,
                        const DataOptions &options) {
  ColumnNames all;
  for (size_t field = first; field < first + count; ++field) {
    if (field >= options.column_names.size() || options.column_names[field].empty())
      return {};
    const ColumnNames &names = options.column_names[field];
    // The description may have changed since.
    if (field < format.inputs.size() && names.size() != format.inputs[field].shape.elements())
      return {};
    all.insert(all.end(), names.begin(), names.end());
  }
  return all;
}

/// The label's columns if the caller or else the model names them.
Columns label_columns(const CsvTable &table, std::string_view list, const KnownColumns &known) {
  const Columns named = list.empty() ? Columns{} : named_columns(table, list);
  return known.are_all_there() &&
                 (named.empty() || std::ranges::is_permutation(named, known.places))
             ? known.places
             : named;
}

void warn_of_left_out(const CsvTable &table, const Columns &columns, const Warn &warn) {
  if (!columns.empty() && warn)
    warn(fmt::format("{}: left out {}, which the model was not trained on", table.path(),
                     list_of(header_names(table, columns))));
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
Columns field_widths(const CsvTable &table, size_t columns, size_t named_labels,
                     const SampleFormat &format, const DataOptions &options) {
  Columns widths = input_widths(format);
  const size_t inputs = sum(widths);
  const size_t labels = named_labels ? named_labels : columns - std::min(inputs, columns);
  const auto choices = possible_label_widths(format);
  const auto fitting = std::ranges::find(choices, labels, [](const Columns &c) { return sum(c); });

  if (inputs + labels == columns) {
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

/// The inputs by their names, and then the labels, if they are read.
Columns order_by_name(const CsvTable &table, const Columns &inputs, const Columns &labels,
                      bool reads_labels, const Warn &warn) {
  if (const auto both = std::ranges::find_first_of(labels, inputs); both != labels.end())
    fail("{}: \"{:.40}\" is named as the label, but the model was trained on it as an input",
         table.path(), table.column_names()[*both]);
  Columns order = inputs;
  if (!reads_labels)
    return order;
  const Columns rest = columns_except(table, {inputs, labels});
  if (!labels.empty())
    warn_of_left_out(table, rest, warn);
  std::ranges::copy(labels.empty() ? rest : labels, std::back_inserter(order));
  return order;
}

/// The columns as they stand, but with the labels last.
Columns order_by_position(const CsvTable &table, const KnownColumns &inputs, const Columns &labels,
                          const Warn &warn) {
  Columns order = columns_except(table, {labels});
  inputs.check(table, std::span{order}.first(std::min(inputs.names.size(), order.size())), warn);
  order.insert(order.end(), labels.begin(), labels.end());
  return order;
}

} // namespace

std::vector<Columns> columns_of_fields(const CsvTable &table, const SampleFormat &format,
                                       const DataOptions &options) {
  ColumnFinder finder{table};
  const KnownColumns inputs = finder.take(known_names(0, format.inputs.size(), format, options));
  const KnownColumns labels =
      finder.take(known_names(format.inputs.size(), format.labels.size(), format, options));
  const size_t count = sum(input_widths(format));
  const bool is_labelled = reads_labels(format, options), by_name = inputs.are_all_there();
  const bool has_only_inputs = !options.needs_labels && (by_name || table.columns() == count) &&
                               columns_called(table, options.label_column).empty();
  const Columns named = label_columns(table, has_only_inputs ? "" : options.label_column, labels);

  const Columns order = by_name
                            ? order_by_name(table, inputs.places, named, is_labelled, options.warn)
                            : order_by_position(table, inputs, named, options.warn);
  const Columns widths = field_widths(table, order.size(),
                                      by_name && !is_labelled ? 0 : named.size(), format, options);
  if (named.empty() && is_labelled && labels.names.size() == order.size() - count)
    labels.check(table, std::span{order}.subspan(count), options.warn);
  if (named.empty() && !by_name && options.warn) {
    if (!is_labelled && table.columns() > count)
      options.warn(fmt::format("{}: the inputs are taken to be the first {} of the {} columns",
                               table.path(), count, table.columns()));
    warn_of_label_among(table, count, options.warn);
  }

  std::vector<Columns> fields;
  for (std::span<const size_t> rest{order}; size_t width : widths) {
    fields.emplace_back(rest.begin(), rest.first(width).end());
    rest = rest.subspan(width);
  }
  return fields;
}

Columns columns_of_field(const CsvTable &table, size_t field, const SampleFormat &format,
                         const DataOptions &options) {
  const KnownColumns known = ColumnFinder{table}.take(known_names(field, 1, format, options));
  if (field == format.inputs.size() && !options.label_column.empty())
    return label_columns(table, options.label_column, known);
  if (known.are_all_there()) {
    warn_of_left_out(table, columns_except(table, {known.places}), options.warn);
    return known.places;
  }
  Columns all = columns_except(table, {});
  // A label may come as a class number in one file, and one-hot in another.
  if (field < format.inputs.size() || all.size() == known.names.size())
    known.check(table, all, options.warn);
  return all;
}

} // namespace nntrainer
