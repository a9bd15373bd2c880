#include "nntrainer/tensor/cpu_backend/generic/table.h"
#include "nntrainer/tensor/cpu_backend/x86/avx512_gemm.h"

namespace nntrainer {

extern constinit const Kernels avx512_kernels = make_kernels<Avx512>("avx512");

} // namespace nntrainer
