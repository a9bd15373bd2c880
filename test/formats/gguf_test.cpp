#include "nntrainer/formats/gguf.h"

#include "test/support/errors.h"
#include "test/support/files.h"

#include <gmock/gmock.h>

#include <numeric>

namespace nntrainer::test {
namespace {

using testing::ElementsAre;
using Entries = std::vector<std::pair<std::string, GgufValue>>;

template <class... T> std::string packed(T... numbers) {
  return (std::string{reinterpret_cast<const char *>(&numbers), sizeof numbers} + ...);
}

std::string counted(const std::string &text) { return packed(uint64_t{text.size()}) + text; }

/// A small file, laid out by the format's specification and not by our writer.
struct Sample {
  uint32_t version = 3;
  uint64_t entries = 1;
  std::string entry = counted("k") + packed(9u, 8u, uint64_t{1}) + counted("v");
  std::string axes = packed(2u, uint64_t{3}, uint64_t{2});
  uint32_t type = 0;
  uint64_t offset = 0;

  std::string bytes() const {
    std::string file = "GGUF" + packed(version, uint64_t{1}, entries) + entry + counted("w") +
                       axes + packed(type, offset);
    file.resize((file.size() + 31) / 32 * 32);
    return file + packed(1.f, 2.f, 3.f, 4.f, 5.f, 6.f);
  }
};

class Gguf : public testing::Test {
protected:
  GgufFile open(const std::string &bytes) { return GgufFile{folder.write("m.gguf", bytes)}; }

  testing::AssertionResult refuses(const std::string &bytes, std::string_view cause) {
    return fails_with([&] { open(bytes); }, {"m.gguf: ", cause});
  }

