#pragma once

#include <xxhash.h>

#include <span>
#include <string>
#include <vector>

namespace nntrainer {

/// XXH3, chained through its seed.
class Checksum {
public:
  void add(std::span<const std::byte> bytes) {
    value = XXH3_64bits_withSeed(bytes.data(), bytes.size(), value);
  }
  void add(const std::string &text) { add(std::as_bytes(std::span{text})); }
  template <class T>
    requires std::is_arithmetic_v<T>
  void add(T number) {
    add(std::as_bytes(std::span{&number, 1}));
  }
  template <class T> void add(const std::vector<T> &items) {
    for (const T &item : items)
      add(item);
  }

  uint64_t value = 0;
};

} // namespace nntrainer
