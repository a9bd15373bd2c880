#include "nntrainer/formats/ini.h"
#include "nntrainer/models/language/generation.h"
#include "nntrainer/models/language/own_model.h"
#include "nntrainer/models/language/prompt_cache.h"
#include "nntrainer/models/language/scoring.h"
#include "nntrainer/models/quantization.h"
#include "test/support/errors.h"
#include "test/support/files.h"
#include "test/support/models.h"
#include "test/support/numbers.h"

#include <gmock/gmock.h>

#include <cmath>
#include <filesystem>

namespace nntrainer::test {
namespace {

using Tokens = std::vector<TokenId>;

/// A block with a window and experts, and with a branch that goes around the last attention.
std::unique_ptr<Model> small_model(size_t context, uint64_t seed = 0, size_t hidden = 32) {
  return model_of(
      fmt::format(
          "[Model];batch_size=1;[ids];type=input;input_shape=1:1:{0};"
          "[embed];type=embedding;in_dim=256;out_dim=64;scale=8;"
          "[place];type=position_embedding;max_positions={0};"
          "[q];type=fully_connected;unit=64;[qr];type=rotary;head_dim=16;theta=100;"
          "[k];type=fully_connected;input_layers=place;unit=32;[kr];type=rotary;head_dim=16;theta="
          "100;"
          "[v];type=fully_connected;input_layers=place;unit=32;activation=tanh;"
          "[look];type=grouped_query_attention;input_layers=qr,kr,v;num_heads=4;num_kv_heads=2;"
          "window=7;"
          "[same];type=identity;[sum];type=addition;input_layers=place,same;[norm];type=rms_norm;"
          "[moe];type=mixture_of_experts;experts=8;experts_per_token=8;unit={1};"
          "[wide];type=fully_connected;unit={1};[narrow];type=fully_connected;unit=64;"
          "[out];type=addition;input_layers=sum,narrow;"
          "[logits];type=unembedding;vocabulary=256;shared_from=embed",
          context, hidden),
      seed);
}

Decoder decoder_of(Model &model, const DecoderOptions &options = {}) {
  return {as_language_model(model), model.environment, options};
}

Tokens random_tokens(size_t count) {
  const Values ids = uniform(count, 0, 256, count);
  return {ids.begin(), ids.end()};
}

Values all_logits(Decoder &decoder, const Tokens &tokens) {
  Values all;
  decoder.rewind(0);
  decoder.append(tokens, 0, [&](size_t first, const Tensor &logits) {
    EXPECT_EQ(first * 256, all.size());
    all.insert(all.end(), logits.values().begin(), logits.values().end());
  });
  return all;
}

GenerationJob greedy(size_t max_tokens) {
  return {.sampling = {.temperature = 0}, .max_tokens = max_tokens};
}

TEST(Decoder, GivesTheLogitsOfTheTrainingGraphInChunksOfAnySize) {
  const Tokens tokens = random_tokens(120);
  for (const DataType type : {DataType::FP32, DataType::BF16}) {
    const auto model = with_weight_type(*small_model(tokens.size()), type).model;
    const Values ids{tokens.begin(), tokens.end()};
    const Values expected = predictions(*model, {ids});
    for (const size_t chunk : {1, 7, 100, 240}) {
      Decoder decoder = decoder_of(*model, {.chunk = chunk});
      // The cache rounds keys and values to 11 bits.
      EXPECT_TRUE(near(all_logits(decoder, tokens), expected, 2e-3)) << chunk;
      decoder.rewind(50);
      EXPECT_TRUE(
          near(decoder.append(std::span{tokens}.subspan(50)), std::span{expected}.last(256), 2e-3));
    }
  }
}

TEST(Decoder, StreamingChangesNoBit) {
  const Tokens tokens = random_tokens(30);
  for (const auto &[type, hidden] : {std::pair{DataType::FP32, 4200}, {DataType::Q8_0, 16000}}) {
    const auto model = with_weight_type(*small_model(30, 0, hidden), type).model;
    Decoder free = decoder_of(*model, {.chunk = 8});
    const Values expected = all_logits(free, tokens);
    for (const size_t megabytes : {30, 34}) {
      Decoder bound = decoder_of(*model, {.chunk = 8, .memory_limit = megabytes << 20});
      EXPECT_LT(bound.planned_bytes(), free.planned_bytes());
      EXPECT_EQ(all_logits(bound, tokens), expected);
    }
  }
}

TEST(Decoder, NamesALimitThatIsEnough) {
  const auto model = small_model(16);
  try {
    decoder_of(*model, {.memory_limit = 1 << 20}).check_memory();
    FAIL();
  } catch (const Error &error) {
    const std::string message = error.what();
    const size_t megabytes = std::stoul(message.substr(message.rfind(' ')));
    Decoder decoder = decoder_of(*model, {.memory_limit = megabytes << 20});
    EXPECT_EQ(decoder.append(random_tokens(16)).size(), 256);
  }
}

TEST(Decoder, RefusesWhatCannotRunTokenByToken) {
  const std::string start =
      "[Model];batch_size=1;[e];type=embedding;input_shape=1:1:4;in_dim=256;out_dim=";
  EXPECT_TRUE(
      fails_with([&] { as_language_model(*model_of(start + "3")); }, {"no language model"}));
  EXPECT_TRUE(fails_with(
      [&] {
        as_language_model(*model_of(start + "3;[l];type=lstm;unit=256;return_sequences=true"));
      },
      {"[l] lstm cannot run token by token"}));
}

TEST(Generation, EndsAtTheContextAndGoesOnAfterAPromptThatIsTooLong) {
  const auto model = small_model(16);
  const TempFolder folder;
  for (const bool cached : {false, true}) {
    Decoder decoder = decoder_of(*model);
    if (cached)
      start_from_cache(decoder, random_tokens(15), folder.path("cache"));
    for (const size_t length : {15, 16}) {
      const Generated result = generate(decoder, random_tokens(length), greedy(8));
      EXPECT_EQ(result.tokens.size(), 16 - length);
      EXPECT_EQ(result.end, Generated::End::Length);
    }
    EXPECT_TRUE(fails_with([&] { generate(decoder, random_tokens(17), greedy(8)); },
                           {"17 tokens", "holds 16"}));
    EXPECT_EQ(generate(decoder, random_tokens(3), greedy(8)).tokens.size(), 8);
  }
}

TEST(Generation, StopsAtAnyEndTokenWithoutPrintingIt) {
  const auto model = small_model(32);
  const GenerationJob job{.sampling = {.temperature = 10}, .max_tokens = 6};
  Decoder endless = decoder_of(*model);
  const Tokens all = generate(endless, Tokens{1, 2}, job).tokens;

  Pretrained files = as_language_model(*model);
  files.generation.end_tokens = {all[5], all[3]};
  Decoder decoder{files, model->environment, {}};
  const Generated result = generate(decoder, Tokens{1, 2}, job);
  EXPECT_EQ(result.tokens, Tokens(all.begin(), all.begin() + 3));
  EXPECT_EQ(result.end, Generated::End::Stop);
}

TEST(Generation, ReusesTheStartThatTwoPromptsShare) {
  const auto model = small_model(64);
  Decoder used = decoder_of(*model, {.chunk = 4}), fresh = decoder_of(*model, {.chunk = 4});
  Tokens prompt = random_tokens(30);
  generate(used, prompt, greedy(5));
  prompt[20] ^= 1;
  const Generated second = generate(used, prompt, greedy(5));
  EXPECT_EQ(second.cached_tokens, 20);
  EXPECT_EQ(second.tokens, generate(fresh, prompt, greedy(5)).tokens);
}

TEST(PromptCache, IsUsedOnlyIfItIsWholeAndOfThisModel) {
  const TempFolder folder;
  const std::string path = folder.path("cache");
  const Tokens prompt = random_tokens(20);
  std::vector<std::string> warnings;
  const auto next_logits = [&](uint64_t seed) {
    Decoder decoder{as_language_model(*small_model(32, seed)),
                    {.warn = [&](const std::string &text) { warnings.push_back(text); }},
                    {}};
    start_from_cache(decoder, prompt, path);
    const auto logits = decoder.append(Tokens{5});
    return Values{logits.begin(), logits.end()};
  };
  const Values first = next_logits(0);
  const auto written = std::filesystem::last_write_time(path);
  EXPECT_EQ(next_logits(0), first);
  EXPECT_EQ(std::filesystem::last_write_time(path), written);

  const std::string whole = read_file(path);
  for (const size_t place : {whole.size() - 100, whole.find("cache.model"),
                             whole.find("cache.tokens"), whole.find("cache.checksum")}) {
    std::string bytes = whole;
    bytes.at(place) ^= 1;
    folder.write("cache", bytes);
    EXPECT_EQ(next_logits(0), first);
    EXPECT_THAT(warnings, testing::ElementsAre(testing::HasSubstr("damaged")));
    warnings.clear();
  }
  EXPECT_NE(next_logits(1), first);
  EXPECT_THAT(warnings, testing::ElementsAre(testing::HasSubstr("another model")));

  small_model(32)->save(path, FileFormat::Gguf);
  EXPECT_TRUE(fails_with([&] { next_logits(0); }, {"no prompt cache"}));
}

TEST(Perplexity, ScoresTheSecondHalfOfEachWindow) {
  const auto model = small_model(8);
  Decoder decoder = decoder_of(*model);
  const std::string text = "one text, two windows";
  double expected = 0;
  for (const auto start : {text.begin(), text.begin() + 8}) {
    const Values logits = all_logits(decoder, {start, start + 8});
    for (size_t position = 4; position < 7; ++position) {
      double total = 0;
      for (const double logit : std::span{logits}.subspan(position * 256, 256))
        total += std::exp(logit);
      expected += std::log(total) - logits[position * 256 + start[position + 1]];
    }
  }
  const TextScore score = score_text(decoder, text, 8, {});
  EXPECT_EQ(score.tokens, 6);
  EXPECT_NEAR(score.loss_sum, expected, 1e-3);
  EXPECT_EQ(score_text(decoder, "short", 8, {}).tokens, 4);
}

} // namespace
} // namespace nntrainer::test
