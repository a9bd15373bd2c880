#include "test/data/samples.h"

namespace nntrainer::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class Csv : public DataTest {
protected:
  Csv() { format = classifier(2, 2); }

  Samples parse(std::string_view text) {
    folder.write("t.csv", text);
    return read({"t.csv"});
  }
  testing::AssertionResult rejects(std::string_view text,
                                   std::initializer_list<std::string_view> parts) {
    return fails_with([&] { parse(text); }, parts);
  }
};

TEST_F(Csv, EveryWayOfSavingATableReadsTheSame) {
  const Samples expected{{1.5f, -2, 0, 1}, {3, 1234.25f, 1, 0}};
  for (const char *text : {
           "1.5,-2,1\n3,1234.25,0",
           "a,b,kind\n1.5,-2,dog\n3,1234.25,cat\n",
           "1.5\t-2\tdog\n3\t1234.25\tcat\n",
           "1,5;-2;dog\n3;1234,25;cat\n",
           "1.5;-2;dog\n3;1234.25;cat\n",
           "1.5|-2|dog\n3|1234.25|cat\n",
           "sep=;\r\na;b;kind\r\n1,5;-2;dog\r\n3;1.234,25;cat\r\n",
           "1,5;\u22122;dog\r3;1\u00a0234,25;cat\r",
           "\ufeff1.5,-2,dog\n+3,\"1,234.25\",cat\n",
           "\"1,5\",-2,dog\n3,\"1234,25\",cat\n",
           "\"a\nb\",\"c, d\",kind\n \"1.5\" , -2 ,\" dog\u00a0\"\n3e0,\t1234.25,cat  \n",
           "Pets,,\nYear,2024\n,,\na,b,kind\n\n1.5,-2,dog\n,,\n3,1234.25,cat\n\n",
           "Pets, by size, in cm\n\na,b,kind\n1.5,-2,dog\n3,1234.25,cat\n",
           "Pets; by size\n1.5,-2,dog\n3,1234.25,cat\n",
           "a,b,kind,\n1.5,-2,dog,\n3,1234.25,cat,,\n",
           ",a,b,kind\n,1.5,-2,dog\n,3,1234.25,cat\n",
           ",a,b,kind\n0,1.5,-2,dog\n1,3,1234.25,cat\n",
           "1.5,-2,0,1\n3,1234.25,1,0\n",
       })
    EXPECT_EQ(parse(text), expected) << text;
  EXPECT_EQ(warnings, Names{});
}

TEST_F(Csv, AHeaderWithNumbersIsAnnounced) {
  for (const char *header : {"0,1,2\n", "a,2020,kind\n", "x,x,kind\n"}) {
    warnings.clear();
    EXPECT_EQ(parse(header + "1.5,2,1\n"s), (Samples{{1.5f, 2, 0, 1}})) << header;
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("t.csv:1: this row is taken as the header")));
  }
}

TEST_F(Csv, ValuesMayBeWrittenAsASpreadsheetShowsThem) {
  for (const char *text :
       {"a,b,y\n12.5%,\"-$1,200.50\",1\n", "12,5 %;-1.200,5\u00a0\u20ac;dog\n"}) {
    options.class_names = {"cat", "dog"};
    EXPECT_EQ(parse(text), (Samples{{0.125f, -1200.5f, 0, 1}})) << text;
  }
  for (const char *text : {"a;b;kind\nTRUE;50%;dog\n", "true,50%,dog\n", "25%,75%,y\n1,0.5,1\n"})
    EXPECT_EQ(parse(text), (Samples{{1, 0.5f, 0, 1}})) << text;
  EXPECT_EQ(warnings, Names{});
  for (const char *cell : {"1$2", "%", "$5%", "($5)", "5 kg"})
    EXPECT_TRUE(rejects("1,2,0\n3,"s + cell + ",1\n", {"t.csv:2: column 2", "not a number"}));
}

TEST_F(Csv, ANumberHasALongestSpelling) {
  const std::string longest = "0.5" + std::string(1021, '0');
  EXPECT_EQ(parse("1," + longest + ",1\n"), (Samples{{1, 0.5f, 0, 1}}));
  for (const char *more : {"0", "%"})
    EXPECT_TRUE(rejects("1,2,0\n3," + longest + more + ",1\n", {"t.csv:2:", "not a number"}));
}

