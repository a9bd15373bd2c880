#include "nntrainer/tensor/cpu_backend/generic/quantized.h"
#include "nntrainer/tensor/cpu_backend/x86/avx2_integers.h"

namespace nntrainer {

extern constinit const QuantizedKernels avx_vnni_quantized = quantized_kernels<Avx2Integers>();

} // namespace nntrainer
