#pragma once

#include "nntr/extension.h"
#include "nntrainer/base/property.h"

#include <algorithm>

// What the adapters of a program's own types share.
namespace [[gnu::visibility("hidden")]] nntr {

/// Runs a program's code that may refuse its input, so that the engine adds the place.
template <class Action> decltype(auto) refusing_as_error(Action &&action) {
  try {
    return action();
  } catch (const nntrainer::Error &) {
    throw;
  } catch (const std::bad_alloc &) {
    throw;
  } catch (const std::exception &error) {
    nntrainer::fail("{}", error.what());
  }
}

class SectionProperties final : public Properties {
public:
  explicit SectionProperties(nntrainer::SectionReader &reader) : reader{reader} {}

  std::optional<std::string> text(std::string_view key) override { return read<std::string>(key); }
  std::optional<float> number(std::string_view key) override { return read<float>(key); }
  std::optional<int> integer(std::string_view key) override { return read<int>(key); }
  std::optional<bool> flag(std::string_view key) override { return read<bool>(key); }

private:
  template <class T> std::optional<T> read(std::string_view key) {
    return reader.read_key<T>(nntrainer::lower_case(key));
  }

  nntrainer::SectionReader &reader;
};

/// Calls the factory, and finishes the reader.
template <class T>
std::unique_ptr<T> make(const Factory<T> &factory, std::string_view type,
                        nntrainer::SectionReader &reader) {
  SectionProperties properties{reader};
  std::unique_ptr<T> made = refusing_as_error([&] { return factory(properties); });
  reader.finish(type);
  if (!made)
    nntrainer::fail("the factory of {} gave nothing", type);
  return made;
}

/// A weight's or a state's name becomes part of a tensor's in files.
inline void check_names(std::span<const std::string> names) {
  for (auto name = names.begin(); name != names.end(); ++name)
    if (name->empty() || name->find_first_of(".:") != name->npos ||
        std::find(names.begin(), name, *name) != name)
      nntrainer::fail("it declares the name \"{}\", which is empty, repeated, or has . or :",
                      *name);
}

} // namespace nntr