TEST_F(Csv, RowNumbersWithoutACellInTheHeaderAreLeftOut) {
  for (const char *text : {"\"a\" \"b\" \"kind\"\n\"1\" 1.5 2 \"dog\"\n\"2\" 3 4 \"cat\"\n",
                           "a\tb\tkind\n1\t1.5\t2\tdog\n2\t3\t4\tcat\n"}) {
    warnings.clear();
    EXPECT_EQ(parse(text), (Samples{{1.5f, 2, 0, 1}, {3, 4, 1, 0}})) << text;
    EXPECT_THAT(warnings, ElementsAre(HasSubstr("column 1 counts the rows")));
  }
}

TEST_F(Csv, SpacesSeparateColumnsIfSomeRowIsNoNumberInThousands) {
  format = {{input_of(1, 1, 2)}};
  EXPECT_EQ(parse("12 345\n255 100\n7 8\n"), (Samples{{12, 345}, {255, 100}, {7, 8}}));
}

TEST_F(Csv, OneColumnMayHaveDecimalCommas) {
  format = {{input_of(1, 1, 1)}};
  for (const char *text : {"price\n1,5\n2\n", "sep=;\nprice\n1,5\n2,0\n"})
    EXPECT_EQ(parse(text), (Samples{{1.5f}, {2}})) << text;
  EXPECT_EQ(warnings, Names{});
  format = {{input_of(1, 1, 2)}};
  EXPECT_EQ(parse("price\n1,5\n2,0\n"), (Samples{{1, 5}, {2, 0}}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("sep=;")));
}

TEST_F(Csv, NarrowTablesMayHaveNumberedColumnsToo) {
  folder.write("x.csv", ",0,1\n0,5,6\n1,7,8\n");
  folder.write("y.csv", "0\ndog\ncat\n");
  EXPECT_EQ(read({"x.csv", "y.csv"}), (Samples{{5, 6, 0, 1}, {7, 8, 1, 0}}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("x.csv:1: this row is taken as the header"),
                                    HasSubstr("y.csv:1: this row is taken as the header")));
  warnings.clear();
  format.labels.clear();
  EXPECT_EQ(parse("0,1\n5.5,6\n"), (Samples{{0, 1}, {5.5f, 6}}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("t.csv:1: this row is taken as a sample")));
}

TEST_F(Csv, RowsBelowTheTableArePointedOut) {
  format.labels = {label_of(1, LabelKind::Values)};
  const std::string table = "a,b,y\n1,2,3\n4,5,6\n7,8,9\n1,1,1\n";
  EXPECT_EQ(parse(table + "13,16,20\n").size(), 5u);
  EXPECT_EQ(warnings, Names{});
  EXPECT_EQ(parse(table + "13,16,19\n").size(), 5u);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("row of totals")));
  for (const char *row : {"Source: a survey\n", "a,b,y\n"})
    EXPECT_TRUE(rejects(table + row, {"t.csv:6", "a note or a second header"}));
}

TEST_F(Csv, BadCellsNameLineAndColumn) {
  EXPECT_TRUE(rejects("a,b,y\r\n1,2,0\r\n\r\n3,,1\r\n", {"t.csv:4: column 2 (\"b\") is empty"}));
  EXPECT_TRUE(rejects("1,2,0\n3,4,\n", {"t.csv:2: column 3 is empty"}));
  EXPECT_TRUE(rejects("1,2,0\n3,8x,1\n", {"t.csv:2: column 2: \"8x\" is not a number"}));
  EXPECT_TRUE(rejects("1,2,0\n3,nan,1\n", {"t.csv:2: column 2", "finite"}));
  EXPECT_TRUE(rejects("1,2,0\n3,1e39,1\n", {"t.csv:2: column 2", "finite"}));
  EXPECT_TRUE(rejects("1,2,0\n3,4,1\n5,6,n/a\n", {"t.csv:3: column 3", "n/a"}));
  EXPECT_TRUE(rejects("1,2,0\n3,4,2\n", {"t.csv:2", "label 2 is out of range"}));
  EXPECT_TRUE(rejects("1,2,0\n3,4,1\n5,6,1,7\n", {"t.csv:3", "4 cells", "3 columns"}));
  EXPECT_TRUE(rejects("1,2,a\n3,4,\"b\n5,6,a\n", {"t.csv:2", "never closed"}));
  EXPECT_TRUE(rejects("1,2,a\n3,4,\"b\n5,6,a\"\n", {"t.csv:2", "several lines"}));
}