  TempFolder folder;
  std::string path = folder.path("m.gguf");
  std::array<float, 6> values{1, 2, 3, 4, 5, 6};
  Tensor matrix{values.data(), {2, 3}};
};

TEST_F(Gguf, ReadsAndWritesTheLayoutOfTheSpecification) {
  const GgufFile file = open(Sample{}.bytes());
  EXPECT_THAT(file.get<std::vector<std::string>>("k"), ElementsAre("v"));
  ASSERT_EQ(file.tensors().size(), 1);
  EXPECT_EQ(file.tensors()[0].name, "w");
  EXPECT_EQ(file.tensors()[0].tensor.shape().text(), "2:3");
  EXPECT_EQ(file.tensors()[0].tensor(1, 0), 4);

  write_gguf(path, Entries{{"k", *file.find("k")}}, file.tensors());
  EXPECT_EQ(read_file(path), Sample{}.bytes() + std::string(8, '\0'));
}

TEST_F(Gguf, EveryValueTypeHasItsNumberAndSurvives) {
  const auto check = [&]<class T>(uint32_t code, const T &value) {
    const std::vector<T> list{value, T{}};
    write_gguf(path, Entries{{"one", value}, {"list", list}, {"none", std::vector<T>{}}}, {});
    EXPECT_NE(read_file(path).find("one" + packed(code)), std::string::npos) << code;
    EXPECT_NE(read_file(path).find("list" + packed(9u, code)), std::string::npos) << code;
    const GgufFile file{path};
    EXPECT_EQ(file.get<T>("one"), value);
    EXPECT_EQ(file.get<std::vector<T>>("list"), list);
    EXPECT_TRUE(file.get<std::vector<T>>("none").empty());
  };
  check(0, uint8_t{200});
  check(1, int8_t{-100});
  check(2, uint16_t{60'000});
  check(3, int16_t{-30'000});
  check(4, uint32_t{UINT32_MAX});
  check(5, int32_t{INT32_MIN});
  check(6, 0.1f);
  check(7, true);
  check(8, std::string{"a\0\xff", 3});
  check(10, uint64_t{UINT64_MAX});
  check(11, int64_t{INT64_MIN});
  check(12, 0.1);
}

TEST_F(Gguf, TensorsOfAnyStridesAreAlignedAndOutliveAMove) {
  std::vector<int32_t> ids(40'000);
  std::iota(ids.begin(), ids.end(), 0);
  const NamedTensor tensors[] = {
      {"t", matrix.transposed()},
      {"ids", Tensor{ids.data(), {100, 200, 2}, DataType::I32}.swapped(0, 1)},
      {"scalar", matrix.at(0, 1).at(0, 1)}};
  write_gguf(path, Entries{{"general.alignment", 256u}}, tensors);
  GgufFile file{path};
  file = GgufFile{path};

  const auto &back = file.tensors();
  ASSERT_EQ(back.size(), 3);
  EXPECT_TRUE(std::ranges::equal(back[0].tensor.values(), std::array{1, 4, 2, 5, 3, 6}));
  ASSERT_EQ(back[1].tensor.type(), DataType::I32);
  for (size_t i = 0; i < ids.size(); ++i)
    ASSERT_EQ(back[1].tensor.data<int32_t>()[i], i / 2 % 100 * 400 + i / 200 * 2 + i % 2);
  EXPECT_EQ(back[2].tensor.rank(), 0);
  EXPECT_EQ(*back[2].tensor.data(), 5);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(back[2].tensor.data()) % 256, 0);
}

TEST_F(Gguf, BlocksAreCarriedAsTheyAre) {
  constexpr size_t row_bytes = 18;
  std::string blocks(2 * row_bytes, ' ');
  std::iota(blocks.begin(), blocks.end(), 'A');
  write_gguf(path, {}, std::array{NamedTensor{"q", {blocks.data(), {2, 32}, DataType::Q4_0}}});
  const GgufFile file{path};
  const Tensor back = file.tensors().at(0).tensor;
  EXPECT_EQ(back.type(), DataType::Q4_0);
  EXPECT_TRUE(std::ranges::equal(back.bytes(), std::as_bytes(std::span{blocks})));
  EXPECT_TRUE(refuses(Sample{.type = 2}.bytes(), "rows of 3 are not whole blocks of 32"));
}

TEST_F(Gguf, GetNamesTheFileTheKeyAndBothTypes) {
  const GgufFile file = open(Sample{}.bytes());
  EXPECT_EQ(file.find("x"), nullptr);
  EXPECT_TRUE(fails_with([&] { file.get<float>("x"); }, {"m.gguf", "\"x\" is missing"}));
  EXPECT_TRUE(fails_with([&] { file.get<uint64_t>("k"); },
                         {"m.gguf", "\"k\"", "array of string; expected uint64"}));
}

TEST_F(Gguf, EveryTruncationIsNoticed) {
  const std::string whole = Sample{}.bytes();
  for (size_t size = 1; size < whole.size(); ++size)
    EXPECT_TRUE(refuses(whole.substr(0, size), "cut short")) << size;
}

TEST_F(Gguf, OtherFilesAreNamed) {
  EXPECT_TRUE(refuses("", "empty"));
  EXPECT_TRUE(refuses("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"));
  EXPECT_TRUE(refuses("<!DOCTYPE html>\n", "web page"));
  EXPECT_TRUE(refuses("[Model]\n", "not a GGUF file"));
  EXPECT_TRUE(refuses(Sample{.version = 2}.bytes(), "version 2"));
  EXPECT_TRUE(refuses(Sample{.version = 3 << 24}.bytes(), "big-endian"));
}

TEST_F(Gguf, BadHeadersAreNamed) {
  const auto with_value = [](const std::string &key, const std::string &value) {
    return Sample{.entry = counted(key) + value}.bytes();
  };
  const std::string entry = Sample{}.entry;
  EXPECT_TRUE(refuses(Sample{.entries = UINT64_MAX}.bytes(), "cut short"));
  EXPECT_TRUE(refuses(Sample{.entries = 2, .entry = entry + entry}.bytes(), "given twice"));
  EXPECT_TRUE(refuses(with_value("k", packed(8u, UINT64_MAX)), "cut short"));
  EXPECT_TRUE(refuses(with_value("k", packed(9u, 12u, uint64_t{1} << 61)), "cut short"));
  EXPECT_TRUE(refuses(with_value("k", packed(9u, 9u)), "key \"k\": arrays of arrays"));
  EXPECT_TRUE(refuses(with_value("k", packed(13u)), "unknown value type 13"));
  EXPECT_TRUE(refuses(with_value("general.alignment", packed(4u, 0u)), "power of two"));

  constexpr uint64_t large = uint64_t{1} << 32;
  EXPECT_TRUE(refuses(Sample{.axes = packed(7u)}.bytes(), "7 axes"));
  EXPECT_TRUE(refuses(Sample{.axes = packed(2u, large, large)}.bytes(), "too large"));
  EXPECT_TRUE(refuses(Sample{.type = 16}.bytes(), "tensor \"w\": its type, IQ2_XXS, is not"));
  EXPECT_TRUE(refuses(Sample{.type = 999}.bytes(), "number 999"));
  EXPECT_TRUE(refuses(Sample{.offset = 2}.bytes(), "alignment"));
  EXPECT_TRUE(refuses(Sample{.offset = UINT64_MAX - 31}.bytes(), "cut short"));
}

TEST_F(Gguf, AFailedWriteKeepsTheOldFile) {
  folder.write("m.gguf", "old");
  const NamedTensor twins[] = {{"w", matrix}, {"w", matrix}};
  const NamedTensor pixels[] = {{"p", {values.data(), {4}, DataType::U8}}};
  EXPECT_TRUE(fails_with([&] { write_gguf(path, {}, twins); }, {"m.gguf", "two tensors"}));
  EXPECT_TRUE(fails_with([&] { write_gguf(path, {}, pixels); }, {"m.gguf", "no type for u8"}));
  EXPECT_TRUE(fails_with([&] { write_gguf(path, Entries{{"k", 1}, {"k", 2}}, {}); }, {"twice"}));
  EXPECT_EQ(read_file(path), "old");
}

TEST_F(Gguf, ReadsAVocabularyThatLlamaCppWrote) {
  const std::string vocabulary = shared_path("tokenizers/ggml-vocab-llama-spm.gguf");
  if (vocabulary.empty())
    GTEST_SKIP() << "needs llama.cpp's vocabularies";
  const GgufFile file{vocabulary};
  EXPECT_EQ(file.get<std::string>("general.architecture"), "llama");
  const auto &tokens = file.get<std::vector<std::string>>("tokenizer.ggml.tokens");
  EXPECT_EQ(tokens.size(), 32'000);
  EXPECT_EQ(tokens.at(file.get<uint32_t>("tokenizer.ggml.bos_token_id")), "<s>");
}

} // namespace
} // namespace nntrainer::test
