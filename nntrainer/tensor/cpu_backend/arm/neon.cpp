#include "nntrainer/tensor/cpu_backend/arm/neon_gemm.h"
#include "nntrainer/tensor/cpu_backend/generic/table.h"

namespace nntrainer {

extern constinit const Kernels neon_kernels = make_kernels<Neon>("neon");

} // namespace nntrainer