TEST_F(Csv, ABadFirstSampleIsNotTakenForAHeader) {
  EXPECT_TRUE(rejects("1,x,0\n3,4,1\n", {"t.csv:1: column 2"}));
  EXPECT_TRUE(rejects("1,2\n3,4,1\n5,6,0\n", {"t.csv:1: column 3 is empty"}));
  EXPECT_TRUE(rejects(",,cat\n3,4,dog\n", {"t.csv:1: column 1 is empty"}));
  EXPECT_TRUE(rejects("a,b,y\nNA,NA,cat\n3,4,dog\n", {"t.csv:2: column 1"}));
  EXPECT_TRUE(rejects("a,b,y\n\nNA,NA,cat\n3,4,dog\n", {"t.csv:3: column 1"}));
}

TEST_F(Csv, AmbiguousNumbersAreNeverGuessedSilently) {
  EXPECT_TRUE(rejects("1.234;2;0\n", {"t.csv:1: column 1", "1.234 or 1234"}));
  EXPECT_TRUE(rejects("1,\"2,500\",0\n", {"t.csv:1: column 2", "2500 or 2.5"}));
  EXPECT_TRUE(rejects("1,5;2;0\n2.5;3;1\n", {"t.csv:2", "decimal mark", "\"1,5\" on line 1"}));
  EXPECT_TRUE(rejects("\"1,5\",1.234,0\n", {"decimal mark"}));
  EXPECT_EQ(parse("1.234;2,5;0\n"), (Samples{{1234, 2.5f, 1, 0}}));
  EXPECT_EQ(parse("1.234;0.125;0\n"), (Samples{{1.234f, 0.125f, 1, 0}}));
  EXPECT_EQ(warnings, Names{});
  EXPECT_EQ(parse("1,234;2;0\n"), (Samples{{1.234f, 2, 1, 0}}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("could be 1234 or 1.234")));
}

TEST_F(Csv, TheLabelColumnCanBeNamed) {
  options.label_column = "KIND";
  EXPECT_EQ(parse("Kind,400,410\n1,5,6\n"), (Samples{{5, 6, 0, 1}}));
  EXPECT_TRUE(rejects("kinds,a,b\n1,5,6\n", {"no column \"KIND\"", "\"kinds\""}));
  EXPECT_TRUE(rejects("kind,kind,b\n1,5,6\n", {"2 columns are called"}));
  EXPECT_TRUE(rejects("1,5,6\n", {"no header"}));
  options.label_column = "y2, y1";
  EXPECT_EQ(parse("y1,a,y2,b\n1,5,0,6\n"), (Samples{{5, 6, 0, 1}}));
  options.label_column = "a,a";
  EXPECT_TRUE(rejects("y1,a,y2,b\n1,5,0,6\n", {"\"a\" is named twice"}));
}

TEST_F(Csv, WordsAreNumberedInSortedOrderOrAsTheModelHasThem) {
  parse("1,2,dog\n3,4,cat\n");
  EXPECT_EQ(open({"t.csv"})->class_names(), (Names{"cat", "dog"}));
  EXPECT_TRUE(rejects("1,2,a\n3,4,b\n5,6,c\n", {"3 classes", "outputs for 2"}));
  parse("1,2,dog\n");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("names only 1")));

  options.class_names = {"dog", "cat"};
  EXPECT_EQ(parse("1,2,cat\n"), (Samples{{1, 2, 0, 1}}));
  EXPECT_TRUE(rejects("1,2,cat\n3,4,eel\n", {"t.csv:2", "no class \"eel\""}));
  options.class_names = {"7", "3"};
  EXPECT_EQ(parse("1,2,3\n"), (Samples{{1, 2, 0, 1}}));
}

TEST_F(Csv, SpellingsOfAClassAreJoinedOrPointedOut) {
  EXPECT_EQ(parse("1,2,\u00e9\n3,4,e\u0301\n5,6,a\n"),
            (Samples{{1, 2, 0, 1}, {3, 4, 0, 1}, {5, 6, 1, 0}}));
  EXPECT_TRUE(rejects("1,2,\xe9\n3,4,a\n", {"t.csv", "UTF-8"}));
  EXPECT_EQ(parse("1,2,a\n3,4,A\n"), (Samples{{1, 2, 0, 1}, {3, 4, 1, 0}}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("only in letter case")));
  options.class_names = {"cat", "dog"};
  EXPECT_EQ(parse("1,2,DOG\n"), (Samples{{1, 2, 0, 1}}));
}

