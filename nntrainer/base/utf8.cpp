#include "nntrainer/base/utf8.h"

#include "nntrainer/base/error.h"

#include <algorithm>
#include <locale>

namespace nntrainer {
namespace {

/// UTF-16's surrogates are no characters, but the facet of libstdc++ 12 lets them pass.
size_t first_surrogate(std::string_view bytes) {
  size_t at = bytes.find('\xed');
  while (at < bytes.size() - 1 && static_cast<unsigned char>(bytes[at + 1]) < 0xa0)
    at = bytes.find('\xed', at + 1);
  return at;
}

size_t utf8_size(std::string_view bytes) {
  const auto &utf8 =
      std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  constexpr size_t most_at_once = size_t{1} << 28; // the facet counts bytes in an int
  const auto *first = reinterpret_cast<const char8_t *>(bytes.data());
  const size_t end = std::min({bytes.find('\0'), first_surrogate(bytes), bytes.size()});
  std::mbstate_t state{};
  size_t size = 0;
  while (const int more = utf8.length(state, first + size, first + end, most_at_once))
    size += static_cast<size_t>(more);
  return size;
}

} // namespace

bool is_utf8(std::string_view bytes) { return utf8_size(bytes) == bytes.size(); }

std::string encoding_fault(std::string_view bytes, const std::string &path, size_t first_line) {
  const std::string_view good = bytes.substr(0, utf8_size(bytes));
  if (good.size() == bytes.size())
    return "";
  return fmt::format("{}:{}: this is not UTF-8 text; save it in that encoding", path,
                     first_line + std::ranges::count(good, '\n'));
}

void require_utf8(std::string_view bytes, const std::string &path) {
  if (const std::string fault = encoding_fault(bytes, path); !fault.empty())
    fail("{}", fault);
}

} // namespace nntrainer
