#include "nntr/extension.h"
#include "test/api/toy.h"
#include "test/support/errors.h"
#include "test/support/files.h"

#include <gmock/gmock.h>

namespace nntrainer::test {
namespace {

using nntr::Model;

class Opaque final : public nntr::Layer {
public:
  Declaration declare(std::span<const nntr::Shape> inputs) override { return {{inputs[0]}}; }
  void forward(const Batch &) const override {}
  void backward(const Batch &, const Gradients &) const override {}
};

TEST(Export, TheFormatMayStandInForTheExtension) {
  const TempFolder folder;
  const ToyData data{5};
  Model model = Model::from_ini(toy_ini);
  model.save(folder.path("model.bytes"), {.format = "onnx"});
  Model imported = Model::load(folder.write("model.onnx", read_file(folder.path("model.bytes"))));
  EXPECT_THAT(imported.predict(data.inputs()),
              testing::Pointwise(testing::FloatNear(1e-6f), model.predict(data.inputs())));
}

TEST(Export, AProgramsOwnLayersAreListed) {
  nntr::register_layer("test.opaque",
                       [](nntr::Properties &) { return std::make_unique<Opaque>(); });
  Model model = Model::from_ini("[Model]\n[a]\ntype=test.opaque\ninput_shape=4\n"
                                "[b]\ntype=fully_connected\nunit=2\n[c]\ntype=test.opaque\n");
  const TempFolder folder;
  EXPECT_TRUE(fails_with([&] { model.save(folder.path("model.onnx")); },
                         {"[a] test.opaque", "[c] test.opaque"}));
}

} // namespace
} // namespace nntrainer::test
