#pragma once

#include "nntrainer/base/file.h"
#include "nntrainer/formats/named_tensor.h"

#include <bit>

namespace nntrainer {

// What the formats that hold named tensors have in common.

static_assert(std::endian::native == std::endian::little, "tensors are mapped as they are stored");

/// Names the cause if a download left nothing, or a stand-in for the file.
void refuse_failed_download(std::span<const std::byte> bytes);

void check_unique_names(std::span<const NamedTensor> tensors);

/// Appends the elements in row-major order, whatever the tensor's strides.
void write_row_major(AtomicFile &file, const Tensor &tensor);

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

} // namespace nntrainer