TEST_F(Csv, ALabelThatSeemsToComeFirstIsPointedOut) {
  parse("Label,a,b\n1,5,0\n0,6,0\n");
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("\"Label\" is read as an input"),
                                    HasSubstr("the label is 0 in every row")));
  EXPECT_TRUE(rejects("kind,a,b\ncat,5,0\n", {"t.csv:2: column 1", "last column unless"}));
}

TEST_F(Csv, ASingleUnitTakesTwoWordsOnlyIfItIsBinary) {
  format.labels = {label_of(1, LabelKind::Binary)};
  EXPECT_EQ(parse("1,2,yes\n3,4,no\n"), (Samples{{1, 2, 1}, {3, 4, 0}}));
  format.labels = {label_of(1, LabelKind::Values)};
  EXPECT_EQ(parse("1,2,-7.5\n"), (Samples{{1, 2, -7.5f}}));
  EXPECT_TRUE(rejects("1,2,yes\n3,4,no\n", {"t.csv:1: column 3", "not a number"}));
  EXPECT_FALSE(rejects("1,2,yes\n3,4,no\n", {"may hold words"}));
}

TEST_F(Csv, SeveralInputsAndLabelsTakeTheirColumnsInOrder) {
  format = {{input_of(1, 1, 2), input_of(1, 1, 1)}, {label_of(3), label_of(2, LabelKind::Values)}};
  EXPECT_EQ(parse("1,2,3,2,8,9\n"), (Samples{{1, 2, 3, 0, 0, 1, 8, 9}}));
  EXPECT_TRUE(rejects("1,2,3,4\n", {"4 columns", "3 for its inputs", "2 or 5 for its labels"}));
}

TEST_F(Csv, AFileOfWordsMayHaveAHeader) {
  folder.write("x.csv", "1,2\n3,4\n");
  for (const char *labels : {"dog\ncat\n", "kind\ndog\ncat\n"}) {
    folder.write("y.csv", labels);
    EXPECT_EQ(read({"x.csv", "y.csv"}), (Samples{{1, 2, 0, 1}, {3, 4, 1, 0}})) << labels;
  }
  options.label_column = "kind";
  folder.write("y.csv", "kind,file\ndog,a.png\ncat,b.png\n");
  EXPECT_EQ(read({"x.csv", "y.csv"}), (Samples{{1, 2, 0, 1}, {3, 4, 1, 0}}));
}

TEST_F(Csv, PredictingIgnoresAnyLabels) {
  options.needs_labels = false;
  for (const char *text : {"1,2\n", "1,2,unknown\n", "a,b,y\n1,2,\n", "1,2,0,1\n"})
    EXPECT_EQ(parse(text), (Samples{{1, 2}})) << text;
  options.label_column = "y";
  for (const char *text : {"a,b\n1,2\n", "y,a,b\n?,1,2\n", "y,a,b\n,1,2\n"})
    EXPECT_EQ(parse(text), (Samples{{1, 2}})) << text;
}

TEST_F(Csv, TheHeaderNamesEachFieldsColumns) {
  options.label_column = "y";
  parse("y,a,gr\xf6\xdf\n1,5,6\n");
  EXPECT_THAT(open({"t.csv"})->column_names(), ElementsAre(Names{"a", "gr??"}, Names{"y"}));
  options = {.column_names = open({"t.csv"})->column_names()};
  EXPECT_EQ(parse("gr\xf6\xdf,a,y\n6,5,1\n"), (Samples{{5, 6, 0, 1}}));
  parse("5,6,1\n");
  EXPECT_THAT(open({"t.csv"})->column_names(), ElementsAre(Names{}, Names{}));
}

TEST_F(Csv, KnownColumnsMayComeInAnyOrder) {
  options.column_names = {{"a", "\u00e9"}, {"y"}};
  for (const char *text : {"a,\u00e9,y\n5,6,1\n", "\u00c9,A,Y\n6,5,1\n", "y,e\u0301,a\n1,6,5\n",
                           "5,6,1\n", "\u00e9,no,a,yes\n6,0,5,1\n"})
    EXPECT_EQ(parse(text), (Samples{{5, 6, 0, 1}})) << text;
  options.needs_labels = false;
  for (const char *text : {"\u00e9,a\n6,5\n", "id,y,\u00e9,note,a\n7,,6,fine,5\n"})
    EXPECT_EQ(parse(text), (Samples{{5, 6}})) << text;
  EXPECT_EQ(warnings, Names{});
}

