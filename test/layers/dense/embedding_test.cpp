#include "test/layers/checked_layers.h"
#include "test/support/definitions.h"
#include "test/support/errors.h"

namespace nntrainer::test {
namespace {

const CheckedLayers checked_embedding{{.type = "embedding",
                                       .properties = "in_dim=7 | out_dim=5",
                                       .inputs = {{3, 1, 1, 4}},
                                       .indices = {0},
                                       .index_limit = 7},
                                      {.type = "embedding",
                                       .properties = "in_dim=4 | out_dim=3 | scale=2.5",
                                       .inputs = {{2, 1, 1, 3}},
                                       .indices = {0},
                                       .index_limit = 4},
                                      {"unembedding", "vocabulary=7", {{2, 1, 3, 5}}}};

const LayerCase three_words{"embedding", "in_dim=3 | out_dim=2", {{1, 1, 1, 3}}};

TEST(Embedding, LooksUpRowsAndSumsTheGradientsOfRepeatedIds) {
  LayerHarness layer{three_words};
  EXPECT_EQ(weights_text(layer), "Embedding 3:2");
  EXPECT_EQ(layer.output_shape().text(), "1:1:3:2");
  layer.set_weight(0, {1, 2, 3, 4, 5, 6});
  EXPECT_EQ(layer.forward({{2, 0, 2.9f}})[0], (Values{5, 6, 1, 2, 5, 6}));

  const auto gradients = layer.backward({{1, 2, 3, 4, 10, 20}});
  EXPECT_EQ(gradients.weights[0], (Values{3, 4, 0, 0, 11, 22}));
  EXPECT_TRUE(gradients.inputs[0].empty());
}

TEST(Embedding, NamesAnIdOutsideTheVocabulary) {
  LayerHarness layer{three_words};
  for (const auto &bad : {std::pair{3.f, "id 3 "},
                          {-1.f, "id -1 "},
                          {-0.5f, "id -0.5 "},
                          {1e30f, "id 1e+30 "},
                          {INFINITY, "id inf "},
                          {NAN, "id nan "}})
    EXPECT_TRUE(fails_with(
        [&] {
          layer.forward({{0, bad.first, 1}});
        },
        {bad.second, "vocabulary of 3"}));
}

TEST(Embedding, TakesOneRowOfIds) {
  EXPECT_TRUE(fails_with(
      [] {
        LayerHarness{{"embedding", "in_dim=3 | out_dim=2", {{1, 1, 2, 3}}}};
      },
      {"1:1:n", "1:2:3"}));
}

} // namespace
} // namespace nntrainer::test
