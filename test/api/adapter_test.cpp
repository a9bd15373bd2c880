#include "nntr/model.h"
#include "test/support/errors.h"
#include "test/support/files.h"

namespace nntrainer::test {
namespace {

TEST(Adapters, ARunningModelSwitchesThemAndForgetsItsCache) {
  const std::string base = source_path("test/fixtures/llm/qwen3"),
                    other = source_path("test/fixtures/lora/qwen3");
  const auto continued = [](nntr::Model &model) {
    return model.generate("the rain in the north", {.max_tokens = 12}).token_ids;
  };
  const auto fresh = [&](const std::string &adapter) {
    nntr::Model model = nntr::Model::load(base, {.adapter = adapter});
    return continued(model);
  };

  const TempFolder folder;
  const std::string own = folder.path("own.gguf");
  nntr::Model model = nntr::Model::load(base, {.context = 64});
  const auto plain = continued(model);
  model.finetune({.train = source_path("test/fixtures/lora/samples.jsonl"),
                  .out = own,
                  .steps = 10,
                  .learning_rate = 0.01f});
  EXPECT_EQ(continued(model), fresh(own));
  model.use_adapter(other);
  EXPECT_EQ(continued(model), fresh(other));
  EXPECT_TRUE(fails_with([&] { model.use_adapter(source_path("test/fixtures/lora/qwen2")); },
                         {"another model"}));
  EXPECT_EQ(continued(model), fresh(other));
  model.use_adapter("");
  EXPECT_EQ(continued(model), plain);

  EXPECT_NE(fresh(own), plain);
  EXPECT_NE(fresh(other), plain);
}

TEST(Adapters, ACallbackOfFineTuningIsNotGivenTheOldOne) {
  nntr::Model model =
      nntr::Model::load(source_path("test/fixtures/llm/qwen3"),
                        {.context = 64, .adapter = source_path("test/fixtures/lora/qwen3")});
  const TempFolder folder;
  const std::function<void()> calls[] = {[&] { model.save_adapter(folder.path("a.gguf")); },
                                         [&] { model.save(folder.path("b.gguf")); },
                                         [&] { model.weight("blk.0.attn_q.weight"); }};
  for (const auto &call : calls) {
    const nntr::FinetuneOptions options{.train = source_path("test/fixtures/lora/samples.jsonl"),
                                        .on_step = [&](const auto &) { call(); }};
    EXPECT_TRUE(fails_with([&] { model.finetune(options); }, {"being fine-tuned"}));
    EXPECT_NO_THROW(call());
  }
}

TEST(Adapters, TheirWeightsAreReadAndSetByName) {
  const std::string base = source_path("test/fixtures/llm/qwen3");
  nntr::Model given = nntr::Model::load(base, {.adapter = source_path("test/fixtures/lora/qwen3")});
  const std::vector<float> ids{5, 9, 3};
  const auto logits = [&](nntr::Model &model) { return model.predict({.arrays = {ids}}); };
  const std::vector<float> adapted = logits(given);

  std::map<std::string, std::vector<float>> values, zeros;
  for (const nntr::WeightSummary &weight : given.summary().weights)
    if (weight.trainable)
      zeros[weight.name].resize((values[weight.name] = given.weight(weight.name)).size());
  given.set_weights({zeros.begin(), zeros.end()});
  nntr::Model plain = nntr::Model::load(base);
  EXPECT_EQ(logits(given), logits(plain));
  given.set_weights({values.begin(), values.end()});
  EXPECT_EQ(logits(given), adapted);

  const TempFolder folder;
  given.save_adapter(folder.path("a.gguf"));
  plain.use_adapter(folder.path("a.gguf"));
  EXPECT_EQ(logits(plain), adapted);
  const std::vector<float> matrix = plain.weight("blk.0.attn_q.weight");
  EXPECT_TRUE(fails_with(
      [&] {
        plain.set_weights({{"blk.0.attn_q.weight", matrix}});
      },
      {"adapter"}));
}

} // namespace
} // namespace nntrainer::test
