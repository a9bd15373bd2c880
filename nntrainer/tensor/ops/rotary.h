#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/tensor.h"

#include <vector>

namespace nntrainer::ops {

/// Rotary position embedding: turns each pair of a head's values by an angle that grows with the
/// token's position.
class Rotary {
public:
  /// The angles of a token must fit the workspace.
  static constexpr size_t largest_head = 65536;

  /// `frequencies` has each pair's radians per position. Pair k is the values 2k and 2k + 1 if
  /// `interleaved`, and otherwise k and k + pairs. Turned values are also multiplied by `gain`.
  Rotary(std::span<const double> frequencies, bool interleaved, float gain);

  /// x is [sequences, tokens, heads, head size] and contiguous, and each sequence starts at
  /// `position`. y may be x.
  void forward(Cpu &cpu, const Tensor &x, size_t position, const Tensor &y) const {
    turn(cpu, x, position, 1, y);
  }
  void backward(Cpu &cpu, const Tensor &dy, size_t position, const Tensor &dx) const {
    turn(cpu, dy, position, -1, dx);
  }

private:
  void turn(Cpu &cpu, const Tensor &x, size_t position, int direction, const Tensor &y) const;

  /// In 2^-64 of a turn, so that a product with any position drops its whole turns exactly.
  std::vector<uint64_t> steps;
  size_t pairs;
  bool interleaved;
  float gain;
};

} // namespace nntrainer::ops
