#include "nntrainer/formats/safetensors.h"

#include "test/support/errors.h"
#include "test/support/files.h"

#include <algorithm>

namespace nntrainer::test {
namespace {

const std::string one_and_two{"\0\0\x80\x3f\0\0\0\x40", 8};

std::string file_of(const std::string &header, const std::string &data = one_and_two) {
  const uint64_t size = header.size();
  return std::string{reinterpret_cast<const char *>(&size), sizeof size} + header + data;
}

std::string header_of(const std::string &shape, const std::string &offsets,
                      const std::string &dtype = "\"F32\"") {
  return R"({"w":{"data_offsets":)" + offsets + ",\"dtype\":" + dtype + ",\"shape\":" + shape +
         "}}";
}

class Safetensors : public testing::Test {
protected:
  SafetensorsFile open(const std::string &bytes) {
    return SafetensorsFile{folder.write("m.safetensors", bytes)};
  }

  testing::AssertionResult refuses(const std::string &bytes, std::string_view cause) {
    return fails_with([&] { open(bytes); }, {"m.safetensors: ", cause});
  }

  TempFolder folder;
  std::string path = folder.path("m.safetensors");
  std::array<float, 6> values{1, 2, 3, 4, 5, 6};
  Tensor matrix{values.data(), {2, 3}};
};

TEST_F(Safetensors, WritesTheLayoutOfTheSpecification) {
  write_safetensors(path, std::array{NamedTensor{"w", matrix.slice(0, 0, 1).slice(1, 0, 2)}});
  std::string header = header_of("[1,2]", "[0,8]");
  header.resize(56, ' ');
  EXPECT_EQ(read_file(path), file_of(header));
}

TEST_F(Safetensors, DataAtAnyAddressComesBackAligned) {
  std::string header = R"({"__metadata__":{"a":"b"},)" + header_of("[2]", "[0,8]").substr(1);
  for (int shift = 0; shift < 4; ++shift, header += ' ') {
    const SafetensorsFile file = open(file_of(header));
    ASSERT_EQ(file.tensors().size(), 1);
    const Tensor tensor = file.tensors()[0].tensor;
    EXPECT_EQ(reinterpret_cast<uintptr_t>(tensor.data()) % alignof(float), 0);
    EXPECT_TRUE(std::ranges::equal(tensor.values(), std::array{1, 2}));
  }
}

TEST_F(Safetensors, NamesOrderTypesAndViewsSurvive) {
  std::array<uint8_t, 3> pixels{7, 8, 9};
  int32_t count = -5;
  const NamedTensor tensors[] = {{"z \"\u00e9\"\n", {pixels.data(), {3}, DataType::U8}},
                                 {"none", matrix.slice(0, 0, 0)},
                                 {"a", matrix.transposed()},
                                 {"count", {&count, Shape{}, DataType::I32}}};
  write_safetensors(path, tensors);
  const SafetensorsFile file{path};
  const auto &back = file.tensors();
  ASSERT_EQ(back.size(), 4);
  for (size_t i = 0; i < back.size(); ++i) {
    EXPECT_EQ(back[i].name, tensors[i].name);
    EXPECT_EQ(back[i].tensor.shape().text(), tensors[i].tensor.shape().text());
    EXPECT_EQ(back[i].tensor.type(), tensors[i].tensor.type());
  }
  EXPECT_EQ(back[0].tensor.data<uint8_t>()[2], 9);
  EXPECT_TRUE(std::ranges::equal(back[2].tensor.values(), std::array{1, 4, 2, 5, 3, 6}));
  EXPECT_EQ(*back[3].tensor.data<int32_t>(), -5);
}

TEST_F(Safetensors, EveryTruncationIsNoticed) {
  const std::string whole = file_of(header_of("[2]", "[0,8]"));
  for (size_t size = 1; size < whole.size(); ++size)
    EXPECT_TRUE(refuses(whole.substr(0, size), size > 8 ? "cut short" : "no JSON header")) << size;
}

TEST_F(Safetensors, BadHeadersAreNamed) {
  EXPECT_TRUE(refuses("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"));
  EXPECT_TRUE(refuses(std::string(8, '\xff') + "{}", "limit is 16 MiB"));
  EXPECT_TRUE(refuses(file_of("{\"w\":"), "not valid JSON"));
  EXPECT_TRUE(refuses(file_of("{\"w\":1}"), "tensor \"w\": expected an object"));
  EXPECT_TRUE(refuses(file_of("{\"w\":{}}"), "no dtype"));
  EXPECT_TRUE(refuses(file_of(header_of("[1]", "[0,8]", "\"F64\"")), "dtype, F64, is not"));
  const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
  EXPECT_TRUE(refuses(file_of(header_of(deep, "[0,8]")), "nested more than 64 deep"));
  for (const char *shape : {"2", "[-2]", "[2.5]", "[[2]]"})
    EXPECT_TRUE(refuses(file_of(header_of(shape, "[0,8]")), "shape must be a list"));
  EXPECT_TRUE(refuses(file_of(header_of("[4294967296,4294967296]", "[0,0]")), "too large"));
  EXPECT_TRUE(refuses(file_of(header_of("[1,1,1,1,1,1,2]", "[0,8]")), "at most 6 axes"));
  for (const char *offsets : {"[0,4]", "[8]", "[18446744073709551612,4]"})
    EXPECT_TRUE(refuses(file_of(header_of("[2]", offsets)), "8 bytes apart"));
  EXPECT_TRUE(refuses(file_of(header_of("[1]", "[4,8]")), "gaps"));
  EXPECT_TRUE(refuses(file_of(header_of("[1]", "[0,4]")), "4 bytes after its last tensor"));
}

TEST_F(Safetensors, NamesThatTheFormatCannotHoldAreRefused) {
  const auto writing = [&](const char *name) {
    return [this, name] {
      write_safetensors(path, std::vector<NamedTensor>{{"w", matrix}, {name, matrix}});
    };
  };
  EXPECT_TRUE(fails_with(writing("w"), {"m.safetensors", "two tensors"}));
  EXPECT_TRUE(fails_with(writing("__metadata__"), {"cannot be named"}));
  EXPECT_TRUE(fails_with(writing("\xff"), {"UTF-8"}));
}

} // namespace
} // namespace nntrainer::test
