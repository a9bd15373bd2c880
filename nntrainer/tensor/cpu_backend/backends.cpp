#include "nntrainer/tensor/cpu_backend/backends.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"

#include <cstdlib>

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

namespace nntrainer {

extern const Kernels fallback_kernels, avx2_kernels, avx512_kernels, neon_kernels;
extern const Bf16GemmKernels avx512_bf16_gemm;
extern const QuantizedKernels fallback_quantized, avx2_quantized, avx_vnni_quantized,
    avx512_quantized, avx512_vnni_quantized, neon_quantized, neon_dotprod_quantized,
    neon_i8mm_quantized;

namespace {

#if defined(__x86_64__)
/// Clang 16's `__builtin_cpu_supports` does not know this feature.
bool has_avx_vnni() {
  unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
  return __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) && (eax & bit_AVXVNNI);
}
#endif

std::vector<Kernels> detect_backends() {
  std::vector<Kernels> found;
  const auto add = [&](const char *name, const Kernels &floats, const QuantizedKernels &quantized) {
    found.push_back(floats);
    found.back().name = name;
    found.back().quantized = &quantized;
  };
  add("fallback", fallback_kernels, fallback_quantized);
#if defined(__x86_64__)
  // These also check that the operating system saves the wide registers.
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
    return found;
  add("avx2", avx2_kernels, avx2_quantized);
  if (has_avx_vnni())
    add("avx_vnni", avx2_kernels, avx_vnni_quantized);
  if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512bw") ||
      !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512vl"))
    return found;
  add("avx512", avx512_kernels, avx512_quantized);
  if (!__builtin_cpu_supports("avx512vnni"))
    return found;
  add("avx512_vnni", avx512_kernels, avx512_vnni_quantized);
  if (!__builtin_cpu_supports("avx512bf16"))
    return found;
  add("avx512_bf16", avx512_kernels, avx512_vnni_quantized);
  found.back().bf16_gemm = avx512_bf16_gemm;
#elif defined(__aarch64__)
  add("neon", neon_kernels, neon_quantized);
  if (!(getauxval(AT_HWCAP) & HWCAP_ASIMDDP))
    return found;
  add("neon_dotprod", neon_kernels, neon_dotprod_quantized);
  if (getauxval(AT_HWCAP2) & HWCAP2_I8MM)
    add("neon_i8mm", neon_kernels, neon_i8mm_quantized);
#endif
  return found;
}

} // namespace

std::span<const Kernels *const> runnable_backends() {
  static const std::vector<Kernels> tables = detect_backends();
  static const std::vector<const Kernels *> backends = [] {
    std::vector<const Kernels *> addresses;
    addresses.reserve(tables.size());
    for (const Kernels &table : tables)
      addresses.push_back(&table);
    return addresses;
  }();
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
