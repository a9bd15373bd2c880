#include "nntrainer/data/labels.h"

#include "nntrainer/base/text.h"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <map>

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

/// Names such as "3" and "07" keep their own numbers, if all of them fit. Otherwise it is empty.
std::vector<std::string> by_own_numbers(std::span<const std::string> found, size_t count) {
  std::vector<std::string> classes(count);
  for (const std::string &name : found) {
    size_t number = count;
    const char *end = name.data() + name.size();
    if (std::from_chars(name.data(), end, number).ptr != end || number >= count ||
        !classes[number].empty())
      return {};
    classes[number] = name;
  }
  for (size_t number = 0; number < count; ++number)
    if (classes[number].empty())
      classes[number] = std::to_string(number);
  return classes;
}

/// macOS spells "é" as two code points, and other systems as one. Empty if it is not UTF-8.
std::string composed(const std::string &name) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void *)> text{
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t *>(name.c_str())), std::free};
  return text ? reinterpret_cast<const char *>(text.get()) : "";
}

std::vector<std::string> distinct_sorted(std::vector<std::string> names, const std::string &path) {
  std::ranges::transform(names, names.begin(), composed);
  if (std::ranges::count(names, "") > 0)
    fail("{}: a class name is not UTF-8 text; save it in that encoding", path);
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

/// "a" and "A" may well be two classes, so they are not joined.
void warn_of_twins(std::span<const std::string> classes, const std::string &path,
                   const Warn &warn) {
  std::map<std::string, std::string_view> spellings;
  for (const std::string &name : classes)
    if (const auto [twin, is_new] = spellings.emplace(lower_case(name), name); !is_new)
      return warn(fmt::format("{}: \"{}\" and \"{}\" differ only in letter case, and count as two "
                              "classes",
                              path, twin->second, name));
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

std::vector<std::string> number_classes(std::vector<std::string> found, const std::string &path,
                                        const Field &label, const DataOptions &options) {
  const size_t count = class_count(label);
  found = distinct_sorted(std::move(found), path);
  if (options.class_names.empty() && options.warn)
    warn_of_twins(found, path, options.warn);
  const auto &classes = options.class_names.empty() ? found : options.class_names;
  if (classes.size() > count)
    fail("{}: there are {} classes ({}), but {} has outputs for {}", path, classes.size(),
         list_of(classes), label.name, count);
  if (!options.class_names.empty())
    return classes;
  if (auto numbered = by_own_numbers(found, count); !numbered.empty())
    return numbered;
  if (found.size() < count && options.warn)
    options.warn(fmt::format("{}: {} has outputs for {} classes, but the data names only {} ({}), "
                             "numbered from 0 in that order",
                             path, label.name, count, found.size(), list_of(found)));
  return found;
}

size_t class_number(const std::string &name, std::span<const std::string> classes) {
  const std::string wanted = composed(name);
  auto found = std::ranges::find(classes, wanted);
  if (found == classes.end() && std::ranges::count(classes, lower_case(wanted), lower_case) == 1)
    found = std::ranges::find(classes, lower_case(wanted), lower_case);
  if (found == classes.end())
    fail("the model has no class \"{:.60}\"; it has {}", name, list_of(classes));
  return static_cast<size_t>(found - classes.begin());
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
