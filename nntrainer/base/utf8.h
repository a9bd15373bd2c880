#pragma once

#include <string>
#include <string_view>

namespace nntrainer {

/// Whether the bytes are UTF-8 without a NUL, which is how UTF-16 and binary files show.
bool is_utf8(std::string_view bytes);

/// Empty for UTF-8. Otherwise a message with the path, the first line that is not, and the remedy.
std::string encoding_fault(std::string_view bytes, const std::string &path, size_t first_line = 1);

/// Throws that message, if there is one.
void require_utf8(std::string_view bytes, const std::string &path);

} // namespace nntrainer
