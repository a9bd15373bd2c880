#include "nntrainer/text/jinja/arguments.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"
#include "nntrainer/text/jinja/budget.h"

#include <algorithm>

namespace nntrainer::jinja {

std::vector<const Value *> Arguments::match(std::span<const std::string_view> parameters) const {
  if (positional.size() > parameters.size())
    fail("the call has {}, but at most {} can be taken", count_of(positional.size(), "argument"),
         parameters.size());
  std::vector<const Value *> matched(parameters.size());
  for (size_t i = 0; i < positional.size(); ++i)
    matched[i] = &positional[i];
  for (const auto &[key, value] : named) {
    const std::string_view name = key.text().view();
    spend_on_bytes(parameters.size() * name.size());
    const size_t i = std::ranges::find(parameters, name) - parameters.begin();
    if (i == parameters.size())
      fail("the call has an unknown argument \"{}\"{}", name, did_you_mean(name, parameters));
    if (matched[i])
      fail("the call has the argument \"{}\" twice", name);
    matched[i] = &value;
  }
  return matched;
}

Value Arguments::take_first() {
  if (positional.empty())
    fail("the call lacks an argument");
  Value first = std::move(positional.front());
  positional.erase(positional.begin());
  return first;
}

} // namespace nntrainer::jinja
