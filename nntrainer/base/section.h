#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nntrainer {

/// One `key = value`, still as text. Keys are lower case.
struct Setting {
  std::string key;
  std::string value;
  size_t line = 0; ///< 0 if it did not come from a file
};

/// A named group of settings: an INI section, or its twin made by a program.
struct Section {
  std::string name;
  std::vector<Setting> settings;
  std::string file; ///< where it was read, for messages
  size_t line = 0;

  const Setting *find(std::string_view key) const;
  /// Replaces the key's value, or adds the key.
  void set(std::string_view key, std::string value);
  void erase(std::string_view key);

  /// `net.ini:12: [fc1]`, with the line of `key` if it has one and otherwise the section's.
  std::string place(std::string_view key = {}) const;
};

} // namespace nntrainer
