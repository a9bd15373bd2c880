#include "nntrainer/text/jinja/budget.h"

#include "nntrainer/base/error.h"

#include <algorithm>
#include <cstdint>

namespace nntrainer::jinja {
namespace {

constexpr size_t bytes_per_step = 32;

thread_local uint64_t bytes_left = UINT64_MAX;

} // namespace

Budget::Budget() { bytes_left = max_steps * bytes_per_step; }

Budget::~Budget() { bytes_left = UINT64_MAX; }

void spend(size_t steps) { spend_on_bytes(std::min(steps, max_steps + 1) * bytes_per_step); }

void spend_on_bytes(size_t bytes) {
  if (bytes > bytes_left)
    fail("the template takes more than {} steps", max_steps);
  bytes_left -= bytes;
}

} // namespace nntrainer::jinja
