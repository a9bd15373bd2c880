#pragma once

#include "nntrainer/text/jinja/value.h"

namespace nntrainer::jinja {

/// The state of a `for`, and its variable `loop`. As in Jinja, the condition of `for x in y if z`
/// meets an item only once that is needed, so it sees what the body has changed.
class Loop {
public:
  Loop(std::vector<Value> items, std::function<bool(const Value &)> condition)
      : items{std::move(items)}, condition{std::move(condition)} {}

  /// Moves to the next item; false if none is left.
  bool advance() { return has(++position); }
  const Value &item() const { return items[position - 1]; }

  Value attribute(std::string_view name);

private:
  bool has(size_t count);

  std::vector<Value> items; ///< those that passed move to the front
  std::function<bool(const Value &)> condition;
  size_t tested = 0, passed = 0;
  size_t position = 0; ///< counted from 1
};

} // namespace nntrainer::jinja
