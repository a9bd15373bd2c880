#include "nntrainer/base/text.h"

#include "nntrainer/base/value.h"
#include "test/support/errors.h"

namespace nntrainer::test {
namespace {

TEST(Text, LowerCaseChangesOnlyAsciiLetters) { EXPECT_EQ(lower_case("@AZ[É"), "@az[É"); }

TEST(Text, SplitTrimsAndKeepsEmptyParts) {
  EXPECT_EQ(join(split(" a b ,,\tc\r\n,", ','), "|"), "a b||c|");
  EXPECT_EQ(split("", ',').size(), 1);
  EXPECT_EQ(trim("[[a]b]", "[]"), "a]b");
}

TEST(Text, DidYouMeanOffersOnlyWhatIsNear) {
  constexpr auto known = choices("unit", "filters", "dropout_rate", "conv1d", "conv2d");
  EXPECT_EQ(did_you_mean("uint", known), "; did you mean \"unit\"?");
  EXPECT_EQ(did_you_mean("conv_2d", known), "; did you mean \"conv2d\"?");
  EXPECT_EQ(did_you_mean("rate", choices("dropout_rate")), "; did you mean \"dropout_rate\"?");
  EXPECT_EQ(did_you_mean("zebra", known), "");
  EXPECT_EQ(did_you_mean("", known), "");
  EXPECT_EQ(did_you_mean(std::string(1'000'000, 'x'), known), "");
}

TEST(Text, CountOfAgreesInNumber) {
  EXPECT_EQ(count_of(0, "input"), "0 inputs");
  EXPECT_EQ(count_of(1, "input"), "1 input");
}

TEST(Error, GetsItsPlaceInFront) {
  EXPECT_EQ(at_place("a:", [] { return 3; }), 3);
  EXPECT_TRUE(
      fails_with([] { at_place("{a}:", [] { fail("bad {}", "{b}"); }); }, {"{a}: bad {b}"}));
}

} // namespace
} // namespace nntrainer::test
