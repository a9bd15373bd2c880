#pragma once

#include "nntrainer/base/file.h"
#include "nntrainer/data/array.h"
#include "nntrainer/data/dataset.h"

#include <algorithm>

namespace nntrainer {

inline constexpr std::string_view image_extensions[] = {".png", ".jpg", ".jpeg", ".jfif", ".bmp",
                                                        ".gif", ".tga", ".pgm",  ".ppm"};

inline bool has_image_extension(const std::string &path) {
  return std::ranges::count(image_extensions, extension_of(path)) > 0;
}

/// With labels, one folder that holds a folder of images for each class. Without, any image files
/// and folders, which are searched to any depth.
Arrays open_images(std::span<const std::string> paths, const SampleFormat &format,
                   const DataOptions &options);

} // namespace nntrainer
