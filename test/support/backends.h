#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/backends.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <gtest/gtest.h>

#include <vector>

namespace nntrainer::test {

/// The base of a suite that runs on every back end of this CPU.
class BackendTest : public testing::TestWithParam<const Kernels *> {
protected:
  const Kernels &kernels() const { return *GetParam(); }

  /// An odd number of threads, so that work does not divide evenly.
  Cpu cpu{3, GetParam()};
};

/// What the suites run on. A `main` may put others in their place before GoogleTest starts.
inline std::vector<const Kernels *> &tested_backends() {
  static std::vector backends(runnable_backends().begin(), runnable_backends().end());
  return backends;
}

/// The tested back ends, less those that share the float kernels of the one before them.
inline std::vector<const Kernels *> float_backends() {
  std::vector<const Kernels *> distinct;
  for (const Kernels *backend : tested_backends())
    if (distinct.empty() || distinct.back()->activation.forward != backend->activation.forward)
      distinct.push_back(backend);
  return distinct;
}

#define ON_BACKENDS(Suite, backends)                                                               \
  INSTANTIATE_TEST_SUITE_P(EveryBackend, Suite, testing::ValuesIn(backends),                       \
                           [](const auto &backend) { return std::string{backend.param->name}; })

/// For float kernels. Those of the quantised types run on `quantized_backends()`.
#define ON_EVERY_BACKEND(Suite) ON_BACKENDS(Suite, ::nntrainer::test::float_backends())

} // namespace nntrainer::test
