#pragma once

#include "nntrainer/tensor/cpu.h"
#include "nntrainer/tensor/cpu_backend/activation.h"
#include "nntrainer/tensor/cpu_backend/normalization.h"
#include "nntrainer/tensor/cpu_backend/pooling.h"
#include "nntrainer/tensor/tensor.h"

// All tensors are contiguous. y may be x, and dx may be dy. Scratch for one shape also serves any
// with fewer rows or sets. No result depends on the number of threads.
namespace nntrainer::ops {

/// Those that nobody needs are empty.
struct NormGradients {
  Tensor x, gamma, beta;
};

/// Normalises each row of the matrix x by its own statistics.
void normalize_rows(Cpu &cpu, const RowNorm &norm, const Tensor &x, const Tensor &y);

/// Only the gradients of gamma and beta need the scratch.
Shape row_norm_scratch(const Shape &matrix);
void normalize_rows_backward(Cpu &cpu, const RowNorm &norm, const Tensor &x, const Tensor &dy,
                             const NormGradients &gradients, const Tensor &scratch);

/// A norm of x [sets, rows, columns] whose statistics span all rows of a set, and `group`
/// neighbouring columns. Batch normalization has one set, and groups of one.
struct ColumnNorm {
  size_t group = 1;
  float epsilon;
  Tensor mean, variance; ///< [sets, columns]; the columns of a group have equal values
  Tensor gamma, beta;    ///< [columns]
};

Shape column_norm_scratch(const Shape &sets);

/// Max pooling after a norm of one set. A norm and a ReLU keep the order of a channel's values, or
/// reverse it where gamma is negative. So x is pooled first, and only its winners are normalised.
struct NormPooling {
  PoolingGeometry geometry;
  Tensor winners;   ///< [1, pooled rows, columns]
  Tensor positions; ///< as for `max_pool`
};

/// Writes the winners and their positions.
void pool_columns(Cpu &cpu, const ColumnNorm &norm, const Tensor &x, const NormPooling &pooling);

/// Writes the mean and the biased variance of `norm`, and does `pool_columns`, in one pass over x.
void measure_columns(Cpu &cpu, const ColumnNorm &norm, const Tensor &x, const Tensor &scratch,
                     const NormPooling *pooling = nullptr);

/// y = activation(gamma * (x - mean) / sqrt(variance + epsilon) + beta), for an element-wise one.
void normalize_columns(Cpu &cpu, const ColumnNorm &norm, const Tensor &x, Activation activation,
                       const Tensor &y, const Tensor &scratch);

/// Writes the scale and the shift of each column that give the norm of x + bias from x. The bias
/// may be empty.
void fold_norm(const ColumnNorm &norm, const Tensor &bias, const Tensor &scale,
               const Tensor &shift);

/// For statistics that were measured on x. dy is from before the activation or, with `relu`, from
/// after that one. With `pooling` it has the shape of the winners.
void normalize_columns_backward(Cpu &cpu, const ColumnNorm &norm, const Tensor &x, const Tensor &dy,
                                const NormGradients &gradients, const Tensor &scratch,
                                bool relu = false, const NormPooling *pooling = nullptr);

} // namespace nntrainer::ops
