#pragma once

#include "nntrainer/layers/layer.h"

// For layers that join several inputs. Any of them may be the output of a `weight` layer, whose b
// is 1 whatever the batch.
namespace nntrainer {

/// The shape of the first input, with the b that all inputs broadcast to. It throws unless they
/// agree on c, h and w, leaving aside `free_axis`.
Shape matching_shape(const Declaration &d, std::span<const Slot> inputs,
                     std::optional<size_t> free_axis = {});

/// Writes the gradient of an input that was broadcast to the shape of `dy`, if `dx` is needed.
void pass_gradient(Cpu &cpu, const Tensor &dy, const Tensor &dx);

} // namespace nntrainer
