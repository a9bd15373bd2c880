#include "nntrainer/base/aligned_buffer.h"
#include "nntrainer/graph/layer_section.h"
#include "test/layers/checked_layers.h"
#include "test/support/errors.h"
#include "test/support/planar.h"

#include <cmath>

namespace nntrainer::test {
namespace {

using Doubles = std::vector<double>;

const Shape queries{3, 1, 5, 12}, keys{3, 1, 5, 6};

const CheckedLayers checked_language{
    {"rotary", "head_dim=6 | theta=100", {queries}},
    {"rotary", "head_dim=6 | theta=100 | rotary_dim=4 | interleaved=true", {queries}},
    {"rotary", "head_dim=4 | theta=50 | scaling=yarn | factor=4 | original_context=16", {queries}},
    {"grouped_query_attention", "num_heads=3", {queries, queries, queries}},
    {"grouped_query_attention",
     "num_heads=4 | num_kv_heads=2 | window=3 | sinks=true | scale=1.5",
     {queries, keys, keys}},
    {"position_embedding", "max_positions=7", {keys}},
    {"position_embedding", "max_positions=5", {keys}},
    {"position_embedding", "max_positions=7", {keys, {3, 1, 1, 5}}, -1, 1, {1}, 7},
    {"grouped_query_attention",
     "num_heads=4 | num_kv_heads=2 | sinks=true",
     {queries, keys, keys, {3, 1, 1, 5}},
     -1,
     1,
     {3},
     3},
    {"unembedding_loss", "vocabulary=4", {keys}, -1, 1, {}, 4},
    {"unembedding_loss", "vocabulary=1100", {keys}, -1, 1, {}, 1100},
    {"fully_connected", "unit=4 | lora_rank=2 | lora_dropout=0.3", {keys}},
    {"rms_norm", "head_dim=4", {queries}},
    {"geglu", "approximate=tanh", {keys, keys}},
};

/// Whether `rotary` turns the four pairs of a head at these radians per position.
testing::AssertionResult turns_at(const std::string &properties, const Doubles &frequencies,
                                  double gain = 1) {
  const Planar x{{1, 1, 40, 8}};
  // The frequencies were rounded to floats, and the position multiplies their error.
  return gives(
      "rotary", "head_dim=8 | theta=100 | " + properties, {x}, x.shape,
      [&](size_t, size_t, size_t t, size_t i) {
        const double angle = t * frequencies[i % 4], other = x(0, 0, t, i ^ 4);
        return gain *
               (x(0, 0, t, i) * std::cos(angle) + (i < 4 ? -other : other) * std::sin(angle));
      },
      3e-6);
}

// The figures are those of `ROPE_INIT_FUNCTIONS` in transformers.
TEST(Rotary, HasTheFrequenciesOfTransformers) {
  EXPECT_TRUE(
      turns_at("scaling=linear | factor=4", {0.25, 0.079056941, 0.0250000004, 0.00790569466}));
  EXPECT_TRUE(turns_at("scaling=llama3 | factor=8 | original_context=128",
                       {1, 0.316227764, 0.0427511781, 0.00395284733}));
  EXPECT_TRUE(turns_at("scaling=yarn | factor=4 | original_context=300",
                       {1, 0.25693506, 0.0625, 0.0138349654}, 1.13862944));
  EXPECT_TRUE(turns_at("scaling=yarn | factor=32 | original_context=300 | beta_fast=20 | "
                       "beta_slow=2 | truncate=false",
                       {1, 0.278826445, 0.0397351682, 0.000988211832}, 1.34657359));
}

TEST(Rotary, DividesEachFrequencyAndTakesAGivenAttentionFactor) {
  EXPECT_TRUE(turns_at("frequency_divisors=1,2,4,8 | attention_factor=2",
                       {1, std::sqrt(0.1) / 2, 0.1 / 4, std::sqrt(0.001) / 8}, 2));
}

TEST(Rotary, TurnsAdjacentPairsAtTheStartOfEachHead) {
  const Planar x{{2, 1, 3, 10}};
  EXPECT_TRUE(gives(
      "rotary", "head_dim=5 | rotary_dim=4 | theta=100 | interleaved=true", {x}, x.shape,
      [&](size_t b, size_t, size_t t, size_t i) {
        if (i % 5 == 4)
          return x(b, 0, t, i);
        const double angle = i % 5 < 2 ? t : t * 0.1;
        const double other = i % 5 % 2 ? x(b, 0, t, i - 1) : -x(b, 0, t, i + 1);
        return x(b, 0, t, i) * std::cos(angle) + other * std::sin(angle);
      },
      5e-7));
}

TEST(GroupedQueryAttention, SharesHeadsWithinAWindowBesideASink) {
  const Planar q{{2, 1, 4, 8}, 1}, k{{2, 1, 4, 4}, 2}, v{{2, 1, 4, 4}, 3};
  EXPECT_TRUE(gives(
      "grouped_query_attention", "num_heads=4 | num_kv_heads=2 | window=2 | sinks=true", {q, k, v},
      q.shape,
      [&](size_t b, size_t, size_t t, size_t i) {
        const size_t own = i / 2 * 2, shared = i / 4 * 2;
        double sum = 0, total = 1; // a sink starts at 0
        for (size_t s = t ? t - 1 : 0; s <= t; ++s) {
          const double weight = std::exp((q(b, 0, t, own) * k(b, 0, s, shared) +
                                          q(b, 0, t, own + 1) * k(b, 0, s, shared + 1)) /
                                         std::sqrt(2.));
          sum += weight * v(b, 0, s, shared + i % 2);
          total += weight;
        }
        return sum / total;
      },
      1e-6));
}

TEST(PositionEmbedding, AddsTheRowOfEachPosition) {
  LayerHarness layer{{"position_embedding", "max_positions=3", {{2, 1, 2, 2}}}};
  layer.set_weight(0, {10, 20, 30, 40, 50, 60});
  EXPECT_EQ(layer.forward({{1, 2, 3, 4, 5, 6, 7, 8}})[0], (Values{11, 22, 33, 44, 15, 26, 37, 48}));
}

TEST(RmsNorm, NormalisesEachHeadWithOneGamma) {
  LayerHarness layer{{"rms_norm", "head_dim=2 | epsilon=3.5", {{1, 1, 1, 4}}}};
  layer.set_weight(0, {1, 2});
  EXPECT_TRUE(near(layer.forward({{3, 4, 1, 0}})[0], Doubles{0.75, 2, 0.5, 0}, 2e-7));
}

TEST(Geglu, TakesTheTanhApproximation) {
  const Planar a{keys, 1, -3, 3}, b{keys, 2};
  EXPECT_TRUE(gives(
      "geglu", "approximate=tanh", {a, b}, keys,
      [&](auto... at) {
        const double x = a(at...), u = std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x);
        return x * (1 + std::tanh(u)) / 2 * b(at...);
      },
      5e-7));
}

/// The output of a layer built for decoding, which gets one sequence `chunk` tokens at a time.
Values decoded(const LayerCase &layer, std::vector<Values> inputs, size_t chunk) {
  Cpu cpu{2};
  const size_t tokens = layer.inputs[0][2];
  std::vector<Declaration::Source> sources;
  sources.reserve(inputs.size());
  for (const Shape &shape : layer.inputs)
    sources.push_back({"input", {chunk, 1, 1, shape[3]}});
  const LayerSection section{section_of(layer, "layer")};
  Declaration declaration{cpu, sources, 1, chunk, {.context = tokens}};
  section.layer->declare(declaration);
  const LayerSpec spec = declaration.finish();

  std::vector<AlignedBuffer> memory;
  std::vector<Tensor> views(1);
  for (const SlotSpec &slot : std::span{spec.slots}.subspan(1)) {
    memory.emplace_back(bytes_of(slot.type, slot.shape.elements()));
    views.emplace_back(memory.back().data(), slot.shape, slot.type);
    if (slot.role == SlotSpec::Role::Weight)
      initialize(views.back(), slot.weight.initializer, Random{views.size() - 1});
  }

  Values output(inputs[0].size());
  double loss = 0;
  for (size_t position = 0; position < tokens; position += chunk) {
    const auto bind = [&](Slot slot, Values &all) {
      const Tensor rows{all.data(), spec[slot].shape.with(0, tokens)};
      views[slot.index] = rows.slice(0, position, std::min(chunk, tokens - position));
    };
    for (size_t i = 0; i < inputs.size(); ++i)
      bind(spec.inputs[i], inputs[i]);
    bind(spec.outputs[0], output);
    section.layer->forward(
        {cpu, false, Activation::None, views, {}, Random{0}, loss, {}, position});
  }
  return output;
}

TEST(LanguageLayers, DecodingGivesTheResultOfTheWholeSequence) {
  const Shape wide{1, 1, 11, 12}, narrow{1, 1, 11, 6};
  for (const LayerCase &layer :
       std::vector<LayerCase>{{"rotary", "head_dim=6 | theta=100", {wide}},
                              {"position_embedding", "max_positions=11", {wide}},
                              {"grouped_query_attention",
                               "num_heads=4 | num_kv_heads=2 | window=5 | sinks=true",
                               {wide, narrow, narrow}}}) {
    std::vector<Values> inputs;
    inputs.reserve(layer.inputs.size());
    for (const Shape &shape : layer.inputs)
      inputs.push_back(Planar{shape, inputs.size()}.values);
    const Values whole = LayerHarness{layer}.forward(inputs, false)[0];
    // The cache rounds keys and values to 11 bits.
    for (size_t chunk : {1, 4})
      EXPECT_TRUE(near(decoded(layer, inputs, chunk), whole, inputs.size() == 3 ? 1e-3 : 0))
          << layer.type << " in chunks of " << chunk;
  }
}

TEST(PositionEmbedding, RefusesPositionsPastItsTable) {
  const LayerCase layer{"position_embedding", "max_positions=4", {{1, 1, 5, 2}}};
  EXPECT_TRUE(fails_with([&] { LayerHarness{layer}; }, {"5 tokens", "max_positions = 4"}));
  EXPECT_TRUE(
      fails_with([&] { decoded(layer, {Values(10)}, 1); }, {"5 tokens", "max_positions = 4"}));
}

TEST(LanguageLayers, NameWhatDoesNotFit) {
  const auto rotary = [](const std::string &properties) {
    return declaring("rotary", "theta=100 | " + properties, {queries});
  };
  EXPECT_TRUE(fails_with(declaring("rotary", "head_dim=4", {queries}), {"theta"}));
  EXPECT_TRUE(fails_with(rotary("head_dim=8"), {"multiple of head_dim = 8", "1:5:12"}));
  EXPECT_TRUE(fails_with(rotary("head_dim=3"), {"head_dim must be even"}));
  EXPECT_TRUE(fails_with(rotary("head_dim=4 | rotary_dim=6"), {"rotary_dim = 6", "head_dim = 4"}));
  EXPECT_TRUE(fails_with(rotary("head_dim=4 | scaling=linear"), {"needs a factor"}));
  EXPECT_TRUE(fails_with(rotary("head_dim=4 | factor=2"), {"needs a scaling"}));
  EXPECT_TRUE(fails_with(rotary("head_dim=4 | scaling=yarn | factor=2"), {"original_context"}));
  EXPECT_TRUE(fails_with(rotary("head_dim=4 | scaling=dynamic"), {"dynamic", "yarn"}));
  EXPECT_TRUE(fails_with(rotary("head_dim=4 | low_freq_factor=5"), {"high_freq_factor = 4"}));
  EXPECT_TRUE(fails_with(rotary("head_dim=4 | beta_slow=40"), {"beta_fast = 32"}));
  EXPECT_TRUE(fails_with(rotary("head_dim=4 | frequency_divisors=1"), {"1 values", "2 pairs"}));

  const auto attention = [](const std::string &properties) {
    return declaring("grouped_query_attention", properties, {queries, keys, keys});
  };
  EXPECT_TRUE(fails_with(attention("num_heads=4 | num_kv_heads=3"), {"num_kv_heads = 3"}));
  EXPECT_TRUE(fails_with(attention("num_heads=5"), {"num_heads = 5", "1:5:12"}));
  EXPECT_TRUE(fails_with(attention("num_heads=4"), {"must be 1:5:12", "input1 is 1:5:6"}));
  EXPECT_TRUE(fails_with(declaring("rms_norm", "head_dim=5", {queries}), {"head_dim = 5"}));
  EXPECT_TRUE(fails_with(declaring("position_embedding", "max_positions=9", {{1, 2, 3, 4}}),
                         {"1:tokens:width", "2:3:4"}));
}

} // namespace
} // namespace nntrainer::test
