#include "text_file.h"

#include "console.h"
#include "nntrainer/base/utf8.h"

#include <fstream>
#include <system_error>

namespace command {

std::string read_file(const std::string &path) {
  try {
    std::ifstream file{path, std::ios::binary};
    file.exceptions(std::ios::failbit);
    std::string bytes{std::istreambuf_iterator{file}, {}};
    check_encoding(bytes, path);
    return bytes;
  } catch (const std::ios::failure &) {
    throw std::system_error{errno, std::generic_category(), path + ": cannot read it"};
  }
}

void check_encoding(std::string_view text, const std::string &name, size_t first_line) {
  if (const std::string fault = nntrainer::encoding_fault(text, name, first_line); !fault.empty())
    warn(fault);
}

} // namespace command
