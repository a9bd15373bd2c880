#include "test/data/samples.h"

#include <zlib.h>

#include <cmath>
#include <filesystem>
#include <fstream>

namespace nntrainer::test {
namespace {

using namespace std::string_literals;

const std::string idx_images = "\0\0\x08\x03\0\0\0\2\0\0\0\1\0\0\0\2\x00\xff\x33\x66"s;
const std::string idx_labels = "\0\0\x08\x01\0\0\0\2\2\0"s;
const Samples idx_samples{{0, 1, 0, 0, 1}, {0.2f, 0.4f, 1, 0, 0}};

class ArrayFiles : public DataTest {
protected:
  void write_npy(const std::string &name, std::string_view shape, const Floats &values) {
    folder.write(name, npy_file("<f4", shape, bytes_of(values)));
  }
  void write_gzipped(const std::string &name, const std::string &bytes) {
    gzFile file = gzopen(folder.path(name).c_str(), "wb");
    gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
    gzclose(file);
  }
};

TEST_F(ArrayFiles, IdxIsKnownByItsContentAndItsPixelsAreScaled) {
  write_gzipped("images", idx_images);
  folder.write("labels.txt", idx_labels);
  EXPECT_EQ(read({"images", "labels.txt"}), idx_samples);
}

TEST_F(ArrayFiles, IdxHoldsBigEndianNumbers) {
  format = {{input_of(1, 1, 1)}, {label_of(1, LabelKind::Values)}};
  folder.write("x", "\0\0\x0b\x01\0\0\0\1\xff\xfe"s);
  folder.write("y", "\0\0\x0d\x01\0\0\0\1\x3f\xc0\0\0"s);
  EXPECT_EQ(read({"x", "y"}), (Samples{{-2, 1.5f}}));
}

TEST_F(ArrayFiles, BytesOfIndicesAndLabelsAreNotScaled) {
  format.inputs[0].holds_indices = true;
  format.labels = {label_of(2, LabelKind::Values)};
  folder.write("x", idx_images);
  EXPECT_EQ(read({"x", "x"}), (Samples{{0, 255, 0, 255}, {51, 102, 51, 102}}));
}

TEST_F(ArrayFiles, DamagedIdxIsRefused) {
  folder.write("y", idx_labels);
  folder.write("short", idx_images.substr(0, idx_images.size() - 1));
  EXPECT_TRUE(refuses({"short", "y"}, {"short:", "promises 4 bytes", "has 3"}));
  folder.write("long", idx_images + "x");
  EXPECT_TRUE(refuses({"long", "y"}, {"long:", "has more"}));
  folder.write("header", idx_images.substr(0, 9));
  EXPECT_TRUE(refuses({"header", "y"}, {"within its IDX header"}));
  folder.write("huge", "\0\0\x08\x03"s + std::string(12, '\xff'));
  EXPECT_TRUE(refuses({"huge", "y"}, {"huge:", "has 0"}));
  write_gzipped("whole.gz", idx_images);
  const std::string zipped = read_file(folder.path("whole.gz"));
  folder.write("cut.gz", zipped.substr(0, zipped.size() - 6));
  EXPECT_TRUE(refuses({"cut.gz", "y"}, {"cut.gz", "cut short"}));
}

TEST_F(ArrayFiles, FormatsMix) {
  folder.write("x.npy", npy_file("|u1", "(2, 2)", "\x00\xff\x33\x66"s));
  write_gzipped("x.csv.gz", "0,1\n0.2,0.4\n");
  folder.write("y.npy", npy_file("<i8", "(2,)", bytes_of<int64_t>({2, 0})));
  folder.write("y.csv", "class\n2\n0\n");
  folder.write("y.idx", idx_labels);
  for (const char *inputs : {"x.npy", "x.csv.gz"})
    for (const char *labels : {"y.npy", "y.csv", "y.idx"})
      EXPECT_EQ(read({inputs, labels}), idx_samples) << inputs << " " << labels;
}

TEST_F(ArrayFiles, FortranOrderIsPutRight) {
  format = {{input_of(1, 2, 3)}};
  const Floats stored{0, 6, 3, 9, 1, 7, 4, 10, 2, 8, 5, 11};
  folder.write("x.npy", npy_file("<f4", "(2, 2, 3)", bytes_of(stored), true));
  EXPECT_EQ(read({"x.npy"}), (Samples{{0, 1, 2, 3, 4, 5}, {6, 7, 8, 9, 10, 11}}));
}

TEST_F(ArrayFiles, FortranOrderIsPutRightAcrossReads) {
  constexpr size_t width = 5000;
  format = {{input_of(1, 1, width)}};
  Floats stored;
  Samples expected(2);
  for (size_t i = 0; i < 2 * width; ++i)
    expected[i % 2].push_back(stored.emplace_back(static_cast<float>(i)));
  folder.write("x.npy", npy_file("<f4", "(2, 5000)", bytes_of(stored), true));
  EXPECT_EQ(read({"x.npy"}), expected);
}

TEST_F(ArrayFiles, AxesAreFittedToTheInput) {
  const Floats values{0, 1, 2, 3, 4, 5};
  write_npy("x.npy", "(1, 1, 2, 3)", values);
  format = {{input_of(1, 1, 6)}};
  EXPECT_EQ(read({"x.npy"}), Samples{values});
  format = {{input_of(3, 1, 2)}};
  EXPECT_EQ(read({"x.npy"}), (Samples{{0, 3, 1, 4, 2, 5}})) << "h:w:c";
  format = {{input_of(1, 3, 2)}};
  EXPECT_TRUE(refuses({"x.npy"}, {"x.npy", "1:2:3", "1:3:2", "transpose"}));
  format = {{input_of(1, 1, 5)}};
  EXPECT_TRUE(refuses({"x.npy"}, {"x.npy", "6 values", "takes 5"}));
}

TEST_F(ArrayFiles, EachRowOfALabelTakesAClassNumber) {
  format.labels = {label_of(3, LabelKind::Classes, 2)};
  write_npy("x.npy", "(1, 2)", {7, 8});
  write_npy("y.npy", "(1, 2)", {2, 1});
  EXPECT_EQ(read({"x.npy", "y.npy"}), (Samples{{7, 8, 0, 0, 1, 0, 1, 0}}));
  write_npy("y.npy", "(1,)", {2});
  EXPECT_TRUE(refuses({"x.npy", "y.npy"}, {"y.npy", "2 class numbers", "flatten"}));
}

TEST_F(ArrayFiles, BadLabelsAreFoundOnOpening) {
  write_npy("x.npy", "(2, 2)", {1, 2, 3, 4});
  for (const auto &[label, cause] : {std::pair{3.f, "0 to 2"},
                                     {-1.f, "out of range"},
                                     {0.5f, "not a whole number"},
                                     {NAN, "nan"},
                                     {INFINITY, "inf"}}) {
    write_npy("y.npy", "(2,)", {0, label});
    EXPECT_TRUE(refuses({"x.npy", "y.npy"}, {"y.npy: sample 1", cause}));
  }
  format.labels = {label_of(1, LabelKind::Binary)};
  write_npy("y.npy", "(2,)", {1, 2});
  EXPECT_TRUE(refuses({"x.npy", "y.npy"}, {"y.npy: sample 1", "from 0 to 1"}));
}

TEST_F(ArrayFiles, CountsMustAgree) {
  write_npy("x.npy", "(2, 2)", {1, 2, 3, 4});
  write_npy("y.npy", "(3,)", {0, 1, 2});
  write_npy("none.npy", "(0, 2)", {});
  EXPECT_TRUE(refuses({"x.npy", "y.npy"}, {"y.npy has 3 samples", "x.npy has 2"}));
  EXPECT_TRUE(refuses({"x.npy"}, {"x.npy", "1 file", "1 input and 1 label"}));
  EXPECT_TRUE(refuses({"none.npy", "y.npy"}, {"none.npy", "no samples"}));
  EXPECT_TRUE(refuses({}, {"no data"}));
}

TEST_F(ArrayFiles, LabelsAreOptionalForPredicting) {
  options.needs_labels = false;
  write_npy("x.npy", "(1, 2)", {1, 2});
  write_npy("y.npy", "(1,)", {9});
  EXPECT_EQ(read({"x.npy"}), (Samples{{1, 2}}));
  EXPECT_EQ(read({"x.npy", "y.npy"}), (Samples{{1, 2}}));
}

TEST_F(ArrayFiles, OtherFilesAreNamedForWhatTheyAre) {
  EXPECT_TRUE(refuses({"absent.npy"}, {"absent.npy", "No such file"}));
  folder.write("empty.dat", "");
  EXPECT_TRUE(refuses({"empty.dat"}, {"empty.dat", "is empty"}));
  folder.write("all.npz", "PK\3\4");
  EXPECT_TRUE(refuses({"all.npz"}, {"zip archive"}));
  write_gzipped("x.npy.gz", npy_file("|u1", "(1,)", "a"));
  EXPECT_TRUE(refuses({"x.npy.gz"}, {"unzip"}));
  write_npy("one.npy", "()", {1});
  EXPECT_TRUE(refuses({"one.npy", "one.npy"}, {"single number"}));
  folder.write_floats("a.dat", Floats(5));
  EXPECT_TRUE(refuses({"a.dat", "a.dat"}, {"on its own"}));
  options.label_column = "kind";
  EXPECT_TRUE(refuses({"a.dat"}, {"only CSV"}));
}

TEST_F(ArrayFiles, DatHoldsEachInputAndThenEachLabel) {
  format = {{input_of(1, 1, 2), input_of(1, 1, 1)}, {label_of(1), label_of(2)}};
  const Floats values{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  folder.write_floats("any.name", values);
  EXPECT_EQ(read({"any.name"}), (Samples{{1, 2, 3, 4, 5, 6}, {7, 8, 9, 10, 11, 12}}));
  options.needs_labels = false;
  EXPECT_EQ(read({"any.name"}), (Samples{{1, 2, 3}, {7, 8, 9}}));
  format.labels.clear();
  EXPECT_EQ(read({"any.name"}), (Samples{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}}));
}

TEST_F(ArrayFiles, DatOfTheWrongSizeExplainsASample) {
  format = {{input_of(1, 4, 4)}, {label_of(3, LabelKind::Classes, 4)}};
  folder.write_floats("a.dat", Floats(19));
  EXPECT_TRUE(refuses({"a.dat"}, {"a.dat", "76 bytes", "112 bytes", "16 floats for the input in",
                                  "12 floats for the label of out (1:4:3)", "flatten"}));
}

TEST_F(ArrayFiles, DatOfIntegersOrWideTextIsRefused) {
  for (const std::string &bytes :
       {bytes_of(std::vector<int32_t>{7, 9, 0, 1, 0}), "1\0,\0002\0,\0c\0a\0t\0s\0\r\0\n\0"s}) {
    folder.write("a.dat", bytes);
    EXPECT_TRUE(refuses({"a.dat"}, {"a.dat", "neither float32 numbers nor UTF-8"}));
  }
}

TEST_F(ArrayFiles, FilesMayExceedFourGigabytes) {
  constexpr size_t samples = 215'000'000, sample_bytes = 5 * sizeof(float);
  const Floats last{1, 2, 3, 4, 5};
  const auto check = [&](const std::string &name, const std::string &header) {
    const std::string path = folder.write(name, header);
    std::filesystem::resize_file(path, header.size() + (samples - 1) * sample_bytes);
    std::ofstream{path, std::ios::app | std::ios::binary} << bytes_of(last);
    const auto data = open({name});
    ASSERT_EQ(data->size(), samples);
    Floats sample(5);
    data->read(samples - 1, std::array{sample.data(), sample.data() + 2});
    EXPECT_EQ(sample, last) << name;
  };
  check("big.dat", "");
  format = {{input_of(1, 1, 5)}};
  check("big.npy", npy_file("<f4", "(215000000, 5)", ""));
}

} // namespace
} // namespace nntrainer::test
