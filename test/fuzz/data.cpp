#include "nntrainer/data/dataset.h"
#include "test/fuzz/parsers.h"

#include <algorithm>

namespace nntrainer::fuzz {
namespace {

constexpr size_t most_samples_read = 50;

struct Use {
  Field input, label;
  DataOptions options;
};

const Warn ignore = [](const std::string &) {};

const Use uses[] = {
    {{"x", {1, 1, 1, 4}}, {"y", {1, 1, 1, 3}, LabelKind::Classes}, {.warn = ignore}},
    {{"x", {1, 3, 2, 2}}, {"y", {1, 1, 1, 1}, LabelKind::Binary}, {.needs_labels = false}},
    {{.name = "x", .shape = {1, 3, 2, 2}, .fit = {Resize::Cover, 0.8f}}, {"y", {1, 1, 1, 2}}},
    {{.name = "x", .shape = {1, 1, 1, 2}, .holds_indices = true},
     {"y", {1, 1, 2, 3}, LabelKind::Classes},
     {.label_column = "label,kind", .class_names = {"a", "b", "c"}, .warn = ignore}},
    {{"x", {1, 1, 1, 4}},
     {"y", {1, 1, 1, 3}, LabelKind::Classes},
     {.warn = ignore, .column_names = {{"d", "a", "b", "c"}, {"label"}}}},
    {{"x", {1, 1, 1, 2}},
     {"y", {1, 1, 1, 2}},
     {.needs_labels = false,
      .label_column = "kind",
      .warn = ignore,
      .column_names = {{"a", "a"}, {"label", "kind"}}}}};

void read_samples(std::span<const std::string> paths, const Use &use) {
  const auto data = open_dataset(paths, {{use.input}, {use.label}}, use.options);
  std::vector<float> input(use.input.shape.elements()), label(use.label.shape.elements());
  float *const fields[] = {input.data(), label.data()};
  for (size_t index = data->size() - std::min(data->size(), most_samples_read);
       index < data->size(); ++index) {
    data->read(index, std::span{fields}.first(data->has_labels() ? 2 : 1));
    data->place(index);
  }
}

/// It refuses the files if they suit none of the uses.
void read_data(const Input &input, const std::string &extension) {
  std::vector paths{input.path("x" + extension)};
  if (input.has("y" + extension))
    paths.push_back(input.path("y" + extension));
  std::vector<std::string> refusals;
  for (const Use &use : uses) {
    try {
      read_samples(paths, use);
    } catch (const Error &error) {
      refusals.emplace_back(error.what());
    }
  }
  if (refusals.size() == std::size(uses))
    fail("{}", join(refusals, "\n"));
}

} // namespace

void read_idx(const Input &input) { read_data(input, ".idx"); }
void read_npy(const Input &input) { read_data(input, ".npy"); }
void read_csv(const Input &input) { read_data(input, ".csv"); }

} // namespace nntrainer::fuzz
