#include "nntrainer/text/jinja/loop.h"

#include "nntrainer/base/error.h"

namespace nntrainer::jinja {

bool Loop::has(size_t count) {
  while (passed < count && tested < items.size())
    if (const Value next = items[tested++]; condition(next))
      items[passed++] = next;
  return passed >= count;
}

Value Loop::attribute(std::string_view name) {
  if (name == "index")
    return position;
  if (name == "index0")
    return position - 1;
  if (name == "first")
    return position == 1;
  if (name == "last")
    return !has(position + 1);
  if (name == "previtem")
    return position > 1 ? items[position - 2] : Undefined{"previtem"};
  if (name == "nextitem")
    return has(position + 1) ? items[position] : Undefined{"nextitem"};

  has(items.size());
  if (name == "length")
    return passed;
  if (name == "revindex")
    return passed - position + 1;
  if (name == "revindex0")
    return passed - position;
  fail("loop.{} is not supported", name);
}

} // namespace nntrainer::jinja
