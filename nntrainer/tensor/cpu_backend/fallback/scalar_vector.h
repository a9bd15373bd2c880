#pragma once

#include "nntrainer/tensor/cpu_backend/generic/vector.h"

#include <cmath>

namespace nntrainer {
namespace {

/// A vector of one lane, in plain C++.
struct Scalar {
  using Mask = bool;
  using Bits = uint32_t;
  static constexpr size_t width = 1;
  static constexpr size_t registers = 16;

  Scalar() = default;
  Scalar(float value) : raw{value} {}

  static Scalar load(const float *from, Whole = {}) { return *from; }
  static Scalar load(const float *from, Partial lanes) { return lanes.count ? *from : 0.f; }
  void store(float *to, Whole = {}) const { *to = raw; }
  void store(float *to, Partial lanes) const {
    if (lanes.count)
      *to = raw;
  }

  friend Scalar operator+(Scalar a, Scalar b) { return a.raw + b.raw; }
  friend Scalar operator-(Scalar a, Scalar b) { return a.raw - b.raw; }
  friend Scalar operator*(Scalar a, Scalar b) { return a.raw * b.raw; }
  friend Scalar operator/(Scalar a, Scalar b) { return a.raw / b.raw; }
  friend Scalar fma(Scalar a, Scalar b, Scalar c) { return a.raw * b.raw + c.raw; }
  friend Scalar max(Scalar a, Scalar b) { return a.raw > b.raw ? a : b; }
  friend Scalar min(Scalar a, Scalar b) { return a.raw < b.raw ? a : b; }
  friend Scalar sqrt(Scalar a) { return std::sqrt(a.raw); }
  friend Scalar abs(Scalar a) { return std::fabs(a.raw); }

  friend Mask operator<(Scalar a, Scalar b) { return a.raw < b.raw; }
  friend Mask operator<=(Scalar a, Scalar b) { return a.raw <= b.raw; }
  friend Mask operator==(Scalar a, Scalar b) { return a.raw == b.raw; }
  friend Scalar select(Mask mask, Scalar yes, Scalar no) { return mask ? yes : no; }

  friend Scalar zip_low(Scalar a, Scalar) { return a; }
  friend Scalar zip_high(Scalar, Scalar b) { return b; }

  friend float sum_lanes(Scalar a) { return a.raw; }
  friend float max_lanes(Scalar a) { return a.raw; }

  float raw;
};

} // namespace
} // namespace nntrainer
