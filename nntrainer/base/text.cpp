#include "nntrainer/base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace nntrainer {
namespace {

/// Edit distance in which swapping two neighbours, the commonest typo, counts once.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> before(b.size() + 1), last(b.size() + 1), row(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], before[j - 2] + 1);
    }
    before.swap(last);
    last.swap(row);
  }
  return last[b.size()];
}

} // namespace

std::string lower_case(std::string_view text) {
  std::string lower{text};
  for (char &c : lower)
    if (c >= 'A' && c <= 'Z')
      c = static_cast<char>(c - 'A' + 'a');
  return lower;
}

std::string_view trim(std::string_view text, std::string_view padding) {
  const size_t first = text.find_first_not_of(padding);
  if (first == std::string_view::npos)
    return text.substr(0, 0); // fmt would pass a null view to memcpy
  return text.substr(first, text.find_last_not_of(padding) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end; (end = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(trim(text.substr(0, end)));
    text.remove_prefix(end + 1);
  }
  parts.push_back(trim(text));
  return parts;
}

std::string join(std::span<const std::string_view> parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string join(std::span<const std::string> parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string did_you_mean(std::string_view name, std::span<const std::string_view> known) {
  constexpr size_t longest_compared = 64;
  name = name.substr(0, longest_compared);
  std::string_view nearest;
  size_t least = SIZE_MAX;
  for (std::string_view candidate : known) {
    const std::string_view compared = candidate.substr(0, longest_compared);
    const size_t distance = edit_distance(name, compared);
    const bool overlaps = std::min(name.size(), compared.size()) >= 3 &&
                          (compared.find(name) != std::string_view::npos ||
                           name.find(compared) != std::string_view::npos);
    if (distance < least && (overlaps || 2 * distance <= std::max(name.size(), compared.size()))) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : fmt::format("; did you mean \"{}\"?", nearest);
}

std::string count_of(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

} // namespace nntrainer
