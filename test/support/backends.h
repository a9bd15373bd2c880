#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/backends.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <gtest/gtest.h>

namespace nntrainer::test {

/// The base of a suite that runs on every back end of this CPU.
class BackendTest : public testing::TestWithParam<const Kernels *> {
protected:
  const Kernels &kernels() const { return *GetParam(); }

  /// An odd number of threads, so that work does not divide evenly.
  Cpu cpu{3, GetParam()};
};

#define ON_EVERY_BACKEND(Suite)                                                                    \
  INSTANTIATE_TEST_SUITE_P(                                                                        \
      EveryBackend, Suite,                                                                         \
      testing::ValuesIn(runnable_backends().begin(), runnable_backends().end()),                   \
      [](const auto &backend) { return std::string{backend.param->name}; })

} // namespace nntrainer::test
