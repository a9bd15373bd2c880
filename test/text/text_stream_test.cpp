#include "nntrainer/base/random.h"
#include "nntrainer/text/text_stream.h"
#include "test/support/errors.h"

#include <gtest/gtest.h>

#include <numeric>

namespace nntrainer::test {
namespace {

using Strings = std::vector<std::string>;

/// What each token releases, and then what `finish` does.
Strings chunks(const Strings &tokens, Strings stops = {}) {
  TextStream stream{std::move(stops)};
  Strings released;
  for (const std::string &token : tokens)
    released.push_back(stream.push(token));
  released.push_back(stream.finish());
  return released;
}

TEST(TextStream, HoldsBackAnUnfinishedCharacter) {
  EXPECT_EQ(chunks({"a\xE2\x82", "\xAC"}), (Strings{"a", "€", ""}));
  EXPECT_EQ(chunks({"\xF0", "\x9F", "\x98", "\x80!"}), (Strings{"", "", "", "😀!", ""}));
  EXPECT_EQ(chunks({"\xE2\x82"}), (Strings{"", "\uFFFD"}));
}

TEST(TextStream, ReplacesBadBytesAsUnicodeAdvises) {
  EXPECT_EQ(chunks({"\xE2\x82", "x"}), (Strings{"", "\uFFFDx", ""}));
  EXPECT_EQ(chunks({"\x80", "\xFF", "\xC0"}), (Strings{"\uFFFD", "\uFFFD", "\uFFFD", ""}));
  // A surrogate, an overlong form, and a code beyond U+10FFFF
  for (const char *bytes : {"\xED\xA0\x80", "\xE0\x9F\xBF", "\xF4\x90\x80"})
    EXPECT_EQ(chunks({bytes}), (Strings{"\uFFFD\uFFFD\uFFFD", ""}));
}

TEST(TextStream, EndsBeforeAStopString) {
  EXPECT_EQ(chunks({"ab", "cd"}, {"bc"}), (Strings{"a", "", ""}));
  EXPECT_EQ(chunks({"ab", "cd"}, {"b"}), (Strings{"a", "", ""}));
  EXPECT_EQ(chunks({"ab", "cd"}, {"dx"}), (Strings{"ab", "c", "d"}));
  EXPECT_EQ(chunks({"aa", "ab\xE2"}, {"aab"}), (Strings{"", "a", ""}));
  EXPECT_EQ(chunks({"abcd"}, {"abcd", "bc"}), (Strings{"a", ""}));

  TextStream stream{{"€"}};
  stream.push("\xE2\x82");
  EXPECT_FALSE(stream.stopped());
  stream.push("\xAC");
  EXPECT_TRUE(stream.stopped());

  EXPECT_TRUE(fails_with([] { chunks({}, {""}); }, {"empty"}));
  EXPECT_TRUE(fails_with([] { chunks({}, {"\xE2"}); }, {"UTF-8"}));
}

TEST(TextStream, TheTextDoesNotDependOnTheBordersOfTokens) {
  const auto text_of = [](const Strings &tokens) {
    const Strings parts = chunks(tokens, {"aab", "ba€", "abba", "bbb"});
    return std::accumulate(parts.begin(), parts.end(), std::string{});
  };
  Random random{1};
  for (int round = 0; round < 1000; ++round) {
    Strings tokens{""};
    std::string whole;
    for (int i = 0; i < 16; ++i) {
      whole += "aabb\xE2\x82\xAC\xF0"[random.below(8)];
      tokens.back() += whole.back();
      if (random.below(2) == 0)
        tokens.emplace_back();
    }
    ASSERT_EQ(text_of(tokens), text_of({whole})) << whole;
  }
}

} // namespace
} // namespace nntrainer::test
