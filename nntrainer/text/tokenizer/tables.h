#pragma once

#include "nntrainer/base/error.h"

#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

// Flat containers. With a node or a string for each of 250,000 tokens, loading would take several
// times the memory and the time.
namespace nntrainer::tokenizer {

/// Strings end to end in one buffer.
class StringTable {
public:
  void push_back(std::string_view text) {
    if (text.size() > UINT32_MAX - characters.size())
      fail("the vocabulary holds more than 4 GiB of text");
    characters += text;
    borders.push_back(characters.size());
  }
  void shrink_to_fit() {
    characters.shrink_to_fit();
    borders.shrink_to_fit();
  }

  size_t size() const { return borders.size() - 1; }
  std::string_view operator[](size_t i) const {
    return {characters.data() + borders[i], borders[i + 1] - borders[i]};
  }

private:
  std::string characters;
  std::vector<uint32_t> borders{0};
};

/// A hash table of positions in an array that the caller keeps. `has_key(position)` says whether
/// the item there is the one sought.
class HashIndex {
public:
  explicit HashIndex(size_t capacity = 0) : slots(std::bit_ceil(capacity * 3 / 2 + 1), vacant) {}

  /// Replaces an entry with the same key.
  template <class HasKey> void insert(size_t hash, const HasKey &has_key, uint32_t position) {
    slots[slot_of(hash, has_key)] = position;
  }

  template <class HasKey> std::optional<uint32_t> find(size_t hash, const HasKey &has_key) const {
    const uint32_t position = slots[slot_of(hash, has_key)];
    return position == vacant ? std::nullopt : std::optional{position};
  }

private:
  static constexpr uint32_t vacant = UINT32_MAX;

  template <class HasKey> size_t slot_of(size_t hash, const HasKey &has_key) const {
    const size_t mask = slots.size() - 1;
    size_t slot = hash & mask;
    while (slots[slot] != vacant && !has_key(slots[slot]))
      slot = (slot + 1) & mask;
    return slot;
  }

  std::vector<uint32_t> slots;
};

} // namespace nntrainer::tokenizer
