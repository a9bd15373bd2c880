#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <span>
#include <vector>

namespace nntrainer::test {

/// Empty, and on both sides of every vector width and of an unrolled loop.
constexpr size_t sizes_around_vector_widths[] = {0,  1,  3,  4,  5,  7,  8,  9,   15,
                                                 16, 17, 31, 32, 33, 64, 67, 131, 1000};

std::vector<float> uniform(size_t n, float low, float high, uint64_t seed);

/// Every element within `tolerance * max(1, |expected|)`. Infinities and NaN must match.
testing::AssertionResult near(std::span<const float> actual, std::span<const double> expected,
                              double tolerance);
testing::AssertionResult near(std::span<const float> actual, std::span<const float> expected,
                              double tolerance);

/// Floats at an address that no vector is aligned to, between two guard zones of NaN. Reading a
/// guard spoils the result, and writing to one fails the test when the buffer goes.
class GuardedBuffer {
public:
  /// Starts as NaN, so that an element left unwritten shows.
  explicit GuardedBuffer(size_t n);
  explicit GuardedBuffer(std::span<const float> values);
  GuardedBuffer(const GuardedBuffer &) = delete;
  ~GuardedBuffer();

  float *data() { return storage.data() + guard; }
  const float *data() const { return storage.data() + guard; }
  size_t size() const { return storage.size() - 2 * guard; }
  float &operator[](size_t i) { return data()[i]; }
  float operator[](size_t i) const { return data()[i]; }
  operator std::span<const float>() const { return {data(), size()}; }

private:
  static constexpr size_t guard = 65;
  std::vector<float> storage;
};

} // namespace nntrainer::test
