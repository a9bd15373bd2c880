#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace nntrainer {

struct ImageSize {
  int channels, height, width;

  size_t pixels() const { return static_cast<size_t>(height) * static_cast<size_t>(width); }
  size_t values() const { return pixels() * static_cast<size_t>(channels); }
};

/// From the header alone, and so before any rotation. It throws if the file cannot be read.
ImageSize stored_size(const std::string &path);

/// Rows of pixels, with a byte for each channel.
struct Image {
  ImageSize size;
  std::unique_ptr<uint8_t, void (*)(void *)> memory;

  std::span<uint8_t> values() const { return {memory.get(), size.values()}; }
};

/// The picture upright, as a viewer shows it, in 1 to 4 channels.
Image read_image(const std::string &path, int channels);

} // namespace nntrainer
