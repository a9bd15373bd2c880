#include "nntrainer/base/machine_memory.h"

#include "test/support/errors.h"
#include "test/support/files.h"

namespace nntrainer::test {
namespace {

class Ceiling : public testing::Test {
protected:
  Ceiling() {
    root.write("proc/meminfo", "MemTotal:  8000 kB\nHugePages_Total: 0\nSwapTotal:  1000 kB\n");
  }

  size_t bytes() const { return memory_ceiling(root.path()).bytes; }
  std::string_view cause() const { return memory_ceiling(root.path()).cause; }

  TempFolder root;
};

TEST_F(Ceiling, IsMemoryAndSwap) {
  EXPECT_EQ(bytes(), 9000 * 1024);
  EXPECT_EQ(cause(), "the machine has");
}

TEST_F(Ceiling, IsTheTightestAlongAVersion2Path) {
  root.write("proc/self/cgroup", "0::/a/b\n");
  root.write("sys/fs/cgroup/a/b/memory.max", "max\n");
  EXPECT_EQ(cause(), "the machine has");
  root.write("sys/fs/cgroup/a/memory.max", "500000\n");
  EXPECT_EQ(bytes(), 500000 + 1000 * 1024);
  root.write("sys/fs/cgroup/a/b/memory.swap.max", "0\n");
  EXPECT_EQ(bytes(), 500000);
  EXPECT_EQ(cause(), "the cgroup allows");
}

TEST_F(Ceiling, CountsVersion1sLimitOnMemoryAndSwapTogether) {
  root.write("proc/self/cgroup", "4:memory:/job\n");
  root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "9223372036854771712\n");
  EXPECT_EQ(cause(), "the machine has");
  root.write("sys/fs/cgroup/memory/job/memory.limit_in_bytes", "500000\n");
  EXPECT_EQ(bytes(), 500000 + 1000 * 1024);
  root.write("sys/fs/cgroup/memory/job/memory.memsw.limit_in_bytes", "600000\n");
  EXPECT_EQ(bytes(), 600000);
}

TEST(MachineMemory, TheRefusalHasBothFigures) {
  const size_t most = memory_ceiling().bytes;
  EXPECT_TRUE(machine_holds(most));
  EXPECT_FALSE(machine_holds(most + 1));
  EXPECT_TRUE(fails_with([] { check_machine_holds(size_t{1} << 50, "this", "do that"); },
                         {"this needs 1073741824M", std::to_string(most >> 20) + "M; do that"}));
}

} // namespace
} // namespace nntrainer::test
