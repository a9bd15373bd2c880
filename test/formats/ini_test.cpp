#include "nntrainer/formats/ini.h"

#include "nntrainer/base/random.h"
#include "test/support/errors.h"
#include "test/support/files.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <thread>

namespace nntrainer::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::string head = "[Model]\nloss = mse\n";
/// The next line is the fifth.
const std::string one_layer = head + "[fc]\ntype = fully_connected\n";

class Ini : public testing::Test {
protected:
  Description parse(const std::string &text) { return parse_ini(text, "net.ini", warn); }

  std::string value_in(const std::string &lines, std::string_view key = "key") {
    const Description description = parse(one_layer + lines);
    const Setting *setting = description.layers.at(0).find(key);
    return setting ? setting->value : "(absent)";
  }

  testing::AssertionResult refuses(const std::string &text,
                                   std::initializer_list<std::string_view> parts) {
    return fails_with([&] { parse(text); }, parts);
  }

  std::vector<std::string> warnings;
  Warn warn = [this](const std::string &message) { warnings.push_back(message); };
};

TEST_F(Ini, SortsSectionsIntoTheDescriptionWithTheirLines) {
  const Description d = parse("# A net\n[In]\nType = Input\n\n[OPTIMIZER]\ntype = sgd\n[model]\n"
                              "epochs = 010\n[LearningRateScheduler]\ntype = step\n[train_set]\n"
                              "path = My Data.dat\n[DataSet]\nBufferSize = 12abc\n[a/b.c]\ntype=x");
  EXPECT_EQ(d.model.place("epochs"), "net.ini:8: [model]");
  EXPECT_EQ(d.model.find("epochs")->value, "010");
  EXPECT_EQ(d.optimizer.value().line, 5);
  EXPECT_EQ(d.scheduler.value().find("type")->value, "step");
  ASSERT_EQ(d.data_sets.size(), 2);
  EXPECT_EQ(d.data_sets[0].find("path")->value, "My Data.dat");
  EXPECT_EQ(d.data_sets[1].find("buffersize")->value, "12abc");
  ASSERT_EQ(d.layers.size(), 2);
  EXPECT_EQ(d.layers[0].place(), "net.ini:2: [in]");
  EXPECT_EQ(d.layers[0].find("type")->value, "Input");
  EXPECT_EQ(d.layers[1].name, "a/b.c");
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Ini, EditorHabitsChangeNothing) {
  const std::string clean = print_ini(parse(one_layer + "unit = 3\n"));
  for (const char *text : {
           "\xef\xbb\xbf[Model]\nloss = mse\n[fc]\ntype = fully_connected\nunit = 3\n",
           "[Model]\r\nloss = mse\r\n[fc]\r\ntype = fully_connected\r\nunit = 3\r\n",
           "[Model]\rloss = mse\r[fc]\rtype = fully_connected\runit = 3",
           "[Model] # all [of it]\nloss = mse;why\n[fc];\ntype = fully_connected\nunit = 3#",
           "  [ MODEL ]\n\tLOSS=mse\n\n [FC]\n    Type\t=\tfully_connected \n    unit = 3\n",
           "[Model]\nloss\u00a0=\u00a0mse\u00a0\n[fc]\n\u00a0\u00a0type = fully_connected\nunit=3",
           "[Model]\nloss = \"mse\"\n[fc]\ntype = 'fully_connected' | Unit=3 # a | b\n",
           "[Model]\nloss = mse # caf\xe9\n[fc]\ntype = fully_\\\r\nconnected\nunit = \\ \n3\\",
       })
    EXPECT_EQ(print_ini(parse(text)), clean) << text;
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Ini, LinesMayBeLong) {
  for (size_t size : {899, 900, 901, 1010, 1022, 1024, 2000, 100'000}) {
    const std::string text = std::string(size - 3, 'a') + ", b";
    EXPECT_EQ(value_in(fmt::format("key = {0}  # {0}\n# {0}\n", text)), text);
    EXPECT_EQ(value_in(fmt::format("key = \"{};\"\n", text)), text + ";");
    EXPECT_EQ(
        value_in(fmt::format("{} = '{}'", std::string(100, 'k'), text), std::string(100, 'k')),
        text);
  }
}

TEST_F(Ini, QuotesProtectAndBackslashesEscapeWithinThem) {
  EXPECT_EQ(value_in("key = \" a # b ; c | d=e \" # comment"), " a # b ; c | d=e ");
  EXPECT_EQ(value_in("key = 'say \"hi\"'"), "say \"hi\"");
  EXPECT_EQ(value_in(R"(key = "a\"b\\c\d\x0ae\x41\x")"), "a\"b\\cd\nex41x");
  EXPECT_EQ(value_in(R"(key = C:\it's\ | other = 1)"), R"(C:\it's\)");
  EXPECT_EQ(value_in("key = [1, 2]"), "[1, 2]");
  EXPECT_EQ(value_in("key = voil\u00e0"), "voil\u00e0");
}

TEST_F(Ini, LinesAreCountedAcrossContinuations) {
  const Section layer = parse(one_layer + "a = 1,\\\r\n2\r\nb = 3 | c = 4\n").layers.at(0);
  EXPECT_EQ(layer.find("a")->line, 5);
  EXPECT_EQ(layer.find("c")->line, 7);
}

TEST_F(Ini, ASettingThatIsDroppedGetsAWarning) {
  EXPECT_EQ(value_in("unit = 3\nUNIT = 5\n", "unit"), "5");
  EXPECT_EQ(value_in("# in C:\\data\\\nunit = 3\n", "unit"), "(absent)");
  EXPECT_EQ(value_in("name = other\n", "name"), "(absent)");
  EXPECT_THAT(warnings,
              ElementsAre("net.ini:6: [fc] unit is given twice: 5 counts, not 3 from line 5",
                          HasSubstr("net.ini:6: this line is ignored"),
                          HasSubstr("net.ini:5: [fc] name is ignored")));
}

TEST_F(Ini, SpacesWithinNamesAreDropped) {
  const Description d = parse("[Model]\nlabel_layers = Layer 2\n[Layer 1]\ntype = a\n"
                              "[Layer 2]\ntype = b\ninput_layers = Layer 1");
  EXPECT_EQ(d.model.find("label_layers")->value, "Layer2");
  EXPECT_EQ(d.layers.at(0).name, "layer1");
  EXPECT_EQ(d.layers.at(1).find("input_layers")->value, "Layer1");
}

TEST_F(Ini, BadLinesAreNamedAndNothingIsPrinted) {
  testing::internal::CaptureStderr();
  for (const char *line : {"unit 3", "= 3", "unit # = 3", "a = 1 | b", "a = 1 | [b=2]", "a = 1 |"})
    EXPECT_TRUE(refuses(one_layer + line, {"net.ini:5: [fc] expected `key = value`"})) << line;
  for (const char *line : {"unit =", "unit = # 3", "unit = \"\"", "unit = ''", "unit = | a = 1"})
    EXPECT_TRUE(refuses(one_layer + line, {"net.ini:5: [fc] unit has no value"})) << line;
  EXPECT_TRUE(refuses(one_layer + R"(a = "b\")", {"net.ini:5:", "closing \" is missing"}));
  EXPECT_TRUE(refuses(one_layer + "a = 'b', 'c'", {"net.ini:5:", "after the closing quote"}));
  EXPECT_TRUE(refuses(one_layer + "[next", {"net.ini:5: expected [name]"}));
  EXPECT_TRUE(refuses(one_layer + "[next] type = a", {"net.ini:5: expected [name]"}));
  EXPECT_TRUE(refuses("My model\n" + one_layer, {"net.ini:1: expected a section", "My model"}));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST_F(Ini, BadSectionsAreNamed) {
  EXPECT_TRUE(refuses(one_layer + "[FC]\nunit = 5", {"net.ini:5: [fc]", "already on line 3"}));
  EXPECT_TRUE(refuses(one_layer + "[f c]\nunit = 5", {"net.ini:5:", "already on line 3"}));
  EXPECT_TRUE(refuses(one_layer + "[act]\n", {"net.ini:5: [act]", "no keys"}));
  EXPECT_TRUE(refuses(one_layer + "[Optimiser]\nbeta1 = 1", {"needs `type`", "\"optimizer\"?"}));
  for (const char *name : {"", "_a", "a(1)", "a,b", "caf\u00e9"})
    EXPECT_TRUE(
        refuses(fmt::format("{}[{}]\ntype = a", head, name), {"net.ini:3:", "letter or digit"}));
  EXPECT_TRUE(refuses("[fc]\ntype = a", {"net.ini", "no [Model]", "only be a backbone"}));
  EXPECT_TRUE(refuses(head, {"net.ini", "no layers"}));
  EXPECT_TRUE(refuses("# nothing\n", {"net.ini", "empty"}));
}

TEST_F(Ini, OtherEncodingsAreNamed) {
  using namespace std::string_literals;
  for (const std::string &text : {"\xff\xfe[\0M\0"s, "\xfe\xff\0[\0M"s, "[\0M\0"s, "\0[\0M"s})
    EXPECT_TRUE(refuses(text, {"net.ini", "UTF-16"}));
  EXPECT_TRUE(refuses("GGUF\3\0\0\0"s, {"net.ini", "binary"}));
}

TEST_F(Ini, LimitsAreStated) {
  EXPECT_TRUE(refuses(std::string(most_ini_bytes + 1, '\n'), {"net.ini", "at most 4 MiB"}));
  EXPECT_TRUE(refuses("[" + std::string(501, 'a') + "]", {"net.ini:1:", "at most 500"}));
  std::string keys = one_layer, layers = head;
  for (size_t i = 0; i < 100; ++i)
    keys += fmt::format("key{} = 1\n", i);
  EXPECT_TRUE(refuses(keys, {"net.ini:104:", "at most 100 settings"}));
  for (size_t i = 0; i < 2 * most_ini_layers; ++i)
    layers += fmt::format("[l{}]\ntype = a\n", i);
  EXPECT_TRUE(refuses(layers, {"at most 20000 layers"}));
}

TEST_F(Ini, AnyValueSurvivesPrinting) {
  constexpr std::string_view awkward = " \t\r\n\"'\\#;|=[]x0a\xc2\xa0";
  Random random{1};
  for (int round = 0; round < 500; ++round) {
    std::string value(1 + random.below(round % 10 == 0 ? 3000 : 6), ' ');
    for (char &c : value)
      c = random.below(4) ? awkward[random.below(awkward.size())]
                          : static_cast<char>(random.bits());
    const Description d{.layers = {{"fc", {{"type", "a"}, {"key", value}, {"next", "1"}}}}};
    const Description back = parse(print_ini(d));
    ASSERT_EQ(back.layers.at(0).settings.size(), 3) << print_ini(d);
    ASSERT_EQ(back.layers[0].find("key")->value, value);
    ASSERT_THAT(back.model.settings, IsEmpty());
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Ini, PrintsEverySectionInOrder) {
  const std::string text = "[model]\nloss = mse\n\n[optimizer]\n\n[learningratescheduler]\ntype = "
                           "step\n\n[test_set]\npath = \"a#b\"\n\n[z]\ntype = a\n\n[y]\ntype = b\n";
  EXPECT_EQ(print_ini(parse(text)), text);
}

TEST_F(Ini, RefusesToPrintWhatCouldNotBeReadBack) {
  const auto printing = [](const Section &layer) {
    return [=] { print_ini({.layers = {layer}}); };
  };
  EXPECT_TRUE(fails_with(printing({"model", {{"type", "a"}}}), {"[model]", "reserve"}));
  EXPECT_TRUE(fails_with(printing({std::string(501, 'a'), {{"type", "a"}}}), {"at most 500"}));
  EXPECT_TRUE(fails_with(printing({"fc", {{"type", ""}}}), {"[fc] type has no value"}));
  EXPECT_TRUE(
      fails_with(printing({"fc", {{"type", std::string(most_ini_bytes, 'a')}}}), {"4 MiB"}));
}

TEST_F(Ini, OverridesReplaceAddAndCreate) {
  Description d = parse(one_layer + "[block.1]\ntype = a\n[train_set]\npath = a");
  for (const char *assignment : {"Model.LOSS=cross", "block.1.rate = 0.5", "optimizer.type=sgd",
                                 "LearningRateScheduler.type=step", "train_set.path=A b=c.dat"})
    apply_override(d, assignment);
  EXPECT_EQ(d.model.find("loss")->value, "cross");
  EXPECT_EQ(d.model.place("loss"), "net.ini: [model]");
  EXPECT_EQ(d.layers[1].find("rate")->value, "0.5");
  EXPECT_EQ(d.optimizer.value().find("type")->value, "sgd");
  EXPECT_EQ(d.scheduler.value().find("type")->value, "step");
  EXPECT_EQ(d.data_sets[0].find("path")->value, "A b=c.dat");
}

TEST_F(Ini, BadOverridesAreExplained) {
  Description d = parse(one_layer);
  const auto setting = [&](const char *text) { return [&d, text] { apply_override(d, text); }; };
  EXPECT_TRUE(fails_with(setting("modle.loss=mse"), {"[modle]", "did you mean \"model\"?"}));
  EXPECT_TRUE(fails_with(setting("rate=0.5"), {"rate=0.5", "section.key=value"}));
  EXPECT_TRUE(fails_with(setting("model.loss"), {"section.key=value"}));
  EXPECT_TRUE(fails_with(setting("model.=1"), {"key is missing"}));
  EXPECT_TRUE(fails_with(setting("optimizer.type="), {"value is missing"}));
  EXPECT_FALSE(d.optimizer);
}

TEST_F(Ini, SomePathsAreResolvedAgainstTheRealFolder) {
  namespace fs = std::filesystem;
  const TempFolder folder;
  const fs::path real =
      folder.write("my models/net.ini", "[Model]\nsave_path = a b.bin\nsave_best_path = best.bin\n"
                                        "[DataSet]\nTrainData = t.dat\nValidData = /data/v.dat\n"
                                        "[test_set]\npath = x.dat\n[fc]\ntype = a");
  fs::create_symlink(real, folder.path("link.ini"));
  const Description d = read_ini(folder.path("link.ini"), warn);
  const fs::path home = fs::canonical(real).parent_path();
  EXPECT_EQ(d.model.find("save_path")->value, home / "a b.bin");
  EXPECT_EQ(d.model.find("save_best_path")->value, "best.bin");
  EXPECT_EQ(d.data_sets.at(0).find("traindata")->value, home / "t.dat");
  EXPECT_EQ(d.data_sets.at(0).find("validdata")->value, "/data/v.dat");
  EXPECT_EQ(d.data_sets.at(1).find("path")->value, "x.dat");
  EXPECT_TRUE(fails_with([&] { read_ini(folder.path("no.ini"), warn); }, {"no.ini: cannot open"}));
}

TEST_F(Ini, ThreadsReadAtTheSameTime) {
  std::vector<std::jthread> threads(4);
  for (size_t t = 0; t < threads.size(); ++t)
    threads[t] = std::jthread{[this, unit = std::to_string(t)] {
      for (int round = 0; round < 100; ++round)
        ASSERT_EQ(value_in("key = " + unit), unit);
    }};
}

TEST_F(Ini, ReadsTheModelsOfNntrainer) {
  const std::string folder = shared_path("nntrainer/ini");
  if (folder.empty())
    GTEST_SKIP() << "needs nntrainer's model files";
  const auto read = [&](std::string_view name) {
    return read_ini(fmt::format("{}/{}.ini", folder, name), warn);
  };
  for (const char *name : {"mnist", "vgg", "resnet18", "product_ratings", "custom_shortcut"}) {
    const std::string text = print_ini(read(name));
    EXPECT_EQ(print_ini(parse(text)), text) << name;
  }
  EXPECT_EQ(read("mnist_inf").layers.size(), read("mnist").layers.size());
  EXPECT_TRUE(fails_with([&] { read("simple_fc_backbone"); }, {"only be a backbone"}));
  EXPECT_TRUE(fails_with([&] { read("draw_classification"); }, {"ONNX"}));
}

} // namespace
} // namespace nntrainer::test
