#pragma once

#include "nntrainer/base/random.h"
#include "nntrainer/data/dataset.h"

namespace nntrainer {

/// Planar b:c:h:w tensors, where b is the number of samples. `labels` is empty if there are none.
struct Batch {
  std::span<const Tensor> inputs, labels;
  size_t size;
  bool is_last = false; ///< of its pass
};

/// Reads the next batch on a thread of its own while the caller works on the current one. A pass of
/// one batch needs no thread.
class BatchLoader {
public:
  BatchLoader(const Dataset &data, const SampleFormat &format, size_t batch_size);
  ~BatchLoader();

  /// The memory of its batches.
  static size_t planned_bytes(const SampleFormat &format, size_t batch_size);

  /// Begins a pass over the data, in an order drawn from `shuffle` or else in the data's own,
  /// leaving out the first `skipped` samples of that order. It abandons any pass under way.
  /// A stream goes on from where it is.
  void start(std::optional<Random> shuffle, size_t skipped = 0);

  /// The next batch, valid until the next call, or null at the end of the pass. The last may be
  /// short. It throws what reading threw, and for a value that is not finite. It does not allocate.
  const Batch *next();

private:
  struct State;
  std::unique_ptr<State> state;
};

} // namespace nntrainer
