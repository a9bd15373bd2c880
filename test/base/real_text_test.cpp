#include "nntrainer/base/real_text.h"

#include <gtest/gtest.h>

namespace nntrainer::test {
namespace {

template <class Real> void expect_as_the_standard(std::string_view text) {
  Real ours = 7, theirs = 7;
  const char *last = text.data() + text.size();
  const auto result = read_real(text.data(), last, ours);
  const auto expected = read_number(text.data(), last, theirs);
  EXPECT_EQ(result.ptr - text.data(), expected.ptr - text.data()) << text;
  EXPECT_EQ(result.ec, expected.ec) << text;
  EXPECT_EQ(ours, theirs) << text;
}

TEST(RealText, TheCLibrarysReadingIsThatOfFromChars) {
  for (std::string_view text :
       {"", "0.1", "-.5", "5.", "1e-4", "1E+3", "1e", "1,5", "2 3", " 1", "+1", "-", "0x10", "inf",
        "1e39", "1e400", "1e-40", "1e-400", "16777217.0000001"}) {
    expect_as_the_standard<float>(text);
    expect_as_the_standard<double>(text);
  }
  expect_as_the_standard<double>(std::string_view{"12345"}.substr(0, 2));
}

} // namespace
} // namespace nntrainer::test
