#include "test/data/samples.h"

#include <filesystem>

namespace nntrainer::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class Images : public DataTest {
protected:
  Images() { format.inputs = {input_of(1, 2, 1)}; }

  void write_grey(const std::string &name, char level, size_t width = 1, size_t height = 2) {
    folder.write(name,
                 fmt::format("P5 {} {} 255\n", width, height) + std::string(width * height, level));
  }
};

TEST_F(Images, ClassesAndFilesAreSortedAndStraysLeftOut) {
  format.labels = {label_of(2)};
  write_grey("set/dog/b.pgm", 0x66);
  write_grey("set/dog/a.PGM", 0x33);
  write_grey("set/cat/z.pgm", 0);
  for (const char *stray :
       {"README", "cat/._z.pgm", "cat/Thumbs.db", ".git/x.png", "__MACOSX/x.png"})
    folder.write("set/"s + stray, "not an image");

  EXPECT_EQ(read({"set"}), (Samples{{0, 0, 1, 0}, {0.2f, 0.2f, 0, 1}, {0.4f, 0.4f, 0, 1}}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("left out 1 item, such as")));
  EXPECT_EQ(open({"set/"})->class_names(), (Names{"cat", "dog"}));
  EXPECT_EQ(open({"set"})->place(1), folder.path("set/dog/a.PGM"));
}

TEST_F(Images, ColoursBecomePlanesOfTheModelsChannels) {
  options.needs_labels = false;
  folder.write("a.ppm", "P6 1 2 255\n\xff\x00\x33\x00\xff\x66"s);
  write_grey("b.pgm", 0x33);
  format.inputs = {input_of(3, 2, 1)};
  EXPECT_EQ(read({"a.ppm", "b.pgm"}), (Samples{{1, 0, 0, 1, 0.2f, 0.4f}, Floats(6, 0.2f)}));
  format.inputs = {input_of(4, 2, 1)};
  EXPECT_EQ(read({"a.ppm"}), (Samples{{1, 0, 0, 1, 0.2f, 0.4f, 1, 1}}));
  format.inputs = {input_of(2, 2, 1)};
  EXPECT_TRUE(refuses({"a.ppm"}, {"1, 3 or 4 channels", "2:2:1"}));
}

TEST_F(Images, AreResizedUnlessTheInputIsFlat) {
  format = {{input_of(1, 2, 2)}};
  folder.write("a.pgm", "P5 8 6 255\n" + std::string(24, 0) + std::string(24, '\xff'));
  using testing::Gt, testing::Lt;
  EXPECT_THAT(read({"a.pgm"})[0], ElementsAre(Lt(0.2f), Lt(0.2f), Gt(0.8f), Gt(0.8f)));
  format = {{input_of(1, 1, 48)}};
  EXPECT_EQ(read({"a.pgm"})[0][24], 1);
  format = {{input_of(1, 1, 4)}};
  EXPECT_TRUE(refuses({"a.pgm"}, {"a.pgm", "8x6", "flat"}));
}

TEST_F(Images, SomeOfTheClassesKeepTheModelsNumbers) {
  write_grey("set/dog/a.pgm", 0);
  options.class_names = {"cat", "eel", "dog"};
  EXPECT_EQ(read({"set"}), (Samples{{0, 0, 0, 0, 1}}));
  write_grey("set/fox/a.pgm", 0);
  EXPECT_TRUE(refuses({"set"}, {"no class \"fox\""}));
}

TEST_F(Images, NumberedFoldersKeepTheirNumbers) {
  write_grey("set/02/a.pgm", 0);
  EXPECT_EQ(read({"set"}), (Samples{{0, 0, 0, 0, 1}}));
  EXPECT_EQ(open({"set"})->class_names(), (Names{"0", "1", "02"}));
}

TEST_F(Images, PredictingSearchesFoldersToAnyDepth) {
  options.needs_labels = false;
  write_grey("set/b.pgm", 0);
  write_grey("set/deep/er/a.pgm", 0x33);
  std::filesystem::create_directory_symlink("..", folder.path("set/deep/up"));
  EXPECT_EQ(read({"set"}), (Samples{{0, 0}, {0.2f, 0.2f}}));
}

TEST_F(Images, FoldersThatLinkToEachOtherAreNotSearchedInCircles) {
  options.needs_labels = false;
  write_grey("a/1.pgm", 0);
  write_grey("b/1.pgm", 0x33);
  std::filesystem::create_directory_symlink("../b", folder.path("a/next"));
  std::filesystem::create_directory_symlink("../a", folder.path("b/next"));
  EXPECT_EQ(read({"a"}), (Samples{{0, 0}, {0.2f, 0.2f}}));
}

TEST_F(Images, WrongFoldersAreExplained) {
  for (const char *name : {"a", "b", "c", "d"})
    write_grey("all/train/"s + name + "/1.pgm", 0);
  EXPECT_TRUE(refuses({"all/train"}, {"4 classes", "outputs for 3"}));
  EXPECT_TRUE(refuses({"all"}, {"all/train", "folders but no images"}));
  EXPECT_TRUE(refuses({"all/train/a"}, {"no labels"}));
  EXPECT_TRUE(refuses({"all/train/a/1.pgm"}, {"a folder for each class"}));
  folder.write("other/a/x.npy", "");
  EXPECT_TRUE(refuses({"other"}, {"no images", "name the files"}));
}

TEST_F(Images, BadImagesAreFoundOnOpening) {
  folder.write("set/a/broken.png", "not an image");
  EXPECT_TRUE(refuses({"set"}, {"broken.png", "cannot decode"}));
  folder.write("set/a/broken.png", "P5 20000 20000 255\n");
  EXPECT_TRUE(refuses({"set"}, {"broken.png", "20000x20000", "limit"}));
  folder.write("deep/a/1.pgm", "P5 1 2 65535\nabcd");
  EXPECT_TRUE(refuses({"deep"}, {"1.pgm", "16 bits"}));
  folder.write("cut/a/1.pgm", "P5 9 9 255\nabcd");
  EXPECT_TRUE(refuses({"cut"}, {"1.pgm", "cut short"}));
}

} // namespace
} // namespace nntrainer::test
