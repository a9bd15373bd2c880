#include "nntrainer/base/aligned_buffer.h"

#include "test/support/errors.h"

#include <algorithm>

namespace nntrainer::test {
namespace {

TEST(AlignedBuffer, IsAlignedAndZeroed) {
  for (size_t size : {0, 1, 63, 64, 100'001}) {
    const AlignedBuffer buffer{size};
    EXPECT_EQ(buffer.size(), size);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(buffer.data()) % buffer_alignment, 0);
    EXPECT_EQ(std::count(buffer.data(), buffer.data() + size, std::byte{0}), size);
  }
}

TEST(AlignedBuffer, ASizeThatWouldWrapIsRefused) {
  EXPECT_TRUE(fails_with([] { AlignedBuffer{SIZE_MAX}; }, {"out of memory"}));
}

} // namespace
} // namespace nntrainer::test
