#include "nntrainer/base/random.h"

#include <cmath>
#include <numbers>
#include <utility>

namespace nntrainer {

Random Random::fork(std::string_view purpose) const {
  Random stream = fork(purpose.size());
  for (char c : purpose)
    stream = stream.fork(static_cast<unsigned char>(c));
  return stream;
}

float Random::normal() {
  const float radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
}

void Random::shuffle(std::span<size_t> items) {
  for (size_t left = items.size(); left > 1; --left)
    std::swap(items[left - 1], items[below(left)]);
}

} // namespace nntrainer
