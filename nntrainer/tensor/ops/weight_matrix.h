#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/tensor.h"

namespace nntrainer::ops {

class PackedMatrix;

/// A frozen matrix of [n, k] in packed form, which need not be in memory all at once.
class WeightMatrix {
public:
  using BandVisitor = FunctionRef<void(const PackedMatrix &band, size_t first_row)>;

  virtual ~WeightMatrix() = default;

  /// Covers the rows in order. A band is valid during its call.
  virtual void for_each_band(Cpu &cpu, BandVisitor visit) const = 0;

  /// Writes k floats. Several threads may call it at once.
  virtual void read_row(Cpu &cpu, size_t row, const Tensor &values) const = 0;

  /// Says that the bands will be needed soon.
  virtual void expect() const {}
};

} // namespace nntrainer::ops
