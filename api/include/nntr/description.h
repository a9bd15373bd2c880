#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace nntr {

/// Keys and their values, as in an INI section.
using Settings = std::map<std::string, std::string>;

/// What an INI file says, for a program to build or to change. See docs/ini.md.
class Description {
public:
  Description();
  /// Reads an `.ini` file with its backbones. Its values are checked when a model is made of it.
  static Description load(const std::string &path,
                          const std::function<void(const std::string &)> &on_warning = {});

  Description(const Description &);
  Description &operator=(const Description &);
  ~Description();

  /// The names of the layers' sections, in their order.
  std::vector<std::string> layers() const;
  bool has(std::string_view section) const;
  /// Empty if there is no such section.
  Settings settings(std::string_view section) const;

  /// Sets keys of a section such as "model", "optimizer" or a layer's, and removes those whose
  /// value is "". A new layer comes last. For an unknown key or a bad value it throws, and changes
  /// nothing; a key that is still missing is no fault yet.
  void set(std::string_view section, const Settings &settings);
  void erase(std::string_view section);

  std::string ini() const;

private:
  friend class Model;
  struct State;

  std::unique_ptr<State> state;
};

} // namespace nntr
