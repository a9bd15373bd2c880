#pragma once

#include "nntrainer/graph/tensor_store.h"

#include <functional>

namespace nntrainer {

/// A weight that is read on demand, so that a model may be larger than memory. A matrix is
/// [outputs, inputs], a table [vocabulary, width], and a vector one row.
struct StoredWeight {
  /// As `rows` gives it: any float or block type.
  DataType type = DataType::FP32;
  size_t row_count = 0, row_length = 0;
  /// Contiguous plain blocks of [count, row_length], not to be written to. Where possible it is a
  /// mapping of just these rows, which ends when its owner is dropped; otherwise a copy. Safe from
  /// several threads.
  std::function<HeldTensor(size_t first, size_t count)> rows;
  /// Asks the OS to fetch these rows into its page cache, without mapping them. May be empty.
  std::function<void(size_t first, size_t count)> read_ahead;
  /// Set if the file has the rows as they are: fills `into` with them from `first` on. For rows
  /// that are read once, that is quicker than a mapping, whose end interrupts every other thread.
  std::function<void(size_t first, std::span<std::byte> into)> read;
  /// What it was before `quantize_weights`, if that changed it.
  std::shared_ptr<const StoredWeight> original;

  HeldTensor all() const { return rows(0, row_count); }
  size_t bytes() const { return row_count * bytes_of(type, row_length); }
};

} // namespace nntrainer
