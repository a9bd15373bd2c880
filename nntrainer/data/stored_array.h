#pragma once

#include "nntrainer/data/array.h"

#include <string_view>

namespace nntrainer {

/// What unsigned 8-bit numbers stand for: pixels are scaled to between 0 and 1.
enum class BytesAre { Pixels, Numbers };

/// Whether a file that starts with these bytes, once unzipped, is an IDX file.
bool starts_like_idx(std::string_view start);

/// The whole file is kept in memory, in its own number type.
std::unique_ptr<Array> open_idx(const std::string &path, BytesAre meaning);

/// Samples are read from the file as they are needed, unless they are tiny or in Fortran order.
std::unique_ptr<Array> open_npy(const std::string &path, BytesAre meaning);

} // namespace nntrainer
