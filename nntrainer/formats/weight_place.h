#pragma once

#include "nntrainer/graph/tensor_store.h"

namespace nntrainer {

/// Where a file holds a weight, in the shape of WeightSpec::shape_in.
struct WeightPlace {
  size_t offset;
  DataType type;
  size_t rows_together = 1; ///< see read_interleaved
};

/// Gives a weight that stays in the file, or nothing for one that must be loaded. It may be empty.
using LeaveInFile = std::function<HeldTensor(const Weight &, const WeightPlace &)>;

} // namespace nntrainer
