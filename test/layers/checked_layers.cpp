#include "test/layers/checked_layers.h"

#include "nntrainer/layers/registry.h"
#include "nntrainer/tensor/cpu_backend/backends.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "test/layers/gradient_check.h"
#include "test/layers/round_trip.h"

#include <functional>
#include <map>

namespace nntrainer::test {
namespace {

std::map<std::string, size_t, std::less<>> &cases_by_type() {
  static std::map<std::string, size_t, std::less<>> counts;
  return counts;
}

class CaseTest : public testing::Test {
public:
  CaseTest(LayerCase layer, void (*body)(const LayerCase &))
      : layer{std::move(layer)}, body{body} {}

  void TestBody() override {
    SCOPED_TRACE(layer.type + ": " + layer.properties);
    body(layer);
  }

private:
  LayerCase layer;
  void (*body)(const LayerCase &);
};

void gradients_on_every_backend(const LayerCase &layer) {
  for (const Kernels *backend : runnable_backends()) {
    SCOPED_TRACE(backend->name);
    check_gradients(layer, backend, batch_of(layer));
  }
}

void gradients_of_a_short_channels_last_batch(const LayerCase &layer) {
  LayerCase changed = layer;
  changed.channels_last = true;
  check_gradients(changed, nullptr, std::max<size_t>(batch_of(layer) - 1, 1));
}

void add_test(const char *suite, const std::string &name, const LayerCase &layer,
              void (*body)(const LayerCase &)) {
  testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, __FILE__, __LINE__, [=] {
    return new CaseTest{layer, body};
  });
}

TEST(LayerRegistry, EveryTypeHasAGradientCheckAndARoundTrip) {
  for (const LayerFamily &family : layer_families())
    for (const LayerType &type : family.types)
      EXPECT_TRUE(cases_by_type().contains(type.name)) << type.name << " is in no CheckedLayers";
}

} // namespace

CheckedLayers::CheckedLayers(std::initializer_list<LayerCase> cases) {
  for (const LayerCase &layer : cases) {
    const std::string name = fmt::format("{}_{}", layer.type, cases_by_type()[layer.type]++);
    add_test("Gradient", name, layer, gradients_on_every_backend);
    add_test("ShortBatch", name, layer, gradients_of_a_short_channels_last_batch);
    add_test("RoundTrip", name, layer, check_round_trip);
  }
}

} // namespace nntrainer::test
