#include "nntrainer/tensor/tensor.h"

#include "nntrainer/base/value.h"
#include "test/support/errors.h"

#include <numeric>

namespace nntrainer::test {
namespace {

TEST(Shape, IsReadRightAlignedIntoFourAxes) {
  EXPECT_EQ(Value<Shape>::parse("7", {}).text(), "1:1:1:7");
  EXPECT_EQ(Value<Shape>::parse("3 : 32:16", {}).text(), "1:3:32:16");
  EXPECT_EQ(Value<Shape>::parse("8:3:32:16", {}).sample_text(), "3:32:16");
  for (const char *text : {"", "3:0", "3::4", "3x32", "3,32", "-1:4"})
    EXPECT_TRUE(fails_with([&] { Value<Shape>::parse(text, {}); }, {"such as 3:32:32"})) << text;
  EXPECT_TRUE(fails_with([] { Value<Shape>::parse("1:1:1:1:1", {}); }, {"at most four"}));
}

TEST(Shape, ComparesByRankAndSizes) {
  const Shape shape{2, 3};
  EXPECT_EQ(shape.elements(), 6);
  EXPECT_EQ(Shape{}.elements(), 1);
  EXPECT_TRUE(shape.with(0, 5) == (Shape{5, 3}));
  EXPECT_TRUE(shape.padded_to(3) == (Shape{1, 2, 3}));
  EXPECT_TRUE(shape.padded_to(1) == shape);
  EXPECT_FALSE(shape.padded_to(3) == shape);
}

TEST(Shape, HasLimitsThatDoNotWrap) {
  constexpr size_t million = size_t{1} << 20;
  EXPECT_NO_THROW((Shape{million, million}.check_size()));
  EXPECT_TRUE(fails_with([] { Shape{million, million, 2}.check_size(); }, {"too large"}));
  EXPECT_TRUE(fails_with([] { Shape{4, size_t{1} << 62}.check_size(); }, {"too large"}));
  EXPECT_TRUE(fails_with([] { Shape{1, 1, 1, 1, 1, 1, 1}; }, {"at most 6 axes"}));
}

TEST(Layout, OrdersTheAxesInMemory) {
  const Shape shape{2, 3, 4, 5};
  EXPECT_EQ(Layout::planar().strides(shape), (Strides{60, 20, 5, 1}));
  EXPECT_EQ(Layout::channels_last().strides(shape), (Strides{60, 1, 15, 3}));
  EXPECT_EQ(Layout::innermost({2, 0}).strides(shape), (Strides{4, 40, 1, 8}));
  EXPECT_TRUE(Layout::innermost({2, 3}) == Layout::planar());
}

TEST(Layout, AxesOfOneMakeLayoutsEquivalent) {
  EXPECT_TRUE(Layout::channels_last().equivalent(Layout::planar(), {2, 1, 4, 5}));
  EXPECT_TRUE(Layout::channels_last().equivalent(Layout::planar(), {2, 3, 1, 1}));
  EXPECT_FALSE(Layout::channels_last().equivalent(Layout::planar(), {1, 3, 1, 5}));
}

/// Each element holds its own position in memory.
class TensorView : public testing::Test {
protected:
  TensorView() { std::iota(memory.begin(), memory.end(), 0.f); }

