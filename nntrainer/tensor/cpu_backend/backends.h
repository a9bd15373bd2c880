#pragma once

#include <span>
#include <string_view>

namespace nntrainer {

struct Kernels;

/// The back ends that this CPU can run, slowest first.
std::span<const Kernels *const> runnable_backends();

/// Throws, with the names that would work, unless this CPU can run the back end.
const Kernels &backend_named(std::string_view name);

/// The one that NNTR_BACKEND names, or else the fastest.
const Kernels &default_backend();

} // namespace nntrainer
