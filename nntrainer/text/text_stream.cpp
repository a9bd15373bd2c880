#include "nntrainer/text/text_stream.h"

#include "nntrainer/base/error.h"

#include <utf8proc.h>

#include <algorithm>
#include <utility>

namespace nntrainer {
namespace {

constexpr std::string_view replacement = "\uFFFD";
constexpr size_t longest_character = 4;

/// The size of the character that starts `bytes`, or 0 if none does.
size_t character_size(std::string_view bytes) {
  utf8proc_int32_t ignored;
  const auto *data = reinterpret_cast<const utf8proc_uint8_t *>(bytes.data());
  return std::max<utf8proc_ssize_t>(utf8proc_iterate(data, bytes.size(), &ignored), 0);
}

/// How many leading bytes other bytes could have completed to a character. Unicode, and with it
/// Hugging Face's decoders, replaces such a run by a single U+FFFD.
size_t viable_size(std::string_view bytes) {
  for (size_t size = std::min(bytes.size(), longest_character - 1); size > 0; --size)
    // Whatever can be completed can be by the lowest or by the highest continuation bytes.
    for (const char *ending : {"\x80\x80\x80", "\xBF\xBF\xBF"})
      if (character_size(std::string{bytes.substr(0, size)} + ending) > size)
        return size;
  return 0;
}

/// Takes text from the front of `bytes`, and leaves only an unfinished character.
std::string decode(std::string_view &bytes) {
  std::string text;
  while (!bytes.empty()) {
    if (const size_t size = character_size(bytes)) {
      text += bytes.substr(0, size);
      bytes.remove_prefix(size);
    } else if (const size_t viable = viable_size(bytes); viable < bytes.size()) {
      text += replacement;
      bytes.remove_prefix(std::max<size_t>(viable, 1));
    } else {
      break;
    }
  }
  return text;
}

/// The size of the longest end of `text` that starts `stop`.
size_t overlap(std::string_view text, std::string_view stop) {
  size_t size = std::min(text.size(), stop.size());
  while (!text.ends_with(stop.substr(0, size)))
    --size;
  return size;
}

} // namespace

TextStream::TextStream(std::vector<std::string> stops) : stop_strings{std::move(stops)} {
  for (const std::string &stop : stop_strings) {
    if (stop.empty())
      fail("a stop string is empty, and would end the text before it starts");
    if (std::string_view bytes = stop; decode(bytes) != stop)
      fail("a stop string is not valid UTF-8");
  }
}

std::string TextStream::push(std::string_view token_bytes) {
  const std::string joined = unfinished.append(token_bytes);
  std::string_view bytes = joined;
  const std::string text = decode(bytes);
  unfinished = bytes;
  return release(text);
}

std::string TextStream::finish() {
  const std::string text = release(std::exchange(unfinished, {}).empty() ? "" : replacement);
  return text + std::exchange(held, {});
}

std::string TextStream::release(std::string_view text) {
  if (has_stopped)
    return {};
  held += text;

  // The match that ends first is the one that a stream of single bytes would meet.
  std::pair end_and_start{std::string::npos, std::string::npos};
  size_t doubtful = 0;
  for (const std::string &stop : stop_strings) {
    if (const size_t start = held.find(stop); start != std::string::npos)
      end_and_start = std::min(end_and_start, {start + stop.size(), start});
    doubtful = std::max(doubtful, overlap(held, stop));
  }
  has_stopped = end_and_start.first != std::string::npos;

  std::string certain = held.substr(0, has_stopped ? end_and_start.second : held.size() - doubtful);
  held.erase(0, has_stopped ? held.size() : certain.size());
  return certain;
}

} // namespace nntrainer
