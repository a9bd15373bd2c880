#pragma once

#include "nntrainer/base/error.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <span>
#include <vector>

namespace nntrainer {

/// The types of one kind that a program adds to the built-in ones. Any thread may use it, and an
/// entry stays where it is for the life of the process. `Type` has a `name`.
template <class Type> class AddedTypes {
public:
  /// Keeps a copy of the name.
  void add(Type type, std::span<const std::string_view> built_in) {
    const std::string name{type.name};
    if (name.empty() ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") != name.npos)
      fail("cannot register \"{}\": a type's name has lower-case letters, digits, _ and .", name);
    const std::lock_guard lock{mutex};
    if (types.contains(name) || std::ranges::count(built_in, name) > 0)
      fail("cannot register \"{}\": a type of this name exists", name);
    auto &[kept_name, kept] = *types.emplace(name, std::move(type)).first;
    kept.name = kept_name;
  }

  const Type *find(std::string_view name) const {
    const std::lock_guard lock{mutex};
    const auto found = types.find(name);
    return found == types.end() ? nullptr : &found->second;
  }

  /// `names`, and then those of the added types.
  std::vector<std::string_view> after(std::vector<std::string_view> names) const {
    const std::lock_guard lock{mutex};
    for (const auto &[name, type] : types)
      names.emplace_back(name);
    return names;
  }

private:
  mutable std::mutex mutex;
  std::map<std::string, Type, std::less<>> types;
};

} // namespace nntrainer
