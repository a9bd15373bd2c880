#include "nntrainer/base/property.h"

#include <algorithm>

namespace nntrainer {

const Setting *SectionReader::take(std::string_view key, const Rule &rule) {
  known.emplace_back(key);
  const Setting *setting = section.find(key);
  if (!setting && rule.is_required)
    missing.emplace_back(key);
  return setting;
}

void SectionReader::reject(const Setting &setting, const Error &cause) const {
  throw SettingError{fmt::format("{} {} = {}: {}", section.place(setting.key), setting.key,
                                 setting.value, cause.what())};
}

void SectionReader::finish(std::string_view owner) const {
  for (const Setting &setting : section.settings) {
    if (std::ranges::find(known, setting.key) != known.end())
      continue;
    const std::vector<std::string_view> keys{known.begin(), known.end()};
    const std::string hint = did_you_mean(setting.key, keys);
    throw SettingError{fmt::format("{} {} has no property \"{}\"{}", section.place(setting.key),
                                   owner, setting.key,
                                   hint.empty() ? "; it has " + join(known, ", ") : hint)};
  }
  if (!missing.empty())
    fail("{} {} needs {}", section.place(), owner, join(missing, " and "));
}

} // namespace nntrainer
