#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace command {

/// What one of a model's outputs says about one sample.
struct Answer {
  struct Choice {
    size_t number;
    float probability;
  };

  std::string_view name;
  std::span<const float> values;
  /// The most likely class, for a classifier.
  std::optional<Choice> choice;
};

} // namespace command
