#include "nntrainer/base/property.h"

#include "test/support/errors.h"

namespace nntrainer::test {
namespace {

enum class Pooling { Max, Average };
constexpr auto names_of(Pooling) { return choices("max", "average"); }

struct Options {
  size_t unit = 0;
  float rate = 0.5f;
  Pooling pooling = Pooling::Max;
  std::array<size_t, 2> stride{1, 1};
  std::optional<int> axis;
};
constexpr std::tuple properties{Property{"unit", &Options::unit, required(at_least(1)), "Outputs"},
                                Property{"rate", &Options::rate, from_up_to(0, 1), "Share dropped"},
                                Property{"pooling", &Options::pooling, "Kind"},
                                Property{"stride", &Options::stride, at_least(1), "Steps"},
                                Property{"axis", &Options::axis, "Axis"}};

Options read(std::vector<Setting> settings) {
  const Section section{"fc", std::move(settings), "net.ini", 3};
  SectionReader reader{section};
  reader.allow("type");
  const auto options = reader.read<Options>(properties);
  reader.finish("dense");
  return options;
}

template <class T>
testing::AssertionResult refused(std::string_view text, std::string_view cause, Rule rule = {}) {
  return fails_with([&] { Value<T>::parse(text, rule); }, {cause}) << " for " << text;
}

TEST(Property, GivenKeysReplaceTheDefaults) {
  const Options options =
      read({{"type", "dense"}, {"unit", "8"}, {"pooling", "AVERAGE"}, {"stride", "2, 3"}});
  EXPECT_EQ(options.unit, 8);
  EXPECT_EQ(options.rate, 0.5f);
  EXPECT_EQ(options.pooling, Pooling::Average);
  EXPECT_EQ(options.stride, (std::array<size_t, 2>{2, 3}));
  EXPECT_FALSE(options.axis);
  EXPECT_EQ(read({{"unit", "1"}, {"axis", "-1"}}).axis, -1);
}

TEST(Property, AKeyNeedNotOutliveItsReading) {
  const Section section{"fc", {{"unit", "8"}}};
  SectionReader reader{section};
  std::string key = "unit";
  EXPECT_EQ(reader.read_key<int>(key), 8);
  key = "axis";
  EXPECT_NO_THROW(reader.finish("dense"));
}

TEST(Property, MessagesSayWhereWhatAndWhatWouldWork) {
  const auto reading = [](const Setting &setting) { return [=] { read({setting}); }; };
  EXPECT_TRUE(fails_with(reading({"unit", "8x", 4}),
                         {"net.ini:4: [fc] unit = 8x: expected a whole number"}));
  EXPECT_TRUE(fails_with(reading({"rate", "1", 4}), {"rate = 1: must be at least 0 and below 1"}));
  EXPECT_TRUE(fails_with(reading({"pooling", "avrage"}),
                         {"one of max, average; did you mean \"average\"?"}));
  EXPECT_TRUE(
      fails_with(reading({"units", "8", 5}),
                 {"net.ini:5: [fc] dense has no property \"units\"; did you mean \"unit\"?"}));
  EXPECT_TRUE(fails_with(reading({"colour", "red"}), {"it has type, unit, rate, pooling"}));
  EXPECT_TRUE(fails_with(reading({"rate", "0"}), {"net.ini:3: [fc] dense needs unit"}));
}

TEST(Property, DescribesItselfForTheReference) {
  std::string table;
  for (const PropertyInfo &row : describe<Options>(properties))
    table += fmt::format("{}|{}|{}|{}|{}\n", row.key, row.form, row.default_value,
                         row.rule.range_text(), row.meaning);
  EXPECT_EQ(table, "unit|integer|0|at least 1|Outputs\n"
                   "rate|number|0.5|at least 0 and below 1|Share dropped\n"
                   "pooling|max, average|max||Kind\n"
                   "stride|2 × integer|1,1|at least 1|Steps\n"
                   "axis|integer|||Axis\n");
}

TEST(Value, WholeNumbersAreDecimalAndFillTheText) {
  for (const char *text : {"10", "010", "+10", " [10] ", "10.", "10.00"})
    EXPECT_EQ(Value<int>::parse(text), 10) << text;
  for (const char *text : {"", "12abc", "0x10", "10.5", "1 0", "1,000", ".0", "+-1"})
    EXPECT_TRUE(refused<int>(text, "expected a whole number"));
  EXPECT_EQ(Value<size_t>::parse("2147483647"), Value<size_t>::largest);
  EXPECT_TRUE(refused<size_t>("2147483648", "at most 2147483647"));
  EXPECT_TRUE(refused<size_t>("-1", "at least 0"));
}

TEST(Value, FloatsAreFiniteAndSurvivePrinting) {
  for (float value : {0.f, 0.1f, -1e-7f, 1.f / 3, 3.4e38f})
    EXPECT_EQ(Value<float>::parse(Value<float>::print(value)), value);
  EXPECT_EQ(Value<float>::parse(".5E1"), 5);
  for (const char *text : {"", "0,5", "nan", "inf", "1e39", "0.5f", "+-1"})
    EXPECT_TRUE(refused<float>(text, "expected a number"));
}

TEST(Value, BoundsHoldAsTheyAreWritten) {
  EXPECT_EQ(Value<float>::parse("1", between(0, 1)), 1);
  // As floats, 0.1 lies just above its double and 0.9 just below.
  EXPECT_EQ(Value<float>::parse("0.1", between(0, 0.1)), 0.1f);
  EXPECT_EQ(Value<float>::parse("0.9", at_least(0.9)), 0.9f);
  EXPECT_TRUE(refused<float>("0.1", "above 0.1", above(0.1)));
  EXPECT_TRUE(refused<float>("1", "above 0 and below 1", strictly_between(0, 1)));
  EXPECT_TRUE(refused<int>("4", "at least 1 and at most 3", between(1, 3)));
}

TEST(Value, BooleansIgnoreCase) {
  EXPECT_TRUE(Value<bool>::parse("True"));
  EXPECT_FALSE(Value<bool>::parse("FALSE"));
  EXPECT_TRUE(refused<bool>("yes", "one of false, true"));
}

TEST(Value, ListsCheckEveryItem) {
  using List = std::vector<int>;
  using Pair = std::array<int, 2>;
  EXPECT_EQ(Value<List>::parse("[1, 2,3]"), (List{1, 2, 3}));
  EXPECT_EQ(Value<Pair>::parse("3"), (Pair{3, 3}));
  EXPECT_TRUE(refused<List>("1,,2", "empty item"));
  EXPECT_TRUE(refused<List>("1,0", "at least 1", at_least(1)));
  EXPECT_TRUE(refused<Pair>("1,2,3", "expected 2 values"));
}

TEST(Section, KnowsWhereEachSettingCameFrom) {
  Section section{"fc", {{"unit", "1", 4}, {"rate", "0", 5}}, "net.ini", 3};
  EXPECT_EQ(section.place("unit"), "net.ini:4: [fc]");
  section.set("unit", "2");
  section.set("axis", "1");
  section.erase("rate");
  EXPECT_EQ(section.settings.size(), 2);
  EXPECT_EQ(section.find("unit")->value, "2");
  EXPECT_EQ(section.place("unit"), "net.ini: [fc]");
  EXPECT_EQ(section.place("rate"), "net.ini:3: [fc]");
  EXPECT_EQ(Section{"fc"}.place(), "[fc]");
}

} // namespace
} // namespace nntrainer::test
