#include "nntrainer/data/array_dataset.h"

#include "nntrainer/base/text.h"
#include "nntrainer/data/labels.h"

#include <algorithm>

namespace nntrainer {
namespace {

// Up to these sizes, reading every label ahead of training takes about a second at most.
constexpr size_t most_labels_checked = size_t{1} << 21;
constexpr size_t most_label_values_checked = size_t{1} << 26;

std::vector<size_t> without_ones(std::vector<size_t> axes) {
  std::erase(axes, 1);
  return axes;
}

std::string sample_text(const Array &array) {
  std::vector<std::string> sizes;
  sizes.reserve(array.axes.size());
  for (size_t size : array.axes)
    sizes.push_back(std::to_string(size));
  return count_of(array.values(), "value") +
         (sizes.size() > 1 ? fmt::format(" ({})", join(sizes, ":")) : "");
}

/// For an array with as many values as the field: whether it is h:w:c rather than c:h:w.
bool has_channels_last(const Array &array, const Field &field) {
  const size_t c = field.shape[1], h = field.shape[2], w = field.shape[3];
  const auto given = without_ones(array.axes), planar = without_ones({c, h, w});
  if (given == planar)
    return false;
  if (given == without_ones({h, w, c}))
    return true;
  if (std::ranges::is_permutation(given, planar))
    fail("{}: a sample has {}, but {} takes {}; transpose the array", array.name,
         sample_text(array), field.name, field.shape.sample_text());
  return false;
}

/// Reads an array's samples in the form that a field takes.
class FieldReader {
public:
  FieldReader(std::unique_ptr<Array> source, const Field &field, bool is_label)
      : array{std::move(source)}, field{field}, is_label{is_label} {
    const size_t elements = field.shape.elements();
    if (array->values() == elements) {
      if (has_channels_last(*array, field))
        interleaved.resize(elements);
    } else if (!is_label) {
      fail("{}: a sample has {}, but the input {} takes {} ({})", array->name, sample_text(*array),
           field.name, elements, field.shape.sample_text());
    } else if (array->values() != label_rows(field)) {
      fail("{}: a label has {}, but {} takes {} ({}){}{}", array->name, sample_text(*array),
           field.name, elements, field.shape.sample_text(),
           elements > 1 ? " or " + count_of(label_rows(field), "class number") : "",
           flatten_hint(field));
    }
  }

  const Array &source() const { return *array; }

  void read(size_t index, float *into) const {
    if (interleaved.empty())
      array->read(index, into);
    else
      read_transposed(index, into);
    if (!is_label)
      return;
    // Not at_place, which would build the place's text for every sample.
    try {
      complete_label(field, array->values(), into);
    } catch (const Error &error) {
      fail("{}: {}", array->place(index), error.what());
    }
  }

  void check_labels_if_cheap() const {
    if (!is_label || array->samples > most_labels_checked ||
        array->samples * field.shape.elements() > most_label_values_checked)
      return;
    std::vector<float> label(field.shape.elements());
    for (size_t index = 0; index < array->samples; ++index)
      read(index, label.data());
  }

private:
  void read_transposed(size_t index, float *into) const {
    array->read(index, interleaved.data());
    const size_t channels = field.shape[1];
    for (size_t channel = 0; channel < channels; ++channel)
      for (size_t at = channel; at < interleaved.size(); at += channels)
        *into++ = interleaved[at];
  }

  std::unique_ptr<Array> array;
  Field field;
  bool is_label;
  mutable std::vector<float> interleaved;
};

class ArrayDataset final : public Dataset {
public:
  ArrayDataset(Arrays arrays, const SampleFormat &format)
      : inputs{format.inputs.size()}, classes{std::move(arrays.class_names)} {
    for (auto &array : arrays.fields) {
      const Array &first = readers.empty() ? *array : readers[0].source();
      if (array->samples == 0)
        fail("{}: there are no samples", array->name);
      if (array->samples != first.samples)
        fail("{} has {}, but {} has {}", array->name, count_of(array->samples, "sample"),
             first.name, first.samples);
      const size_t at = readers.size();
      readers.emplace_back(std::move(array),
                           at < inputs ? format.inputs[at] : format.labels[at - inputs],
                           at >= inputs);
    }
    for (const FieldReader &reader : readers)
      reader.check_labels_if_cheap();
  }

  size_t size() const override { return readers[0].source().samples; }
  bool has_labels() const override { return readers.size() > inputs; }
  std::string place(size_t index) const override { return readers[0].source().place(index); }
  std::vector<std::string> class_names() const override { return classes; }

  std::vector<ColumnNames> column_names() const override {
    std::vector<ColumnNames> names;
    names.reserve(readers.size());
    for (const FieldReader &reader : readers)
      names.push_back(reader.source().column_names);
    return names;
  }

  void read(size_t index, std::span<float *const> fields) const override {
    for (size_t i = 0; i < std::min(readers.size(), fields.size()); ++i)
      readers[i].read(index, fields[i]);
  }

private:
  size_t inputs;
  std::vector<std::string> classes;
  std::vector<FieldReader> readers;
};

} // namespace

size_t arrays_to_read(size_t given, std::string_view noun, const SampleFormat &format,
                      const DataOptions &options) {
  const size_t inputs = format.inputs.size(), all = inputs + format.labels.size();
  // A model that is loaded only to predict may not know how many labels it was trained on.
  if (!options.needs_labels && (given == inputs || (given > inputs && format.labels.empty())))
    return inputs;
  if (given == all)
    return options.needs_labels ? all : inputs;
  fail("got {}, but the model takes {} and {}; give one {} for each, the inputs first",
       count_of(given, noun), count_of(inputs, "input"), count_of(all - inputs, "label"), noun);
}

std::unique_ptr<Dataset> array_dataset(Arrays arrays, const SampleFormat &format) {
  if (arrays.fields.empty())
    fail("the model has no input to read data for");
  return std::make_unique<ArrayDataset>(std::move(arrays), format);
}

} // namespace nntrainer
