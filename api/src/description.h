#pragma once

#include "nntr/description.h"
#include "nntrainer/graph/description.h"

#include <unordered_map>

/// The sections, with an index that keeps building a deep model linear. Names are in lower case.
struct [[gnu::visibility("hidden")]] nntr::Description::State {
  State() = default;
  explicit State(nntrainer::Description given);

  const nntrainer::Description &sections() const { return all; }
  const nntrainer::Section *find(const std::string &name) const;
  /// Replaces the section of that name, or adds one.
  void put(nntrainer::Section section);
  void erase(const std::string &name);

private:
  void number_layers_from(size_t first);

  nntrainer::Description all;
  std::unordered_map<std::string, size_t> layer_numbers;
};
