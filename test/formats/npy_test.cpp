#include "nntrainer/formats/npy.h"

#include "test/support/errors.h"
#include "test/support/files.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

namespace nntrainer::test {
namespace {

using namespace std::string_literals;

class Npy : public testing::Test {
protected:
  /// A file of version 2, whose header length has four bytes.
  std::string write(const std::string &type, const std::string &shape, const std::string &numbers,
                    const std::string &order = "False") {
    const std::string header =
        "{'descr': " + type + ", 'fortran_order': " + order + ", 'shape': " + shape + "}\n";
    return folder.write("a.npy", "\x93NUMPY\2\0"s + static_cast<char>(header.size()) + "\0\0\0"s +
                                     header + numbers);
  }

  static std::vector<float> read(const std::string &path) {
    const NpyHeader header = read_npy_header(InputFile{path});
    const MappedFile file{path};
    std::vector<float> values(array_bytes(header.axes, header.type) / header.type.bytes());
    header.type.to_floats(file.bytes().data() + header.data_offset, values);
    return values;
  }

  testing::AssertionResult refuses(const std::string &path, std::string_view cause) {
    return fails_with([&] { read(path); }, {"a.npy:", cause});
  }

  TempFolder folder;
};

TEST_F(Npy, EveryNumberTypeIsReadInBothByteOrders) {
  const struct {
    std::string type, big_endian;
    float value;
  } cases[] = {{"b1", "\1", 1},
               {"u1", "\xfe", 254},
               {"i1", "\xfe", -2},
               {"u2", "\xff\xfe", 65534},
               {"i2", "\xff\xfe", -2},
               {"u4", "\x80\0\0\0"s, 0x1p31f},
               {"i4", "\x80\0\0\0"s, -0x1p31f},
               {"u8", "\x80\0\0\0\0\0\0\0"s, 0x1p63f},
               {"i8", "\x80\0\0\0\0\0\0\0"s, -0x1p63f},
               {"f2", "\xbe\0"s, -1.5f},
               {"f2", "\0\3"s, 0x3p-24f},
               {"f2", "\x7c\0"s, INFINITY},
               {"f4", "\xbf\xc0\0\0"s, -1.5f},
               {"f8", "\xbf\xf8\0\0\0\0\0\0"s, -1.5f}};
  for (auto [type, bytes, value] : cases) {
    EXPECT_EQ(read(write("'>" + type + "'", "(1,)", bytes)), std::vector{value}) << type;
    std::ranges::reverse(bytes);
    EXPECT_EQ(read(write("'<" + type + "'", "(1L, 1L)", bytes)), std::vector{value}) << type;
  }
}

TEST_F(Npy, BadFilesAreRefused) {
  EXPECT_TRUE(refuses(write("'<c8'", "(1,)", ""), "<c8"));
  EXPECT_TRUE(refuses(write("'|O'", "(1,)", ""), "|O"));
  EXPECT_TRUE(refuses(write("[('a', '<f4')]", "(1,)", ""), "records"));
  EXPECT_TRUE(refuses(write("'<f4'", "(2,)", "1234"), "promises 8 bytes"));
  EXPECT_TRUE(refuses(write("'<f4'", "(4294967296, 4294967296)", ""), "but the file has 0"));
  EXPECT_TRUE(refuses(write("'<f4'", "(0, 4294967296, 4294967296)", ""), "but the file has 0"));
  EXPECT_TRUE(refuses(write("'<f4'", "(1,)", "1234", "true"), "neither True nor False"));
  EXPECT_TRUE(refuses(write("'<f4'", "(-1,)", ""), "not a size"));
  EXPECT_TRUE(refuses(write("'<f4'", "3", ""), "brackets"));
  EXPECT_TRUE(refuses(folder.write("a.npy", "1,2,3\n"), "not a .npy file"));
  EXPECT_TRUE(refuses(folder.write("a.npy", "\x93NUMPY\7\0\2\0{}"s), "version 7"));
  EXPECT_TRUE(refuses(folder.write("a.npy", "\x93NUMPY\1\0\3\0{}"s), "cut short"));
  EXPECT_TRUE(refuses(folder.write("a.npy", "\x93NUMPY\1\0\2\0{}"s), "no \"descr\""));
}

TEST_F(Npy, AWrittenFileAppearsOnlyWhenItIsWhole) {
  const std::string path = folder.path("out.npy");
  NpyWriter writer{path, {2, 2}};
  writer.append(std::vector{1.f, 2.f, 3.f});
  EXPECT_TRUE(fails_with([&] { writer.commit(); }, {"out.npy", "4 values", "got 3"}));
  EXPECT_FALSE(std::filesystem::exists(path));
  writer.append(std::vector{4.f});
  writer.commit();

  const NpyHeader header = read_npy_header(InputFile{path});
  EXPECT_EQ(header.axes, (std::vector<size_t>{2, 2}));
  EXPECT_EQ(header.data_offset % 64, 0u);
  EXPECT_EQ(read(path), (std::vector{1.f, 2.f, 3.f, 4.f}));
}

} // namespace
} // namespace nntrainer::test
