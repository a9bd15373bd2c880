#include "nntrainer/tensor/cpu_backend/fallback/eigen_gemm.h"
#include "nntrainer/tensor/cpu_backend/fallback/scalar_vector.h"
#include "nntrainer/tensor/cpu_backend/generic/table.h"

namespace nntrainer {
namespace {

template <> struct GemmTraits<Scalar> {
  static void transpose(Scalar (&)[1]) {}
};

template <> consteval GemmKernels gemm_kernels<Scalar>() {
  return {.lanes = Scalar::width,
          .panel_columns = eigen_panel_columns,
          .block_depth = 256,
          .block_elements = 256 * eigen_panel_columns,
          .pack = pack<Scalar>,
          .multiply = multiply_with_eigen};
}

} // namespace

extern constinit const Kernels fallback_kernels = make_kernels<Scalar>("fallback");

} // namespace nntrainer
