#pragma once

#include "nntrainer/base/file.h"
#include "nntrainer/models/pretrained/stored_weight.h"

// Weights made of a file's bytes, or of other weights. None reads anything until its rows are asked
// for.
namespace nntrainer {

/// Below this, a copy costs less than a mapping.
constexpr size_t least_mapped_bytes = size_t{64} << 10;

/// The caller has checked that the rows lie within the file.
StoredWeight stored_in(std::shared_ptr<const InputFile> file, size_t offset, DataType type,
                       size_t row_count, size_t row_length);

StoredWeight row_range(StoredWeight source, size_t first, size_t count);

/// Row i is row `source_row(i)` of the source. Rows that are near should come from rows that are.
StoredWeight picked_rows(StoredWeight source, size_t count,
                         std::function<size_t(size_t)> source_row);

/// For float types.
StoredWeight transposed(StoredWeight source);

/// Between a vector as one row and as a column, on which the functions above pick elements.
StoredWeight flipped_vector(StoredWeight source);

/// An error, as for NaN, starts with `name`.
StoredWeight converted(StoredWeight source, DataType type, std::string name);

/// factor * source + shift, in FP32.
StoredWeight rescaled(StoredWeight source, float factor, float shift);

/// source + factor * left * right, in FP32. `right` is small.
StoredWeight plus_product(StoredWeight source, float factor, StoredWeight left, StoredWeight right);

/// One of a graph's weights, in its declared type. It shares `held` where it can.
StoredWeight as_stored(Cpu &cpu, const Weight &weight, const HeldTensor &held);

/// MXFP4 from its two tensors of bytes in a safetensors file.
StoredWeight joined_mxfp4(StoredWeight nibbles, StoredWeight exponents);

/// Plain blocks from nntrainer's, in which `rows_together` rows take turns.
StoredWeight deinterleaved(StoredWeight source, size_t rows_together);

/// Rows of any type in FP32, converted on the calling thread.
HeldTensor as_floats(const HeldTensor &rows);

} // namespace nntrainer
