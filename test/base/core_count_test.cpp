#include "nntrainer/base/core_count.h"

#include "test/support/files.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <thread>

namespace nntrainer::test {
namespace {

TEST(CgroupQuota, IsTheTightestAlongAVersion2Path) {
  const TempFolder root;
  EXPECT_EQ(cgroup_quota(root.path()), std::nullopt);
  root.write("proc/self/cgroup", "0::/a/b\n");
  root.write("sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
  EXPECT_EQ(cgroup_quota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/a/b/cpu.max", "400000 100000\n");
  EXPECT_EQ(cgroup_quota(root.path()), 4);
  root.write("sys/fs/cgroup/a/cpu.max", "150000 100000\n");
  root.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  EXPECT_EQ(cgroup_quota(root.path()), 1.5);
}

TEST(CgroupQuota, ReadsOnlyTheCpuControllerOfVersion1) {
  const TempFolder root;
  root.write("proc/self/cgroup", "junk\n5:cpuset:/other\n4:cpu,cpuacct:/job\n");
  for (const std::string group : {"sys/fs/cgroup/cpu/job", "sys/fs/cgroup/cpu/other"}) {
    root.write(group + "/cpu.cfs_period_us", "100000\n");
    root.write(group + "/cpu.cfs_quota_us", "50000\n");
  }
  EXPECT_EQ(cgroup_quota(root.path()), 0.5);
  root.write("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cgroup_quota(root.path()), std::nullopt);
}

TEST(CgroupQuota, FindsAContainersLimitAtTheTopOfTheMount) {
  const TempFolder root;
  root.write("proc/self/cgroup", "0::/docker/not-mounted-here\n");
  root.write("sys/fs/cgroup/cpu.max", "200000 100000\n");
  EXPECT_EQ(cgroup_quota(root.path()), 2);
}

TEST(CgroupQuota, AGroupsNameMayHoldColons) {
  const TempFolder root;
  root.write("proc/self/cgroup", "0::/pod.slice:cri-containerd:1f\n");
  root.write("sys/fs/cgroup/pod.slice:cri-containerd:1f/cpu.max", "300000 100000\n");
  EXPECT_EQ(cgroup_quota(root.path()), 3);
}

TEST(UsableCores, FollowTheAffinity) {
  std::jthread{[] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(usable_cores(), 1);
  }}.join();
}

} // namespace
} // namespace nntrainer::test
