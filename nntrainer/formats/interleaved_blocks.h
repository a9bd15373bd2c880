#pragma once

#include "nntrainer/tensor/tensor.h"

// The forms in which nntrainer's `.bin` files hold quantised matrices, read into plain blocks
// without loss. `weight` is contiguous and of [n, k], with blocks along k.
namespace nntrainer {

/// Reads q4_0x4 or q4_0x8 into a Q4_0 weight, or q4_Kx8 into a Q4_K one. `stored` has the size of
/// the weight and does not overlap it.
///
/// Nothing in a file tells the first two apart: `rows_together` is 4 if it was made for Arm, and 8
/// if for x86. For Q4_K it is always 8.
void read_interleaved(std::span<const std::byte> stored, size_t rows_together,
                      const Tensor &weight);

/// Reads osv32_isv2 int4 into a Q4_0 weight. `scales` has a half for every `group` elements of a
/// row, and both arrays are padded to whole groups and to 32 rows.
void read_osv32(std::span<const std::byte> levels, std::span<const std::byte> scales, size_t group,
                const Tensor &weight);

} // namespace nntrainer
