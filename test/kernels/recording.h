#pragma once

#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <atomic>
#include <deque>
#include <span>
#include <string>
#include <vector>

namespace nntrainer::test {

/// A kernel or, if an argument says what it computes, one kind of it.
struct Operation {
  std::string name; ///< its path in the table, and the kind
  const std::atomic<bool> *was_called;
};

/// A copy of a back end whose kernels note each call and pass it on. Back ends that share a kernel
/// share its record.
struct Recording {
  Kernels kernels;
  QuantizedKernels quantized;
  std::vector<Operation> operations;
};

/// Call it once: the records are global.
std::deque<Recording> record(std::span<const Kernels *const> backends);

} // namespace nntrainer::test
