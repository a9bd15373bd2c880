#include "nntrainer/formats/gguf.h"
#include "test/models/samples.h"
#include "test/support/errors.h"
#include "test/support/files.h"

#include <cstring>

namespace nntrainer::test {
namespace {

class ModelFiles : public testing::Test {
protected:
  std::string saved(Model &model, const std::string &name, bool with_state = true) const {
    model.save(folder.path(name), format_of(name), with_state);
    return folder.path(name);
  }

  static std::unique_ptr<Model> open(const std::string &path) {
    return Model::open(path, "", {}, {.threads = 2});
  }

  const std::string head = "[model]; loss=cross; batch_size=4;";
  TempFolder folder;
};

TEST_F(ModelFiles, ATrainedModelPredictsTheSameFromEveryFormat) {
  const Samples samples{10, 36};
  const auto model = model_of(head + stateful_model);
  train(*model, {.train = samples.source(), .epochs = 2});
  const Values expected = predictions(*model, {samples.x});

  EXPECT_EQ(predictions(*open(saved(*model, "m.gguf")), {samples.x}), expected);
  for (const std::string name : {"m.gguf", "m.safetensors", "m.bin"})
    for (bool with_state : {true, false}) {
      const auto other = model_of(head + stateful_model, 1);
      other->load(saved(*model, name, with_state), format_of(name));
      EXPECT_EQ(predictions(*other, {samples.x}), expected) << name;
    }
}

TEST_F(ModelFiles, AnotherModelsWeightsAreRefused) {
  const std::string other_shape = "[hidden]; type=fully_connected; unit=9; input_shape=4";
  const auto refuses = [&](const std::string &layers, const std::string &name,
                           std::initializer_list<std::string_view> parts) {
    const std::string path = saved(*model_of(head + small_classifier), name);
    const auto load = [&] { model_of("[model]; epochs=1;" + layers)->load(path, format_of(name)); };
    EXPECT_TRUE(fails_with(load, parts));
    EXPECT_TRUE(fails_with(load, {path}));
  };
  for (const std::string name : {"m.gguf", "m.safetensors"}) {
    refuses(other_shape, name, {"hidden.weight is 4:8 in the file, but 4:9"});
    refuses(small_classifier + "[more]; type=fully_connected; unit=1", name, {"no tensor more."});
    refuses(small_classifier + "disable_bias=true", name, {"out.bias, which this model lacks"});
  }
  refuses(other_shape, "m.bin", {"has 268 bytes", "take 180"});
}

TEST_F(ModelFiles, AnAdapterCanBeAddedToTrainedWeights) {
  const Samples samples{4, 4};
  const auto base = model_of(head + small_classifier);
  std::vector<std::string> warnings;
  const auto adapted = model_of(head + small_classifier + "lora_rank=2", 1, &warnings);
  adapted->load(saved(*base, "base.gguf"), FileFormat::Gguf);
  EXPECT_TRUE(near(predictions(*adapted, {samples.x}), predictions(*base, {samples.x}), 1e-6));
  EXPECT_EQ(warnings.size(), 2);
}

TEST_F(ModelFiles, DamageIsFoundAndNamed) {
  const auto model = model_of(head + small_classifier);
  const std::string good = read_file(saved(*model, "m.gguf"));
  const auto open_changed = [&](size_t position) {
    std::string bytes = good;
    ++bytes.at(position);
    open(folder.write("bad.gguf", bytes));
  };
  const Values weight = weight_named(*model, "out.weight");
  const size_t in_weight = good.find(reinterpret_cast<const char *>(weight.data()), 0, 16);
  const std::string version_key = "nntrainer.format_version";

  EXPECT_TRUE(fails_with([&] { open_changed(in_weight); }, {"checksum of out.weight"}));
  EXPECT_TRUE(
      fails_with([&] { open_changed(good.find("tanh")); }, {"checksum of its description"}));
  EXPECT_TRUE(fails_with([&] { open_changed(good.find(version_key) + version_key.size() + 4); },
                         {"version 2", "version 1"}));
}

TEST_F(ModelFiles, FilesOfOtherKindsAreRefusedByName) {
  const std::pair<std::string, GgufValue> llama{"general.architecture", std::string{"llama"}};
  write_gguf(folder.path("llm.gguf"), std::span{&llama, 1}, {});
  EXPECT_TRUE(fails_with([&] { open(folder.path("llm.gguf")); }, {"llama"}));
  EXPECT_TRUE(fails_with([&] { open("m.bin"); }, {"only weights"}));
  EXPECT_TRUE(fails_with([&] { open("m.pt"); }, {".gguf or .onnx"}));
}

TEST_F(ModelFiles, AModelFileNamesNoFileToReadOrOverwrite) {
  const auto model = model_of(head +
                              "save_path=a.bin; save_best_path=b.bin;"
                              "[train_set]; type=file; path=c.dat;" +
                              small_classifier);
  const auto opened = open(saved(*model, "m.gguf"));
  EXPECT_EQ(opened->settings.save_path + opened->settings.save_best_path +
                opened->settings.train_path,
            "");
}

TEST_F(ModelFiles, ABinHasEachWeightsMomentsBetweenTheTagAndTheCounters) {
  const Values x{1, 2}, y{0};
  const auto model =
      model_of("[model]; loss=mse; [optimizer]; type=adam; [fc];"
               "type=fully_connected; unit=1; weight_initializer=ones; input_shape=2");
  train(*model, {.train = {.arrays = {x, y}}, .epochs = 1});
  const std::string bytes = read_file(saved(*model, "m.bin"));
  ASSERT_EQ(bytes.size(), 12 + 4 + 24 + 8);
  EXPECT_EQ(bytes.substr(12, 4), "adam");
  EXPECT_EQ(bytes.substr(40), std::string("\1\0\0\0\1\0\0\0", 8));

  // The prediction is 3, so the gradients are 6 and 12 for the weight, and 6 for the bias.
  Values moments(6);
  std::memcpy(moments.data(), bytes.data() + 16, 24);
  EXPECT_TRUE(near(moments, Values{0.6f, 1.2f, 0.036f, 0.144f, 0.6f, 0.036f}, 1e-5));
}

TEST_F(ModelFiles, ASharedWeightStandsAtItsLastUserOnlyWhileTraining) {
  const std::string fc = "type=fully_connected; unit=1; disable_bias=true; weight_initializer=";
  const auto model = model_of("[model]; loss=mse; [optimizer]; type=sgd; [a]; input_shape=1;" + fc +
                              "ones; [b];" + fc + "zeros; [c]; shared_from=a;" + fc + "ones");
  const std::string zero(4, '\0'), one{"\0\0\x80\x3f", 4};
  EXPECT_EQ(read_file(saved(*model, "m.bin")), zero + one + zero + zero);
  EXPECT_EQ(read_file(saved(*model, "m.bin", false)), one + zero);
}

} // namespace
} // namespace nntrainer::test
