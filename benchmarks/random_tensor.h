#pragma once

#include "nntrainer/base/aligned_buffer.h"
#include "nntrainer/base/random.h"
#include "nntrainer/tensor/tensor.h"

namespace nntrainer::benchmarks {

/// A tensor that owns its memory, filled from [-1, 1).
class RandomTensor : public Tensor {
public:
  explicit RandomTensor(const Shape &shape, Layout layout = Layout::planar())
      : memory{shape.elements() * sizeof(float)} {
    Tensor::operator=({memory.data(), shape, DataType::FP32, layout});
    Random random{shape.elements()};
    for (float &value : values())
      value = random.uniform(-1, 1);
  }

private:
  AlignedBuffer memory;
};

} // namespace nntrainer::benchmarks
