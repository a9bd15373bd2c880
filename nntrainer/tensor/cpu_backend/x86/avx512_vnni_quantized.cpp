#include "nntrainer/tensor/cpu_backend/generic/quantized.h"
#include "nntrainer/tensor/cpu_backend/x86/avx512_integers.h"

namespace nntrainer {

extern constinit const QuantizedKernels avx512_vnni_quantized = quantized_kernels<Avx512Integers>();

} // namespace nntrainer
