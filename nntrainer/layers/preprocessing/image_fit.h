#pragma once

#include "nntrainer/base/property.h"

namespace nntrainer {

enum class Resize { Stretch, Cover };
constexpr auto names_of(Resize) { return choices("stretch", "cover"); }

/// How images are brought to the shape of an input. The layer only holds these keys: they take
/// effect as data is read.
struct ImageFit {
  std::optional<Resize> resize;
  std::optional<float> crop;

  bool is_set() const { return resize || crop; }
};

constexpr std::tuple image_fit_properties{
    Property{"resize", &ImageFit::resize,
             "How [images](data.md#image-settings) of another size come to fit: `cover` keeps "
             "their proportions, and cuts off what overhangs"},
    Property{"crop", &ImageFit::crop, between(0.01, 1),
             "Keeps this share of each side, around the centre. It implies `resize = cover`"}};

} // namespace nntrainer
