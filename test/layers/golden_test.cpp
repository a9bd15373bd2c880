#include "nntrainer/formats/safetensors.h"
#include "test/support/backends.h"
#include "test/support/files.h"
#include "test/support/layer_harness.h"
#include "test/support/numbers.h"

#include <nlohmann/json.hpp>

#include <map>

// nntrainer's recorded results for single layers; the folder's README.md has the protocol.
namespace nntrainer::test {
namespace {

using Json = nlohmann::json;

LayerCase layer_of(const Json &golden) {
  LayerCase layer{golden["type"]};
  for (const auto &property : golden["properties"].items())
    layer.properties += property.key() + "=" + property.value().get<std::string>() + "|";
  for (const Json &shape : golden["input_shapes"])
    layer.inputs.push_back(Value<Shape>::parse(shape.get<std::string>(), {}));
  return layer;
}

/// The tensors `input.0`, `input.1`, ... by group; one that is absent is empty.
std::map<std::string, std::vector<Values>> read_groups(const std::string &path) {
  std::map<std::string, std::vector<Values>> groups;
  const SafetensorsFile file{path};
  for (const auto &[name, tensor] : file.tensors()) {
    const auto parts = split(name, '.');
    std::vector<Values> &group = groups[std::string{parts[0]}];
    const size_t index = Value<size_t>::parse(parts[1]);
    group.resize(std::max(group.size(), index + 1));
    group[index].assign(tensor.values().begin(), tensor.values().end());
  }
  return groups;
}

void run_case(const Json &golden, const std::string &folder, const Kernels *kernels) {
  auto recorded = read_groups(folder + "/" + golden["name"].get<std::string>() + ".safetensors");
  LayerHarness harness{layer_of(golden), kernels};
  ASSERT_EQ(harness.weight_count(), recorded["weight"].size());
  for (size_t i = 0; i < harness.weight_count(); ++i)
    harness.set_weight(i, recorded["weight"][i]);

  std::map<std::string, std::vector<Values>> ours;
  const bool training = golden["mode"] == "training";
  for (int pass = 0; pass < golden["forward_passes"].get<int>(); ++pass)
    ours["output"] = harness.forward(recorded["input"], training);
  if (training) {
    auto gradients = harness.backward(recorded["output_grad"]);
    ours["input_grad"] = std::move(gradients.inputs);
    ours["weight_grad"] = std::move(gradients.weights);
  }
  for (size_t i = 0; i < harness.weight_count(); ++i)
    ours["weight_after"].emplace_back(harness.weight(i).values().begin(),
                                      harness.weight(i).values().end());

  for (const auto &group : golden["checks"].get<std::vector<std::string>>()) {
    ASSERT_FALSE(recorded[group].empty()) << group;
    ASSERT_GE(ours[group].size(), recorded[group].size()) << group;
    for (size_t i = 0; i < recorded[group].size(); ++i)
      EXPECT_TRUE(near(ours[group][i], recorded[group][i], golden["tolerance"].get<double>()))
          << group << "." << i;
  }
}

class Golden : public BackendTest {};

TEST_P(Golden, EveryCaseMatches) {
  const std::string folder = shared_path("nntrainer/golden");
  if (folder.empty())
    GTEST_SKIP() << "nntrainer's golden data is absent";
  const Json cases = Json::parse(read_file(folder + "/cases.json"));
  ASSERT_FALSE(cases.empty());
  for (const Json &golden : cases) {
    SCOPED_TRACE(golden["name"].get<std::string>());
    EXPECT_NO_THROW(run_case(golden, folder, GetParam()));
  }
}

ON_EVERY_BACKEND(Golden);

} // namespace
} // namespace nntrainer::test
