#include "nntrainer/tensor/cpu_backend/backends.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <cstdlib>

namespace nntrainer {

extern const Kernels fallback_kernels, avx2_kernels, avx512_kernels;

namespace {

std::vector<const Kernels *> detect_backends() {
  std::vector<const Kernels *> found{&fallback_kernels};
#if defined(__x86_64__)
  // These also check that the operating system saves the wide registers.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
    return found;
  found.push_back(&avx2_kernels);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
    found.push_back(&avx512_kernels);
#endif
  return found;
}

} // namespace

std::span<const Kernels *const> runnable_backends() {
  static const std::vector<const Kernels *> backends = detect_backends();
  return backends;
}

const Kernels &backend_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Kernels *backend : runnable_backends()) {
    if (backend->name == lower_case(name))
      return *backend;
    names.emplace_back(backend->name);
  }
  fail("this CPU has no back end \"{}\"; it has {}", name, join(names, ", "));
}

const Kernels &default_backend() {
  const char *name = std::getenv("NNTR_BACKEND");
  if (!name || !*name)
    return *runnable_backends().back();
  return at_place("NNTR_BACKEND:", [&]() -> const Kernels & { return backend_named(name); });
}

} // namespace nntrainer
