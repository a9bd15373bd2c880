#include "nntrainer/formats/ini.h"

#include "test/support/errors.h"
#include "test/support/files.h"

#include <gmock/gmock.h>

namespace nntrainer::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class IniBackbone : public testing::Test {
protected:
  IniBackbone() {
    folder.write("block.ini", "[Model]\nloss = cross\n[a]\ntype = x\ntrainable = false\n"
                              "[b]\ntype = y\ninput_layers = A(1), in\nshared_from = a\n");
  }

  Description read(const std::string &layers) {
    return read_ini(folder.write("net.ini", "[Model]\nloss = mse\n" + layers),
                    [this](const std::string &message) { warnings.push_back(message); });
  }

  testing::AssertionResult refuses(const std::string &layers,
                                   std::initializer_list<std::string_view> parts) {
    return fails_with([&] { read(layers); }, parts);
  }

  TempFolder folder;
  std::vector<std::string> warnings;
};

/// Each layer's name, with the value of `key` if it has one.
std::string outline(const Description &description, std::string_view key = "") {
  std::string text;
  for (const Section &layer : description.layers) {
    const Setting *setting = layer.find(key);
    text += (text.empty() ? "" : " ") + layer.name + (setting ? "=" + setting->value : "");
  }
  return text;
}

TEST_F(IniBackbone, IsSplicedInPlaceWithoutItsReservedSections) {
  const Description d = read("[in]\ntype = input\n[body]\nbackbone = block.ini\n[out]\ntype = z");
  EXPECT_EQ(outline(d, "trainable"), "in a=true b=true out");
  EXPECT_EQ(d.model.find("loss")->value, "mse");
  EXPECT_THAT(d.layers[2].place("type"), HasSubstr("block.ini:7: [b]"));
}

TEST_F(IniBackbone, NestsWithPathsFromTheTopFile) {
  folder.write("parts/outer.ini", "[]\nbackbone = \"block.ini\"\ninput_shape = 1:1:100\n");
  EXPECT_EQ(outline(read("[body]\nbackbone = parts/outer.ini\ntrainable = False"), "trainable"),
            "a=false b=false");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("outer.ini:3: [] input_shape is ignored")));
}

TEST_F(IniBackbone, ASecondUseIsRenamedAndKeepsItsOwnConnections) {
  const Description d =
      read("[one]\nbackbone = block.ini\n[two]\nbackbone = block.ini\n[a0]\ntype = z");
  EXPECT_EQ(outline(d, "input_layers"), "a b=A(1), in a1 b2=a1(1),in a0");
  EXPECT_EQ(outline(d, "shared_from"), "a b=a a1 b2=a1 a0");
}

TEST_F(IniBackbone, RenamesHoldAcrossNesting) {
  folder.write("twice.ini", "[one]\nbackbone = block.ini\n[two]\nbackbone = block.ini");
  EXPECT_EQ(outline(read("[x]\nbackbone = block.ini\n[y]\nbackbone = twice.ini"), "shared_from"),
            "a b=a a1 b2=a1 a0 b1=a0");
}

TEST_F(IniBackbone, ALaterLayerOfTheSameNameIsRenamedWithAWarning) {
  EXPECT_EQ(outline(read("[body]\nbackbone = block.ini\n[b]\ntype = z")), "a b b0");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("is called b0")));
}

TEST_F(IniBackbone, FaultsNameTheirPlace) {
  EXPECT_TRUE(refuses("[x]\nbackbone = no.ini", {"net.ini:4: [x]", "no.ini: cannot open"}));
  EXPECT_TRUE(
      refuses("[x]\nbackbone = block.ini\ntrainable = 2", {"net.ini:5: [x] trainable = 2"}));
  folder.write("loop.ini", "[back]\nbackbone = ./net.ini");
  EXPECT_TRUE(refuses("[x]\nbackbone = loop.ini", {"loop.ini:2: [back]", "cycle"}));
  EXPECT_TRUE(fails_with([] { parse_ini("[Model]\n[x]\nbackbone = a.ini", "m.gguf", {}); },
                         {"m.gguf:3: [x]", "only an INI file"}));
}

TEST_F(IniBackbone, OtherRuntimesAreRefused) {
  for (const char *line : {"backbone = m.tflite", "backbone = m.pb", "type = backbone_tflite",
                           "type = Backbone_NNStreamer"})
    EXPECT_TRUE(refuses(fmt::format("[x]\n{}", line), {"net.ini:4:", "not supported", "ONNX"}));
}

TEST_F(IniBackbone, DepthIsLimited) {
  folder.write("1.ini", "[leaf]\ntype = a");
  for (size_t depth = 1; depth <= most_backbone_depth; ++depth)
    folder.write(fmt::format("{}.ini", depth + 1), fmt::format("[]\nbackbone = {}.ini", depth));
  EXPECT_EQ(outline(read("[x]\nbackbone = 16.ini")), "leaf");
  EXPECT_TRUE(refuses("[x]\nbackbone = 17.ini", {"at most 16 deep"}));
}

TEST_F(IniBackbone, ReuseCannotMultiplyPastTheLimits) {
  std::string leaves, uses;
  for (size_t i = 0; i < 150; ++i) {
    leaves += fmt::format("[leaf{}]\ntype = a\n", i);
    uses += fmt::format("[use{}]\nbackbone = leaves.ini\n", i);
  }
  folder.write("leaves.ini", leaves);
  EXPECT_TRUE(refuses(uses, {"at most 20000 layers"}));
  folder.write("leaves.ini", "[leaf]\ntype = a\n#" + std::string(most_ini_bytes / 100, '-'));
  EXPECT_TRUE(refuses(uses, {"at most 4 MiB"}));
}

} // namespace
} // namespace nntrainer::test
