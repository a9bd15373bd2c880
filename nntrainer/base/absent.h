#pragma once

#include "nntrainer/base/error.h"

namespace nntrainer {

/// For the files named `*absent.cpp`, which take the place of what a Meson option leaves out.
[[noreturn]] inline void fail_without(std::string_view option, std::string_view place,
                                      std::string_view what, std::string_view otherwise) {
  fail("{}{}this build has no {}; build with -D{}=enabled, or {}", place, place.empty() ? "" : ": ",
       what, option, otherwise);
}

} // namespace nntrainer