TEST_F(Csv, KnownNamesThatAreNumbersAreNoSample) {
  options.column_names = {{"400", "410"}, {"y"}};
  EXPECT_EQ(parse("y,400,410\n1,5,6\n"), (Samples{{5, 6, 0, 1}}));
  EXPECT_EQ(parse("400,410,1\n"), (Samples{{400, 410, 0, 1}}));
  options.needs_labels = false;
  warnings.clear();
  EXPECT_EQ(parse("400,410\n5,6\n"), (Samples{{5, 6}}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("t.csv:1: this row is taken as the header")));
}

TEST_F(Csv, EqualNamesKeepTheirOrder) {
  options.column_names = {{"x", "x"}, {"y"}};
  options.label_column = "y";
  EXPECT_EQ(parse("x,y,x\n5,1,6\n"), (Samples{{5, 6, 0, 1}}));
}

TEST_F(Csv, KnownLabelsMayComeInAnyOrder) {
  format.labels = {label_of(2, LabelKind::Values)};
  options.column_names = {{"a", "b"}, {"low", "high"}};
  for (const char *list : {"", "high,low"}) {
    options.label_column = list;
    EXPECT_EQ(parse("high,b,low,a\n8,6,7,5\n"), (Samples{{5, 6, 7, 8}})) << list;
  }
  options.label_column = "";
  EXPECT_TRUE(rejects("a,b,high,least\n5,6,8,7\n", {"no column \"low\""}));
}

TEST_F(Csv, OtherColumnsThanInTrainingAreNeverTakenSilently) {
  options.column_names = {{"a", "b"}, {"y"}};
  for (const auto &[text, warning] : {std::pair{"a,c,y\n5,6,1\n", "\"c\" is taken for \"b\""},
                                      {"y,p,q\n1,5,6\n", "\"p\" is taken for \"a\""},
                                      {"z,b,a\n1,6,5\n", "\"z\" is taken for \"y\""},
                                      {"id,b,a,y\n9,6,5,1\n", "left out \"id\""}}) {
    warnings.clear();
    EXPECT_EQ(parse(text), (Samples{{5, 6, 0, 1}})) << text;
    EXPECT_THAT(warnings, ElementsAre(HasSubstr(warning)));
  }
  EXPECT_TRUE(rejects("c,a,y\n6,5,1\n", {"t.csv", "no column \"b\"", "trained on \"a\", \"b\""}));
  EXPECT_TRUE(rejects("a,y\n5,1\n", {"no column \"b\""}));
  EXPECT_TRUE(rejects("b,a\n6,5\n", {"2 columns", "for its labels"}));
  options.label_column = "a";
  EXPECT_TRUE(rejects("a,b,y\n1,6,5\n", {"\"a\" is named as the label", "as an input"}));
}

TEST_F(Csv, EachFileIsMatchedToItsOwnColumns) {
  format.labels = {label_of(2, LabelKind::Values)};
  options.column_names = {{"a", "b"}, {"b", "a"}};
  folder.write("x.csv", "b,a\n6,5\n");
  folder.write("y.csv", "a,b\n8,7\n");
  EXPECT_EQ(read({"x.csv", "y.csv"}), (Samples{{5, 6, 7, 8}}));
  folder.write("x.csv", "b,c\n6,5\n");
  EXPECT_TRUE(refuses({"x.csv", "y.csv"}, {"x.csv", "no column \"a\""}));
}

TEST_F(Csv, NamesFromAnInputOfAnotherSizeDoNotCount) {
  options.column_names = {{"b", "a", "c"}};
  EXPECT_EQ(parse("a,b,y\n5,6,1\n"), (Samples{{5, 6, 0, 1}}));
  EXPECT_EQ(warnings, Names{});
}

TEST_F(Csv, FilesWithoutSamplesAreRefused) {
  EXPECT_TRUE(rejects("a,b,y\n", {"t.csv", "no samples"}));
  EXPECT_TRUE(rejects("\n\n", {"t.csv", "no samples"}));
  EXPECT_TRUE(rejects("\xff\xfex\0,\0"s, {"t.csv", "UTF-8"}));
}

} // namespace
} // namespace nntrainer::test
