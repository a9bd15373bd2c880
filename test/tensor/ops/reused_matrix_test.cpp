#include "nntrainer/tensor/ops/reused_matrix.h"

#include "test/support/backends.h"
#include "test/support/definitions.h"
#include "test/support/errors.h"

namespace nntrainer::test {
namespace {

using ops::ReusedMatrix;
using ops::Write;

void check_product(Cpu &cpu, size_t m, size_t k, size_t n, bool transposed, Write write) {
  const Values a_values = uniform(m * k, -1, 1, 1), b_values = uniform(k * n, -1, 1, 2);
  const Values bias_values = uniform(n, -1, 1, 3), start = uniform(m * n, -1, 1, 4);
  GuardedBuffer a{a_values}, b(k * n), bias{bias_values}, c{start};
  const Tensor matrix =
      transposed ? Tensor{b.data(), {n, k}}.transposed() : Tensor{b.data(), {k, n}};
  for (size_t i = 0; i < k * n; ++i)
    matrix(i / n, i % n) = b_values[i];

  const Shape storage = ReusedMatrix::storage(cpu, k, n);
  GuardedBuffer memory(storage.elements());
  ReusedMatrix{cpu, matrix, {memory.data(), storage}}.multiply(
      cpu, {a.data(), {m, k}}, {c.data(), {m, n}}, write, {bias.data(), {n}});

  Row expected;
  for (size_t row = 0; row < m; ++row)
    append(expected, affine(row_of(a_values, row, k), b_values, bias_values));
  for (size_t i = 0; write == Write::Add && i < m * n; ++i)
    expected[i] += start[i];
  // Up to 530 roundings of sums near 10, which mostly cancel.
  EXPECT_TRUE(near(c, expected, 3e-5)) << m << " x " << k << " x " << n;
}

using ReusedMatrixOp = BackendTest;
ON_EVERY_BACKEND(ReusedMatrixOp);

TEST_P(ReusedMatrixOp, MatchesItsDefinitionAcrossPanels) {
  for (const bool transposed : {false, true})
    for (const Write write : {Write::Overwrite, Write::Add}) {
      check_product(cpu, 1, 1, 1, transposed, write);
      check_product(cpu, 13, 530, 17, transposed, write);
      check_product(cpu, 7, 67, 300, transposed, write);
    }
}

TEST_P(ReusedMatrixOp, RefusesOperandsThatDoNotFit) {
  const Shape storage = ReusedMatrix::storage(cpu, 2, 3);
  Values values(6), memory(storage.elements());
  const Tensor matrix{values.data(), {2, 3}};
  const ReusedMatrix packed{cpu, matrix, {memory.data(), storage}};
  EXPECT_TRUE(
      fails_with([&] { packed.multiply(cpu, matrix, matrix, Write::Add); }, {"2:3 times 2:3"}));
}

} // namespace
} // namespace nntrainer::test
