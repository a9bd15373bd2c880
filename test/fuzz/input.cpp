#include "test/fuzz/input.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

namespace nntrainer::fuzz {
namespace {

constexpr std::string_view opening = "\n==> ", closing = " <==\n";
constexpr size_t most_filling = size_t{1} << 20;
/// A small positive number in every float type.
constexpr char filler = 0x30;

/// Takes the text up to `end`, and drops that too.
std::string_view take_until(std::string_view &rest, std::string_view end) {
  const std::string_view taken = rest.substr(0, rest.find(end));
  rest.remove_prefix(std::min(taken.size() + end.size(), rest.size()));
  return taken;
}

} // namespace

Input::Input(std::string_view bytes, std::span<const std::string_view> names) {
  if (const std::string_view first = take_until(bytes, opening); !first.empty())
    add(names.front(), first, 0);
  while (!bytes.empty()) {
    std::string_view title = take_until(bytes, closing);
    const std::string_view name = take_until(title, " +"), content = take_until(bytes, opening);
    size_t filling = 0;
    std::from_chars(title.begin(), title.end(), filling);
    if (std::ranges::count(names, name) > 0)
      add(name, content, std::min(filling, most_filling));
  }
}

void Input::add(std::string_view name, std::string_view content, size_t filling) const {
  std::string whole{content};
  // A header alone gets its length, which a mutation would seldom keep right.
  if (const uint64_t size = content.size(); name.ends_with(".safetensors") && filling > 0)
    whole.insert(0, reinterpret_cast<const char *>(&size), sizeof size);
  folder.write(name, whole.append(filling, filler));
}

bool Input::has(std::string_view name) const { return std::filesystem::exists(path(name)); }

std::string Input::text(std::string_view name) const {
  return has(name) ? test::read_file(path(name)) : "";
}

std::string Input::file(std::string_view name, std::string_view content, size_t filling) {
  return fmt::format("{}{} +{}{}{}", opening, name, filling, closing, content);
}

} // namespace nntrainer::fuzz
