#pragma once

#include "nntrainer/base/error.h"
#include "nntrainer/base/section.h"

namespace nntrainer::ini {

constexpr size_t longest_name = 500;

/// nntrainer drops the spaces within names, so `[Layer 1]` and `[layer1]` are one section.
std::string without_spaces(std::string text);

/// The sections of any INI text, in order. Names and keys are lower case and unique, and no value
/// is empty. `file` is only for messages. It stops reading after `most_sections`.
std::vector<Section> parse_sections(std::string_view text, const std::string &file,
                                    size_t most_sections, const Warn &warn);

/// The inverse, for one section.
std::string print_section(const Section &section);

} // namespace nntrainer::ini
