#include "nntrainer/tensor/cpu_backend/fallback/eigen_gemm.h"

#include <Eigen/Core>

namespace nntrainer {
namespace {

using RowMajor = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Step = Eigen::OuterStride<>;
using Input = Eigen::Map<const RowMajor, Eigen::Unaligned, Step>;
using Output = Eigen::Map<RowMajor, Eigen::Unaligned, Step>;

} // namespace

void multiply_with_eigen(const GemmBlock &g) {
  const float *panel = g.b.data;
  for (size_t first = 0; first < g.n; first += eigen_panel_columns, panel += g.b.panel_step) {
    const auto m = static_cast<Eigen::Index>(g.m), k = static_cast<Eigen::Index>(g.k);
    const auto n = static_cast<Eigen::Index>(std::min(g.n - first, eigen_panel_columns));
    const Input b{panel, k, n, Step(g.b.row_step)};
    Output c{g.c + first, m, n, Step(g.c_row_step)};
    if (!g.add)
      c.setZero();
    if (g.a.column_step == 1)
      c.noalias() += g.alpha * Input{g.a.data, m, k, Step(g.a.row_step)} * b;
    else
      c.noalias() += g.alpha * Input{g.a.data, k, m, Step(g.a.column_step)}.transpose() * b;
    if (g.scale)
      c.array().rowwise() *= Eigen::RowVectorXf::Map(g.scale + first, n).array();
    if (g.bias)
      c.rowwise() += Eigen::RowVectorXf::Map(g.bias + first, n);
    if (g.relu)
      c = c.unaryExpr([&](float value) {
        return value < 0 ? 0.f : value > g.ceiling ? g.ceiling : value;
      });
  }
}

} // namespace nntrainer
