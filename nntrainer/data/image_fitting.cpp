#include "nntrainer/data/image_fitting.h"

#include <algorithm>
#include <cmath>
#include <numeric>

// Most backbones were trained behind torchvision's Resize and CenterCrop on Pillow's bicubic
// filter, so this rounds where those do. stb_image_resize 0.97 aborts on some crops.
namespace nntrainer {
namespace {

/// The height and the width that the whole image has before it is cropped.
std::array<double, 2> scaled_size(const ImageLayout &own, const Field &input) {
  const ImageFit &fit = input.fit;
  constexpr double slack = 1e-6; // a share such as 0.8 is a little more as a float
  const auto uncropped = [&](size_t side) {
    return std::floor(static_cast<double>(side) * (1 + slack) / fit.crop.value_or(1));
  };
  const double height = uncropped(input.shape[2]), width = uncropped(input.shape[3]);
  if (fit.resize == Resize::Stretch)
    return {height, width};
  const auto rows = static_cast<double>(own.height), columns = static_cast<double>(own.width);
  return {std::max(height, std::floor(width * rows / columns)),
          std::max(width, std::floor(height * columns / rows))};
}

double catmull_rom(double distance) {
  const double x = std::abs(distance);
  return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : x < 2 ? ((2.5 - 0.5 * x) * x - 4) * x + 2 : 0;
}

/// What one output reads along an axis.
struct Taps {
  size_t first;
  std::vector<float> weights;
};

/// For the `kept` positions in the middle of an axis that is scaled from `own` to `scaled`.
std::vector<Taps> taps_along(size_t own, double scaled, size_t kept) {
  const auto length = static_cast<double>(own);
  const double step = length / scaled, blur = std::max(step, 1.);
  const double cut = std::nearbyint((scaled - static_cast<double>(kept)) / 2);
  std::vector<Taps> all(kept);
  for (size_t out = 0; Taps & taps : all) {
    const double centre = (cut + static_cast<double>(out++) + 0.5) * step;
    const auto border = [&](double side) {
      return static_cast<size_t>(std::clamp(centre + side * 2 * blur + 0.5, 0., length));
    };
    taps.first = border(-1);
    for (size_t at = taps.first; at < border(1); ++at)
      taps.weights.push_back(
          static_cast<float>(catmull_rom((static_cast<double>(at) + 0.5 - centre) / blur)));
    const float total = std::accumulate(taps.weights.begin(), taps.weights.end(), 0.f);
    for (float &weight : taps.weights)
      weight /= total;
  }
  return all;
}

float nearest_level(float value) {
  return static_cast<float>(static_cast<int>(std::clamp(value + 0.5f, 0.f, 255.f)));
}

/// Along the rows, and then down the columns. `plane` has a value every `step` elements.
template <class T>
void resample(const T *plane, size_t step, size_t own_width, std::span<const Taps> rows,
              std::span<const Taps> columns, float *into) {
  constexpr bool are_bytes = std::is_integral_v<T>;
  const size_t width = columns.size(), top = rows.front().first;
  std::vector<float> narrowed((rows.back().first + rows.back().weights.size() - top) * width);
  for (size_t at = 0, row = top; at < narrowed.size(); ++row)
    for (const auto &[first, weights] : columns) {
      const T *from = plane + (row * own_width + first) * step;
      float sum = 0;
      for (size_t tap = 0; tap < weights.size(); ++tap)
        sum += weights[tap] * static_cast<float>(from[tap * step]);
      narrowed[at++] = are_bytes ? nearest_level(sum) : sum;
    }

  for (const auto &[first, weights] : rows) {
    const float *from = &narrowed[(first - top) * width];
    for (size_t column = 0; column < width; ++column) {
      float sum = 0;
      for (size_t tap = 0; tap < weights.size(); ++tap)
        sum += weights[tap] * from[tap * width + column];
      *into++ = are_bytes ? nearest_level(sum) / 255 : sum;
    }
  }
}

template <class T>
void fit_planes(const T *image, const ImageLayout &own, const Field &input, float *into) {
  constexpr size_t alpha = 3;
  const auto [height, width] = scaled_size(own, input);
  const std::vector<Taps> rows = taps_along(own.height, height, input.shape[2]);
  const std::vector<Taps> columns = taps_along(own.width, width, input.shape[3]);
  const size_t area = rows.size() * columns.size();
  for (size_t channel = 0; channel < input.shape[1]; ++channel) {
    float *const plane = into + channel * area;
    if (channel < own.channels)
      resample(image + channel * (own.channels_last ? 1 : own.height * own.width),
               own.channels_last ? own.channels : 1, own.width, rows, columns, plane);
    else if (channel == alpha && input.shape[1] == alpha + 1)
      std::fill_n(plane, area, 1.f);
    else
      std::copy_n(into, area, plane);
  }
}

std::optional<ImageLayout> layout_of(const Array &array, size_t wanted_channels) {
  const std::vector<size_t> &axes = array.axes;
  if (axes.size() == 2)
    return {{1, axes[0], axes[1]}};
  if (axes.size() != 3)
    return {};
  for (size_t channels : {wanted_channels, size_t{1}}) {
    if (axes[0] == channels)
      return {{channels, axes[1], axes[2]}};
    if (axes[2] == channels)
      return {{channels, axes[0], axes[1], true}};
  }
  fail("{}: a sample is {}:{}:{}, but an image for this input has {}{}, first or last", array.name,
       axes[0], axes[1], axes[2], wanted_channels > 1 ? "1 or " : "",
       count_of(wanted_channels, "channel"));
}

class FittedArray final : public Array {
public:
  FittedArray(std::unique_ptr<Array> source, const ImageLayout &layout, const Field &input)
      : Array{source->name, source->samples, {input.shape[1], input.shape[2], input.shape[3]}},
        images{std::move(source)}, layout{layout}, input{input}, image(images->values()) {}

  void read(size_t index, float *into) const override {
    images->read(index, image.data());
    if (!images->holds_pixels())
      return fit_image(image.data(), layout, input, into);
    // As bytes again, so that a picture gives the same input as from an image file.
    std::vector<uint8_t> bytes(image.size());
    std::ranges::transform(image, bytes.begin(), [](float value) {
      return static_cast<uint8_t>(nearest_level(value * 255));
    });
    fit_image(bytes.data(), layout, input, into);
  }

private:
  std::unique_ptr<Array> images;
  ImageLayout layout;
  Field input;
  mutable std::vector<float> image;
};

} // namespace

void fit_image(const uint8_t *image, const ImageLayout &layout, const Field &input, float *into) {
  fit_planes(image, layout, input, into);
}

void fit_image(const float *image, const ImageLayout &layout, const Field &input, float *into) {
  fit_planes(image, layout, input, into);
}

std::unique_ptr<Array> fitted_images(std::unique_ptr<Array> images, const Field &input) {
  const auto own = layout_of(*images, input.shape[1]);
  if (!own || images->samples == 0 || images->values() == 0 ||
      (!images->holds_pixels() && Shape{1, own->channels, own->height, own->width} == input.shape))
    return images;
  return std::make_unique<FittedArray>(std::move(images), *own, input);
}

} // namespace nntrainer
