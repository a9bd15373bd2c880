#include "nntrainer/tensor/cpu_backend/fallback/scalar_vector.h"
#include "nntrainer/tensor/cpu_backend/generic/table.h"

namespace nntrainer {

extern constinit const Kernels fallback_kernels = make_kernels<Scalar>("fallback");

} // namespace nntrainer
