#include "nntrainer/base/utf8.h"

#include "test/support/errors.h"

namespace nntrainer::test {
namespace {

TEST(Utf8, TakesEveryLengthAndBothSidesOfTheSurrogates) {
  for (std::string_view text : {"", "aé€😀", "한국어 한", "\ud7ff\ue000", "\U0010ffff"})
    EXPECT_TRUE(is_utf8(text)) << text;
}

TEST(Utf8, RefusesWhatIsNoCharacter) {
  EXPECT_FALSE(is_utf8({"a\0b", 3}));
  EXPECT_FALSE(is_utf8("caf\xe9")) << "Latin-1";
  EXPECT_FALSE(is_utf8("a\xed")) << "cut short";
  EXPECT_FALSE(is_utf8("\xc0\x80")) << "overlong";
  EXPECT_FALSE(is_utf8("\xf4\x90\x80\x80")) << "past U+10FFFF";
  EXPECT_FALSE(is_utf8("한\xed\xa0\xbd\xed\xb8\x80")) << "a pair of surrogates, as Java writes";
}

TEST(Utf8, TheMessageNamesTheFirstBadLine) {
  EXPECT_EQ(encoding_fault("a\né\n", "x.txt"), "");
  EXPECT_TRUE(fails_with([] { require_utf8("a\né\n\xed\xbf\xbf\n\xff", "x.txt"); },
                         {"x.txt:3: this is not UTF-8"}));
}

} // namespace
} // namespace nntrainer::test
