#include "test/support/backends.h"
#include "test/support/definitions.h"

#include <algorithm>

namespace nntrainer::test {
namespace {

struct Element {
  double prediction, loss, gradient;
};

Element definition(const Loss &loss, double x, double t, double softmax_of_x) {
  const double error = x - t, size = std::abs(error), delta = loss.delta, p = sigmoid(x);
  switch (loss.kind) {
  case LossKind::Squared:
    return {x, error * error, 2 * error};
  case LossKind::Absolute:
    return {x, size, error / size};
  case LossKind::Huber:
    return size <= delta ? Element{x, size * size / 2, error}
                         : Element{x, delta * (size - delta / 2), delta * error / size};
  case LossKind::Divergence:
    return {x, t * std::log(t / x), -t / x};
  case LossKind::SigmoidCross:
    return {p, -t * std::log(p) - (1 - t) * std::log(1 - p), p - t};
  default:
    return {softmax_of_x, -t * std::log(softmax_of_x), softmax_of_x - t};
  }
}

using LossKernel = BackendTest;

TEST_P(LossKernel, MatchesItsDefinition) {
  using enum LossKind;
  for (const Loss &loss :
       {Loss{Squared}, Loss{Absolute}, Loss{Huber, 0.7f}, Loss{Divergence}, Loss{SigmoidCross},
        Loss{SigmoidCross, 1, 0.2f}, Loss{SoftmaxCross}, Loss{SoftmaxCross, 1, 0.2f}})
    for (size_t n : sizes_around_vector_widths) {
      SCOPED_TRACE(testing::Message() << "kind " << static_cast<int>(loss.kind) << ", n = " << n);
      const GuardedBuffer x{uniform(n, loss.kind == Divergence ? 0.01f : -3, 3, 1)};
      const GuardedBuffer label{uniform(n, 0.01f, 1, 2)};
      GuardedBuffer y{n}, dx{n};
      const double total = kernels().activation.loss(loss, x.data(), label.data(), y.data(), n);
      kernels().activation.loss_gradient(loss, y.data(), label.data(), 0.5f, dx.data(), n);

      const Row p = softmax(Row(x.data(), x.data() + n));
      const double spread =
          loss.smoothing / (loss.kind == SoftmaxCross ? static_cast<double>(n) : 2);
      Row predictions, gradients;
      double exact = 0, magnitude = 0;
      for (size_t i = 0; i < n; ++i) {
        const Element element =
            definition(loss, x[i], label[i] * (1. - loss.smoothing) + spread, p[i]);
        predictions.push_back(element.prediction);
        gradients.push_back(element.gradient / 2);
        exact += element.loss;
        magnitude += std::max(1., std::abs(element.loss));
      }
      // A few roundings for each element, and no growth with n.
      EXPECT_NEAR(total, exact, 4e-7 * magnitude);
      EXPECT_TRUE(near(y, predictions, 4e-7));
      EXPECT_TRUE(near(dx, gradients, 4e-7));
    }
}

ON_EVERY_BACKEND(LossKernel);

} // namespace
} // namespace nntrainer::test
