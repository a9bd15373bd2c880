#include "nntrainer/data/labels.h"

#include "nntrainer/base/text.h"

#include <algorithm>
#include <cmath>

namespace nntrainer {
namespace {

/// The last axis, or all of a column such as 10:1:1.
size_t row_width(const Field &label) {
  if (label.kind == LabelKind::Tokens)
    return 1;
  const size_t elements = label.shape.elements();
  return std::ranges::count(label.shape, elements) > 0 ? elements : label.shape.back();
}

void check_range(const Field &label, float value) {
  if (!std::isfinite(value))
    fail("the label of {} holds {}; every value must be finite", label.name, value);
  if (label.kind != LabelKind::Values && label.kind != LabelKind::Tokens &&
      (value < 0 || value > 1))
    fail("the label {} is out of range: {} takes {} from 0 to 1", value, label.name,
         count_of(label.shape.elements(), "value"));
}

} // namespace

size_t label_rows(const Field &label) { return label.shape.elements() / row_width(label); }

size_t class_count(const Field &label) {
  return label.kind == LabelKind::Binary ? std::max<size_t>(row_width(label), 2) : row_width(label);
}

void complete_label(const Field &label, size_t given, float *values) {
  const size_t width = label.shape.elements() / given;
  if (width == 1) {
    for (float value : std::span{values, given})
      check_range(label, value);
    return;
  }
  // From the last row down, so that no row overwrites a number that is still to be read.
  for (size_t row = given; row-- > 0;) {
    const float number = values[row];
    if (number != std::floor(number))
      fail("the label {} is not a whole number: {} takes a class from 0 to {}", number, label.name,
           width - 1);
    if (number < 0 || number >= static_cast<float>(width))
      fail("the label {} is out of range: {} has {} classes, numbered 0 to {}", number, label.name,
           width, width - 1);
    std::fill_n(values + row * width, width, 0.f);
    values[row * width + static_cast<size_t>(number)] = 1;
  }
}

std::string list_of(std::span<const std::string> names) {
  constexpr size_t most_shown = 12;
  std::vector<std::string> shown;
  for (const std::string &name : names.first(std::min(names.size(), most_shown)))
    shown.push_back(fmt::format("\"{:.40}\"", name));
  if (names.size() > most_shown)
    shown.emplace_back("...");
  return join(shown, ", ");
}

std::string flatten_hint(const Field &label) {
  if (label_rows(label) == 1 || label.kind == LabelKind::Tokens)
    return "";
  return fmt::format("; the label of {} has {} rows: is a flatten layer missing?", label.name,
                     label_rows(label));
}

} // namespace nntrainer
