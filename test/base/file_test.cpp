#include "nntrainer/base/file.h"
#include "nntrainer/base/output_claim.h"

#include "test/support/errors.h"
#include "test/support/files.h"

#include <sys/stat.h>

#include <atomic>
#include <barrier>
#include <filesystem>
#include <thread>

namespace nntrainer::test {
namespace {

namespace fs = std::filesystem;

class File : public testing::Test {
protected:
  auto files_in_folder() const { return std::distance(fs::directory_iterator{folder.path()}, {}); }

  TempFolder folder;
  std::string path = folder.write("a.bin", "0123456789");
};

TEST_F(File, ExtensionIsTheLastAndLowerCase) {
  EXPECT_EQ(extension_of("a/Net.v2.INI"), ".ini");
  EXPECT_EQ(extension_of("a.d/net"), "");
}

TEST_F(File, InputIsReadAtOffsetsAndNoticesAShrink) {
  InputFile first{path};
  const InputFile file{std::move(first)};
  EXPECT_EQ(file.size(), 10);
  std::string part(3, ' ');
  file.read(7, std::as_writable_bytes(std::span{part}));
  EXPECT_EQ(part, "789");
  EXPECT_EQ(file.read_start(2), "01");
  EXPECT_EQ(file.read_start(11), "0123456789");
  fs::resize_file(path, 4);
  EXPECT_TRUE(fails_with([&] { file.read_all(); }, {path, "byte 4 is missing"}));
}

TEST_F(File, InputOffsetsGoPast32Bits) {
  constexpr size_t size = size_t{5} << 30;
  fs::resize_file(path, size);
  const InputFile file{path};
  EXPECT_EQ(file.size(), size);
  std::byte byte{1};
  file.read(size_t{1} << 32, {&byte, 1});
  EXPECT_EQ(byte, std::byte{0});
}

TEST_F(File, WhatIsNoFileIsNamed) {
  const std::string pipe = folder.path("pipe");
  ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
  EXPECT_TRUE(fails_with([&] { InputFile{folder.path("no")}; }, {"no: cannot open"}));
  EXPECT_TRUE(fails_with([&] { InputFile{folder.path()}; }, {"this is a folder"}));
  EXPECT_TRUE(fails_with([&] { InputFile{pipe}; }, {"this is a pipe"}));
  EXPECT_TRUE(fails_with([&] { AtomicFile{pipe}; }, {pipe, "not a regular file"}));
  EXPECT_TRUE(fails_with([&] { AtomicFile{folder.path("no/a")}; }, {"no/a: cannot write"}));
}

TEST_F(File, WritingToAMappingLeavesTheFileAlone) {
  MappedFile first{path};
  const MappedFile file{std::move(first)};
  ASSERT_EQ(file.bytes().size(), 10);
  EXPECT_EQ(file.bytes()[9], std::byte{'9'});
  file.bytes()[0] = std::byte{'x'};
  EXPECT_EQ(read_file(path), "0123456789");
  EXPECT_TRUE(MappedFile{folder.write("empty", "")}.bytes().empty());
}

TEST_F(File, AnAtomicFileAppearsAtCommitAndSparesOldMappings) {
  const MappedFile old{path};
  AtomicFile file{path};
  file.write("ab");
  file.write("c");
  EXPECT_EQ(file.size(), 3);
  EXPECT_EQ(read_file(path), "0123456789");
  file.commit();
  EXPECT_EQ(read_file(path), "abc");
  EXPECT_EQ(old.bytes()[0], std::byte{'0'});
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(File, AnAbandonedAtomicFileLeavesNoTrace) {
  AtomicFile{path}.write("half");
  EXPECT_EQ(read_file(path), "0123456789");
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(File, AReplacedFileStaysPrivate) {
  constexpr auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, owner_only);
  AtomicFile{path}.commit();
  EXPECT_EQ(fs::status(path).permissions(), owner_only);
}

TEST_F(File, OnlyTheAbandonedDraftsOfAFileAreRemoved) {
  const std::string abandoned = folder.write("a.bin.77-0.partial", "half");
  for (const char *other : {"a.bin.partial", "a.bin.mine.partial", "b.bin.77-0.partial"})
    folder.write(other, "");
  AtomicFile{path}.commit();
  EXPECT_FALSE(fs::exists(abandoned));
  EXPECT_EQ(files_in_folder(), 4);
}

TEST_F(File, AnAtomicFileMayHaveTheLongestName) {
  const std::string longest = folder.path(std::string(255, 'a'));
  AtomicFile{longest}.commit();
  EXPECT_TRUE(fs::exists(longest));
}

TEST_F(File, WritersOfOneFileNeverMix) {
  const auto rewrite = [&](const std::string &half) {
    for (int round = 0; round < 20; ++round) {
      AtomicFile file{path};
      file.write(half);
      file.write(half);
      file.commit();
      const std::string found = read_file(path);
      EXPECT_TRUE(found == "aa" || found == "bbbb") << found;
    }
  };
  {
    const std::jthread other{rewrite, "a"};
    rewrite("bb");
  }
  EXPECT_EQ(files_in_folder(), 1);
}

TEST_F(File, OfTwoClaimsAtOnceJustOneHolds) {
  constexpr int rounds = 200;
  std::atomic<int> held = 0;
  std::barrier together{2};
  const auto contend = [&] {
    for (int round = 0; round < rounds; ++round) {
      std::optional<OutputClaim> claim;
      together.arrive_and_wait();
      held += !fails_with([&] { claim.emplace(path); }, {path, "another run"});
      together.arrive_and_wait();
    }
  };
  {
    const std::jthread other{contend};
    contend();
  }
  EXPECT_EQ(held, rounds);
}

} // namespace
} // namespace nntrainer::test
