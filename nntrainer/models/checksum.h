#pragma once

#include <xxhash.h>

#include <memory>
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
  /// The same for bytes that `read(sink)` hands over in parts.
  template <class Read> void add_parts(const Read &read) {
    const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state{XXH3_createState(),
                                                                         XXH3_freeState};
    if (!state)
      throw std::bad_alloc{};
    XXH3_64bits_reset_withSeed(state.get(), value);
    read([&](std::span<const std::byte> part) {
      XXH3_64bits_update(state.get(), part.data(), part.size());
    });
    value = XXH3_64bits_digest(state.get());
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
