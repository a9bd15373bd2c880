#include "nntrainer/tensor/cpu_backend/generic/table.h"
#include "nntrainer/tensor/cpu_backend/x86/avx2_gemm.h"

namespace nntrainer {

extern constinit const Kernels avx2_kernels = make_kernels<Avx2>("avx2");

} // namespace nntrainer
