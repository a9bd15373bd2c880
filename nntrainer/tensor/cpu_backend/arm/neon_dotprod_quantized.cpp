#include "nntrainer/tensor/cpu_backend/arm/neon_dotprod.h"
#include "nntrainer/tensor/cpu_backend/generic/quantized.h"

namespace nntrainer {

extern constinit const QuantizedKernels neon_dotprod_quantized = quantized_kernels<NeonDotprod>();

} // namespace nntrainer
