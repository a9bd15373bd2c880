#include "nntrainer/tensor/cpu_backend/fallback/scalar_integers.h"
#include "nntrainer/tensor/cpu_backend/generic/quantized.h"

namespace nntrainer {

extern constinit const QuantizedKernels fallback_quantized = quantized_kernels<ScalarIntegers>();

} // namespace nntrainer
