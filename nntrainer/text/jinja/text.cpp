#include "nntrainer/text/jinja/text.h"

#include "nntrainer/base/error.h"
#include "nntrainer/text/jinja/budget.h"

#include <algorithm>

namespace nntrainer::jinja {

void Text::append(std::string_view text, Origin origin) {
  spend(1);
  spend_on_bytes(text.size());
  if (text.empty())
    return;
  if (size() + text.size() > max_text_bytes)
    fail("the text grows beyond {} MiB", max_text_bytes >> 20);
  if (parts.empty() || parts.back().origin != origin)
    parts.push_back({size(), size(), origin});
  bytes += text;
  parts.back().end = size();
}

void Text::append(const Text &other, size_t begin, size_t end) {
  auto span = std::ranges::upper_bound(other.parts, begin, {}, &Span::end);
  for (; span != other.parts.end() && begin < end; begin = span++->end)
    append(other.view().substr(begin, std::min(end, span->end) - begin), span->origin);
}

Text Text::slice(size_t begin, size_t end) const {
  Text part;
  part.append(*this, begin, end);
  return part;
}

} // namespace nntrainer::jinja
