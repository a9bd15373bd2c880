#include <gtest/gtest.h>
#include <tensor_dim.h>

#include <sstream>

namespace ml::train {
namespace {

TEST(TensorDim, EverySpellingFillsFromTheRight) {
  const TensorDim full(1, 3, 4, 5);
  EXPECT_EQ(TensorDim(3, 4, 5), full);
  EXPECT_EQ((TensorDim{3, 4, 5}), full);
  EXPECT_EQ(TensorDim("3 : 4:5"), full);
  EXPECT_EQ(TensorDim(std::array<size_t, 3>{3, 4, 5}), full);
  EXPECT_EQ(TensorDim(4, 5), TensorDim("1:1:4:5"));
  EXPECT_NE(TensorDim(1, 3, 4, 5, TensorDim::Format::NHWC, TensorDim::DataType::FP32), full);
  EXPECT_EQ(full.getFeatureLen(), 60);
  EXPECT_EQ(full.rank(), 3);
  EXPECT_EQ(full.computeStrides(), (std::array<size_t, 4>{60, 20, 5, 1}));
}

TEST(TensorDim, BadSizesThrow) {
  for (const char *shape : {"", "0", "1:2:3:4:5", "2:x", "-1", "2::3"})
    EXPECT_THROW(TensorDim{std::string{shape}}, std::invalid_argument) << shape;
  EXPECT_THROW(TensorDim(2, 0), std::invalid_argument);
  EXPECT_THROW(TensorDim(2).getTensorDim(4), std::out_of_range);
  EXPECT_THROW(TensorDim(2).transpose("0:0:1"), std::invalid_argument);
}

TEST(TensorDim, OneSizeMakesAnEmptyOneWhole) {
  TensorDim shape;
  EXPECT_TRUE(shape.isEmpty());
  shape.height(7);
  EXPECT_EQ(shape, TensorDim(7, 1));
}

TEST(TensorDim, RearrangesAndPrints) {
  TensorDim shape(2, 3, 4, 5, {}, 0b1011, 0b1000);
  EXPECT_EQ(shape.transpose("1:0:2"), TensorDim(2, 4, 3, 5));
  EXPECT_EQ(shape.getEffectiveDimension(true), (std::vector{-1, 4, 5}));
  shape.reverse();
  std::ostringstream text;
  text << shape;
  EXPECT_EQ(text.str(), "Shape: 5:4:3:2 [ FP32 : NCHW ]\n");
}

} // namespace
} // namespace ml::train
