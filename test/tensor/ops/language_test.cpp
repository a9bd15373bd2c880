#include "nntrainer/tensor/ops/rotary.h"
#include "nntrainer/tensor/ops/swiglu.h"
#include "test/support/backends.h"
#include "test/support/errors.h"
#include "test/support/numbers.h"

#include <algorithm>
#include <cmath>

namespace nntrainer::test {
namespace {

using Doubles = std::vector<double>;

class LanguageOps : public BackendTest {};

TEST_P(LanguageOps, SwigluMatchesItsDefinition) {
  constexpr float alpha = 1.702f, limit = 3;
  for (size_t n : sizes_around_vector_widths) {
    GuardedBuffer gate{uniform(n, -6, 6, 1)}, value{uniform(n, -6, 6, 2)}, dy{uniform(n, -1, 1, 3)};
    GuardedBuffer plain{n}, y{n}, d_gate{n}, d_value{n};
    Doubles exact_plain, exact_y, exact_d_gate, exact_d_value;
    for (size_t i = 0; i < n; ++i) {
      const double g = std::min(gate[i], limit), v = std::clamp(value[i], -limit, limit) + 1.;
      const double open = 1 / (1 + std::exp(-alpha * g));
      exact_plain.push_back(1. * gate[i] * value[i] / (1 + std::exp(-1. * alpha * gate[i])));
      exact_y.push_back(g * open * v);
      exact_d_gate.push_back(gate[i] > limit ? 0 : dy[i] * v * open * (1 + alpha * g * (1 - open)));
      exact_d_value.push_back(std::abs(value[i]) > limit ? 0 : dy[i] * g * open);
    }

    const auto view = [&](GuardedBuffer &buffer) { return Tensor{buffer.data(), {n}}; };
    ops::swiglu(cpu, view(gate), view(value), alpha, view(plain));
    ops::clamped_swiglu(cpu, view(gate), view(value), alpha, limit, view(y));
    ops::clamped_swiglu_backward(cpu, view(gate), view(value), alpha, limit, view(dy), view(d_gate),
                                 view(d_value));
    // A few roundings; the gate's slope also cancels in 1 - σ.
    EXPECT_TRUE(near(plain, exact_plain, 5e-7));
    EXPECT_TRUE(near(y, exact_y, 5e-7));
    EXPECT_TRUE(near(d_gate, exact_d_gate, 2e-6));
    EXPECT_TRUE(near(d_value, exact_d_value, 5e-7));

    ops::clamped_swiglu_backward(cpu, view(gate), view(value), alpha, limit, view(dy), view(gate),
                                 view(value));
    EXPECT_TRUE(near(gate, d_gate, 0));
    EXPECT_TRUE(near(value, d_value, 0));
  }
}

TEST_P(LanguageOps, SwigluRefusesTensorsThatDiffer) {
  float values[4]{};
  const Tensor square{values, {2, 2}};
  EXPECT_TRUE(fails_with([&] { ops::swiglu(cpu, square, square.transposed(), 1, square); },
                         {"contiguous", "2:2"}));
}

void check_rotary(Cpu &cpu, size_t pairs, size_t unturned, bool interleaved, size_t position) {
  constexpr size_t tokens = 3, heads = 2;
  constexpr float gain = 1.25f;
  const size_t size = 2 * pairs + unturned;
  const Shape shape{2, tokens, heads, size};
  SCOPED_TRACE(testing::Message() << shape.text() << " at " << position << ", " << interleaved);
  Doubles frequencies;
  for (size_t k = 0; k < pairs; ++k)
    frequencies.push_back(std::pow(1e4, -1. * k / pairs));
  GuardedBuffer x{uniform(shape.elements(), -1, 1, 1)}, y{shape.elements()};

  const auto turned = [&](double direction) {
    Doubles exact(x.data(), x.data() + x.size());
    for (size_t head = 0; head < x.size() / size; ++head)
      for (size_t k = 0; k < pairs; ++k) {
        const size_t a = head * size + (interleaved ? 2 * k : k), b = a + (interleaved ? 1 : pairs);
        const double angle = direction * (position + head / heads % tokens) * frequencies[k];
        exact[a] = gain * (x[a] * std::cos(angle) - x[b] * std::sin(angle));
        exact[b] = gain * (x[a] * std::sin(angle) + x[b] * std::cos(angle));
      }
    return exact;
  };

  // The angle is rounded once, after its whole turns are gone.
  constexpr double tolerance = 6e-7;
  const ops::Rotary rotary{frequencies, interleaved, gain};
  rotary.forward(cpu, {x.data(), shape}, position, {y.data(), shape});
  EXPECT_TRUE(near(y, turned(1), tolerance));
  const Doubles back = turned(-1);
  rotary.backward(cpu, {x.data(), shape}, position, {x.data(), shape});
  EXPECT_TRUE(near(x, back, tolerance));
}

TEST_P(LanguageOps, RotaryIsAsAccurateFarAlongAsAtTheStart) {
  for (size_t pairs : {1, 3, 4, 8, 9, 17, 64})
    for (bool interleaved : {false, true})
      for (size_t position : {0, 100'000, 10'000'000})
        check_rotary(cpu, pairs, pairs % 2 * 3, interleaved, position);
}

ON_EVERY_BACKEND(LanguageOps);

} // namespace
} // namespace nntrainer::test
