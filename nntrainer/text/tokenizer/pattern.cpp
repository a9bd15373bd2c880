#include "nntrainer/text/tokenizer/pattern.h"

#include "nntrainer/base/error.h"
#include "nntrainer/text/tokenizer/pattern_dialect.h"
#include "nntrainer/text/tokenizer/unicode.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace nntrainer::tokenizer {
namespace {

constexpr size_t longest_source = size_t{1} << 14;

PCRE2_SPTR units_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

std::string message_of(int error) {
  std::array<PCRE2_UCHAR, 200> message{};
  pcre2_get_error_message(error, message.data(), message.size());
  return reinterpret_cast<const char *>(message.data());
}

/// What a search writes to. Each thread has one, so that threads can share a pattern.
class Searcher {
public:
  /// The offsets of the first match at or after `from`.
  std::optional<std::pair<size_t, size_t>> search(const pcre2_code *code, std::string_view text,
                                                  size_t from) {
    // Linear work and memory are always allowed, and a pattern that backtracks without end is
    // stopped. PCRE2 counts the steps anew at each place where it tries a match.
    pcre2_set_match_limit(context.get(),
                          std::min<size_t>(10'000'000 + 16 * text.size(), UINT32_MAX));
    // In KiB. PCRE2 10.42 makes bytes of it in 32 bits, so it stays well below 4 GiB.
    constexpr size_t least_heap = size_t{64} << 10, most_heap = size_t{2} << 20;
    pcre2_set_heap_limit(context.get(), std::min(least_heap + text.size(), most_heap));
    const auto match = [&](uint32_t options) {
      return pcre2_match(code, units_of(text), text.size(), from, PCRE2_NO_UTF_CHECK | options,
                         data.get(), context.get());
    };
    int status = match(0);
    if (status == PCRE2_ERROR_JIT_STACKLIMIT)
      status = match(PCRE2_NO_JIT); // the interpreter's stack is on the heap
    if (status == PCRE2_ERROR_NOMATCH)
      return std::nullopt;
    if (status < 0)
      fail("the tokenizer's regular expression fails on this text: {}", message_of(status));
    const size_t *offsets = pcre2_get_ovector_pointer(data.get());
    return std::pair{offsets[0], offsets[1]};
  }

private:
  template <class T> using Owned = std::unique_ptr<T, void (*)(T *)>;
  Owned<pcre2_match_data> data{pcre2_match_data_create(1, nullptr), pcre2_match_data_free};
  Owned<pcre2_match_context> context{pcre2_match_context_create(nullptr), pcre2_match_context_free};
};

} // namespace

Pattern::Pattern(std::string_view source) {
  at_place(fmt::format("the regular expression \"{}\":", source.substr(0, 300)), [&] {
    if (source.size() > longest_source)
      fail("it has {} bytes, but the limit is {}", source.size(), longest_source);
    translated = to_pcre2(source);
    int error = 0;
    size_t offset = 0;
    // Nothing reads captures, and each point of backtracking would keep a copy of them all.
    constexpr uint32_t options = PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NO_AUTO_CAPTURE;
    code = {
        pcre2_compile(units_of(translated), translated.size(), options, &error, &offset, nullptr),
        pcre2_code_free};
    if (!code)
      fail("{}", message_of(error));
  });
  // Where the system forbids generated code, matching is only slower.
  pcre2_jit_compile(code.get(), PCRE2_JIT_COMPLETE);
}

Pattern Pattern::literal(std::string_view text) {
  std::string source;
  for (const uint8_t byte : text) {
    if (byte < 0x80 && std::ispunct(byte))
      source += '\\';
    source += static_cast<char>(byte);
  }
  return Pattern{source};
}

void Pattern::partition(std::string_view text,
                        FunctionRef<void(std::string_view, bool)> visit) const {
  thread_local Searcher searcher;
  size_t done = 0, from = 0;
  bool has_matched = false;
  while (const auto match = text.empty() ? std::nullopt : searcher.search(code.get(), text, from)) {
    const auto [begin, end] = *match;
    if (has_matched && end == done) { // an empty match right after a match does not count
      if (end == text.size())
        break;
      from = end + first_character(text.substr(end)).size;
      continue;
    }
    if (begin > done)
      visit(text.substr(done, begin - done), false);
    visit(text.substr(begin, end - begin), true);
    done = from = end;
    has_matched = true;
  }
  if (done < text.size())
    visit(text.substr(done), false);
}

} // namespace nntrainer::tokenizer
