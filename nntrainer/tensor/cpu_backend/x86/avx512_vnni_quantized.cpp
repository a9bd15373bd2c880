#include "nntrainer/tensor/cpu_backend/generic/quantized.h"
#include "nntrainer/tensor/cpu_backend/x86/avx512_integers.h"
#include "nntrainer/tensor/cpu_backend/x86/byte_dot.h"

namespace nntrainer {
namespace {

struct Avx512Vnni : Avx512Integers {
  static Words dot(Words sum, Words a, Words b) {
    return Words(_mm512_dpbusd_epi32(Raw(sum), Raw(a), Raw(b)));
  }
};

} // namespace

extern constinit const QuantizedKernels avx512_vnni_quantized =
    quantized_kernels<WithVnni<Avx512Vnni>>();

} // namespace nntrainer
