#pragma once

#include "nntrainer/data/array.h"
#include "nntrainer/data/dataset.h"

namespace nntrainer {

bool has_image_extension(const std::string &path);

/// With labels, one folder that holds a folder of images for each class. Without, any image files
/// and folders, which are searched to any depth.
Arrays open_images(std::span<const std::string> paths, const SampleFormat &format,
                   const DataOptions &options);

} // namespace nntrainer
