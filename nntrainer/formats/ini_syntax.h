#pragma once

#include "nntrainer/base/error.h"
#include "nntrainer/base/section.h"

namespace nntrainer::ini {

/// The sections of any INI text, in order. Names and keys are lower case and unique, and no value
/// is empty. `file` is only for messages.
std::vector<Section> parse_sections(std::string_view text, const std::string &file,
                                    const Warn &warn);

/// The inverse, for one section.
std::string print_section(const Section &section);

} // namespace nntrainer::ini
