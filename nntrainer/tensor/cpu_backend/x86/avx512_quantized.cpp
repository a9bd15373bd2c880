#include "nntrainer/tensor/cpu_backend/generic/quantized.h"
#include "nntrainer/tensor/cpu_backend/x86/avx512_integers.h"
#include "nntrainer/tensor/cpu_backend/x86/byte_dot.h"

namespace nntrainer {

extern constinit const QuantizedKernels avx512_quantized =
    quantized_kernels<WithShortSums<Avx512Integers>>();

} // namespace nntrainer
