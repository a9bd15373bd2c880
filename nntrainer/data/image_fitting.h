#pragma once

#include "nntrainer/data/array.h"
#include "nntrainer/data/dataset.h"

namespace nntrainer {

/// Where the values of an image lie.
struct ImageLayout {
  size_t channels, height, width;
  bool channels_last = false;
};

/// Resizes and crops an image as the input's image settings say, and writes it as that input's
/// planes. Bytes come out between 0 and 1. One grey channel serves for all colours.
void fit_image(const uint8_t *image, const ImageLayout &layout, const Field &input, float *into);
void fit_image(const float *image, const ImageLayout &layout, const Field &input, float *into);

/// An array whose images are fitted as they are read. Other arrays come back as they are, and so do
/// floats that already have the input's shape.
std::unique_ptr<Array> fitted_images(std::unique_ptr<Array> images, const Field &input);

} // namespace nntrainer