  std::array<float, 24> memory;
  Tensor cube{memory.data(), {2, 3, 4}};
};

std::string listing(const Tensor &tensor) {
  if (tensor.rank() == 0)
    return fmt::format("{}", *tensor.data());
  std::vector<std::string> parts(tensor.size(0));
  for (size_t i = 0; i < parts.size(); ++i)
    parts[i] = listing(tensor.at(0, i));
  return "[" + join(parts, " ") + "]";
}

TEST_F(TensorView, IndicesFollowTheLayoutAndWriteThrough) {
  EXPECT_EQ(cube(1, 2, 1), 21);
  const Tensor image{memory.data(), {1, 2, 3, 4}, DataType::FP32, Layout::channels_last()};
  image(0, 1, 2, 0) = -1;
  EXPECT_EQ(memory[17], -1);
  EXPECT_TRUE(image.is_dense());
  EXPECT_FALSE(image.is_contiguous());
}

TEST_F(TensorView, SlicesPickPositions) {
  EXPECT_EQ(listing(cube.at(1, 2)), "[[8 9 10 11] [20 21 22 23]]");
  EXPECT_EQ(listing(cube.at(0, 1).slice(1, 1, 2, 2)), "[[13 15] [17 19] [21 23]]");
  EXPECT_EQ(cube.slice(0, 2, 0).elements(), 0);
  EXPECT_TRUE(fails_with([&] { cube.slice(2, 0, 3, 2); }, {"axis 2 of 2:3:4"}));
  EXPECT_TRUE(fails_with([&] { cube.at(3, 0); }, {"axis 3"}));
}

TEST_F(TensorView, OffsetsCountInElementsOfTheType) {
  const Tensor pixels{memory.data(), {3, 5}, DataType::U8};
  EXPECT_EQ(pixels.at(0, 2).data<uint8_t>() - pixels.data<uint8_t>(), 10);
  EXPECT_EQ(pixels.bytes().size(), 15);
}

TEST_F(TensorView, AViewOfNoMemoryHasNone) {
  EXPECT_TRUE(cube.at(0, 1));
  EXPECT_FALSE((Tensor{nullptr, {2, 3}}.at(0, 1)));
}

TEST_F(TensorView, AxesArePermutedAndSplit) {
  EXPECT_EQ(listing(cube.permuted({2, 0, 1}).at(0, 1)), "[[1 5 9] [13 17 21]]");
  EXPECT_EQ(listing(cube.transposed().at(0, 0)), "[[0 4 8] [1 5 9] [2 6 10] [3 7 11]]");
  EXPECT_EQ(listing(cube.at(0, 0).transposed().split_axis(0, 2)),
            "[[[0 4 8] [1 5 9]] [[2 6 10] [3 7 11]]]");
  EXPECT_TRUE(fails_with([&] { cube.permuted({1, 0}); }, {"2 axes given for 2:3:4"}));
  EXPECT_TRUE(fails_with([&] { cube.split_axis(1, 2); }, {"into 2 parts"}));
}

TEST_F(TensorView, BroadcastRepeatsAxesOfOneAndLeadingAxes) {
  const Tensor column = cube.at(0, 0).slice(1, 1, 1);
  EXPECT_EQ(listing(column.broadcast({2, 3, 2})), "[[[1 1] [5 5] [9 9]] [[1 1] [5 5] [9 9]]]");
  EXPECT_TRUE(fails_with([&] { column.broadcast({4, 2}); }, {"3:1 to 4:2"}));
  EXPECT_TRUE(fails_with([&] { column.broadcast({3}); }, {"3:1 to 3"}));
}

TEST_F(TensorView, KnowsItsGapsAndItsOrder) {
  EXPECT_TRUE(cube.slice(0, 1, 1).is_contiguous());
  EXPECT_TRUE(cube.slice(0, 1, 1).swapped(0, 1).is_contiguous());
  EXPECT_FALSE(cube.transposed().is_contiguous());
  EXPECT_TRUE(cube.transposed().is_dense());
  EXPECT_FALSE(cube.slice(2, 0, 2).is_dense());
  EXPECT_FALSE(cube.at(0, 0).broadcast({2, 3, 4}).is_dense());

  const Tensor square = cube.memory_as({4, 4});
  EXPECT_TRUE(square.is_same_view(square.transposed().transposed()));
  EXPECT_FALSE(square.is_same_view(square.transposed()));
  EXPECT_FALSE(square.at(0, 0).is_same_view(square.at(0, 1)));
}

TEST_F(TensorView, ReshapingNeedsMemoryInOrder) {
  EXPECT_EQ(cube.reshaped({4, 6})(2, 1), 13);
  EXPECT_EQ(cube.rows().shape().text(), "6:4");
  EXPECT_EQ(listing(cube.transposed().memory_as({2, 2})), "[[0 1] [2 3]]");
  EXPECT_TRUE(fails_with([&] { cube.reshaped({5, 5}); }, {"2:3:4 as 5:5"}));
  EXPECT_TRUE(fails_with([&] { cube.transposed().reshaped({24}); }, {"strided"}));
  EXPECT_TRUE(fails_with([&] { cube.memory_as({25}); }, {"cannot hold 25"}));
  EXPECT_TRUE(fails_with([&] { cube.slice(2, 0, 2).memory_as({2}); }, {"strided"}));
}

} // namespace
} // namespace nntrainer::test
