#pragma once

#include "nntrainer/tensor/tensor.h"
#include "test/support/backends.h"

#include <vector>

namespace nntrainer::test {

/// Every back end whose quantised kernels this CPU can run.
std::vector<const Kernels *> quantized_backends();

/// A tensor of any type that owns its memory, at an address that no vector is aligned to.
struct Stored {
  Stored(DataType type, const Shape &shape);
  Stored(const Stored &) = delete;
  Stored(Stored &&) noexcept = default;
  /// Fails the test if a byte around the tensor has changed.
  ~Stored();

  std::vector<uint8_t> bytes() const;

  std::vector<uint8_t> storage;
  Tensor tensor;
};

Stored quantized(Cpu &cpu, DataType type, const Shape &shape, std::vector<float> values);
std::vector<float> dequantized(Cpu &cpu, const Tensor &tensor);

/// Random bits in every field, but for scales that keep the values below about 1.
Stored random_blocks(DataType type, const Shape &shape, uint64_t seed);

} // namespace nntrainer::test
