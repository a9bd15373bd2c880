#pragma once

#include "nntrainer/models/pretrained/pretrained.h"
#include "nntrainer/models/pretrained/weight_views.h"
#include "test/support/files.h"

#include <filesystem>

namespace nntrainer::test {

inline const Warn ignore_warnings = [](const std::string &) {};

inline std::string fixture_path(const std::string &name) {
  return source_path("test/fixtures/llm/" + name);
}

/// A copy of a model from scripts/make_llm_fixtures.py, to be changed.
class ModelFolder : public TempFolder {
public:
  explicit ModelFolder(const std::string &name) {
    std::filesystem::copy(fixture_path(name), path());
  }

  /// Adds members to config.json. Of two with one key, the later counts.
  void configure(std::string_view members) const {
    std::string text = read_file(path("config.json"));
    write("config.json", text.insert(text.rfind('}'), fmt::format(", {}", members)));
  }
  void remove(std::string_view name) const { std::filesystem::remove(path(name)); }
  Pretrained open() const { return open_pretrained(path(), ignore_warnings); }
};

inline std::vector<float> values_of(const HeldTensor &rows) {
  const HeldTensor floats = as_floats(rows);
  return {floats.tensor.values().begin(), floats.tensor.values().end()};
}

} // namespace nntrainer::test
