#include "test/support/backends.h"
#include "test/support/errors.h"

#include <cstdlib>
#include <optional>

namespace nntrainer::test {
namespace {

#if defined(__aarch64__)
constexpr const char *foreign_backend = "avx2";
#else
constexpr const char *foreign_backend = "neon";
#endif

class BackendChoice : public testing::Test {
protected:
  BackendChoice() {
    if (const char *value = std::getenv(variable))
      before = value;
  }
  ~BackendChoice() override { before ? setenv(variable, before->c_str(), 1) : unsetenv(variable); }

  static const Kernels *chosen_with(const char *value) {
    setenv(variable, value, 1);
    return &default_backend();
  }

private:
  static constexpr const char *variable = "NNTR_BACKEND";
  std::optional<std::string> before;
};

TEST_F(BackendChoice, IsTheFastestUnlessTheEnvironmentNamesOne) {
  EXPECT_EQ(chosen_with(""), runnable_backends().back());
  EXPECT_EQ(chosen_with("FallBack"), runnable_backends().front());
  for (const Kernels *backend : runnable_backends())
    EXPECT_EQ(chosen_with(backend->name), backend);
}

TEST_F(BackendChoice, OneThatTheCpuLacksIsAnErrorThatListsTheOthers) {
  for (const Kernels *backend : runnable_backends())
    EXPECT_TRUE(fails_with([] { chosen_with(foreign_backend); },
                           {"NNTR_BACKEND", "no back end", foreign_backend, backend->name}));
}

} // namespace
} // namespace nntrainer::test
