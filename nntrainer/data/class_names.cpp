#include "nntrainer/data/class_names.h"

#include "nntrainer/base/text.h"
#include "nntrainer/data/labels.h"

#include <utf8proc.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>

namespace nntrainer {
namespace {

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
std::string composed(const std::string &name, int more_options = 0) {
  const int options = UTF8PROC_NULLTERM | UTF8PROC_STABLE | UTF8PROC_COMPOSE | more_options;
  utf8proc_uint8_t *result = nullptr;
  if (utf8proc_map(reinterpret_cast<const utf8proc_uint8_t *>(name.c_str()), 0, &result,
                   static_cast<utf8proc_option_t>(options)) == UTF8PROC_ERROR_NOMEM)
    throw std::bad_alloc{};
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void *)> text{result, std::free};
  return text ? reinterpret_cast<const char *>(text.get()) : "";
}

std::vector<std::string> distinct_sorted(std::vector<std::string> names, const std::string &path) {
  for (std::string &name : names)
    name = composed(name);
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
    if (const auto [twin, is_new] = spellings.emplace(folded(name), name); !is_new)
      return warn(fmt::format("{}: \"{}\" and \"{}\" differ only in letter case, and count as two "
                              "classes",
                              path, twin->second, name));
}

} // namespace

std::string folded(const std::string &name) {
  const std::string text = composed(name, UTF8PROC_CASEFOLD);
  return text.empty() ? lower_case(name) : text;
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
  if (found == classes.end() && std::ranges::count(classes, folded(wanted), folded) == 1)
    found = std::ranges::find(classes, folded(wanted), folded);
  if (found == classes.end())
    fail("the model has no class \"{:.60}\"; it has {}", name, list_of(classes));
  return static_cast<size_t>(found - classes.begin());
}

} // namespace nntrainer
