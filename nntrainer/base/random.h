#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace nntrainer {

/// A counter-based generator (SplitMix64). Streams are derived from a seed and a purpose, never
/// carried along, so a checkpoint needs only the seed and its counters to resume exactly. The
/// distributions are our own because the standard library's differ between vendors.
class Random {
public:
  explicit Random(uint64_t seed) : state{mix(seed + increment)} {}

  /// An independent stream. It does not advance this one.
  Random fork(uint64_t purpose) const { return Random{state ^ purpose}; }
  Random fork(std::string_view purpose) const;

  uint64_t bits() { return mix(state += increment); }
  /// In [0, 1).
  float uniform() { return static_cast<float>(bits() >> 40) * 0x1p-24f; }
  float uniform(float low, float high) { return low + (high - low) * uniform(); }
  float normal();
  /// In [0, bound). The bias, bound / 2^64, is too small to observe.
  size_t below(size_t bound) { return bits() % bound; }

  void shuffle(std::span<size_t> items);

private:
  static constexpr uint64_t increment = 0x9e3779b97f4a7c15;

  static uint64_t mix(uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  uint64_t state;
};

} // namespace nntrainer
