#include "nntrainer/base/section.h"

#include <fmt/core.h>

#include <algorithm>

namespace nntrainer {

const Setting *Section::find(std::string_view key) const {
  const auto found = std::ranges::find(settings, key, &Setting::key);
  return found == settings.end() ? nullptr : &*found;
}

void Section::set(std::string_view key, std::string value) {
  Setting setting{std::string{key}, std::move(value)};
  if (const auto found = std::ranges::find(settings, key, &Setting::key); found != settings.end())
    *found = std::move(setting);
  else
    settings.push_back(std::move(setting));
}

void Section::erase(std::string_view key) {
  std::erase_if(settings, [&](const Setting &setting) { return setting.key == key; });
}

std::string Section::place(std::string_view key) const {
  const Setting *setting = find(key);
  const size_t at = setting ? setting->line : line;
  if (file.empty())
    return fmt::format("[{}]", name);
  if (at == 0)
    return fmt::format("{}: [{}]", file, name);
  return fmt::format("{}:{}: [{}]", file, at, name);
}

} // namespace nntrainer
