#include "nntrainer/tensor/cpu_backend/generic/quantized.h"
#include "nntrainer/tensor/cpu_backend/x86/avx2_integers.h"
#include "nntrainer/tensor/cpu_backend/x86/byte_dot.h"

namespace nntrainer {
namespace {

struct AvxVnni : Avx2Integers {
  static Words dot(Words sum, Words a, Words b) {
    return Words(_mm256_dpbusd_epi32(Raw(sum), Raw(a), Raw(b)));
  }
};

} // namespace

extern constinit const QuantizedKernels avx_vnni_quantized = quantized_kernels<WithVnni<AvxVnni>>();

} // namespace nntrainer
