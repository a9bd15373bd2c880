#include "nntrainer/base/aligned_buffer.h"

#include "test/support/errors.h"

#include <sys/mman.h>

#include <algorithm>

namespace nntrainer::test {
namespace {

TEST(AlignedBuffer, IsAlignedAndZeroed) {
  for (size_t size : {0, 1, 63, 64, 100'001, (2 << 20) - 1, 2 << 20}) {
    const AlignedBuffer buffer{size};
    EXPECT_EQ(buffer.size(), size);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(buffer.data()) % buffer_alignment, 0);
    EXPECT_EQ(std::count(buffer.data(), buffer.data() + size, std::byte{0}), size);
  }
}

TEST(AlignedBuffer, ALargeOneGoesBackToTheSystem) {
  // More than once, since malloc maps the first of a size, and keeps the later ones.
  for (int turn = 0; turn < 3; ++turn) {
    AlignedBuffer buffer{size_t{3} << 20};
    std::byte *const page = buffer.data();
    *page = std::byte{1};
    unsigned char state = 0;
    ASSERT_EQ(mincore(page, 1, &state), 0);
    buffer = {};
    EXPECT_EQ(mincore(page, 1, &state), -1) << "it is still mapped";
  }
}

TEST(PageBuffer, HugePagesStartOnOneAndSurviveAMove) {
  constexpr size_t size = PageBuffer::huge_page_bytes + 1;
  PageBuffer buffer;
  buffer = {size, PageBuffer::Pages::Huge};
  EXPECT_EQ(reinterpret_cast<uintptr_t>(buffer.data()) % PageBuffer::huge_page_bytes, 0);
  EXPECT_EQ(buffer.data()[size - 1], std::byte{0});
}

TEST(AlignedBuffer, ASizeThatWouldWrapIsRefused) {
  EXPECT_TRUE(fails_with([] { AlignedBuffer{SIZE_MAX}; }, {"out of memory"}));
}

} // namespace
} // namespace nntrainer::test
