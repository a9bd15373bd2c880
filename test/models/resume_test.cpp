#include "test/models/samples.h"
#include "test/support/errors.h"
#include "test/support/files.h"

namespace nntrainer::test {
namespace {

class Resume : public testing::Test {
protected:
  std::unique_ptr<Model> fresh(uint64_t seed = 5, const std::string &keys = "") {
    return model_of("[model]; loss=cross; batch_size=4;" + keys + ";" + stateful_model, seed,
                    &warnings);
  }

  TrainingJob job(const std::string &out, size_t epochs, bool resume = false) const {
    return {samples.source(), held_out.source(), {}, epochs, folder.path(out), resume};
  }

  TempFolder folder;
  Samples samples{10, 36}, held_out{6, 36, 2};
  std::vector<std::string> warnings;
};

TEST_F(Resume, ARunStoppedAtAnyPointEndsWithTheBytesOfAnUnbrokenOne) {
  for (const std::string keys : {"", "accumulation_steps=2; clip_grad_by_norm=0.5"}) {
    train(*fresh(5, keys), job("unbroken.gguf", 3));
    size_t stops = 0;
    for (;; ++stops) {
      TrainingJob first = job("broken.gguf", 3);
      first.should_stop = [asked = size_t{0}, stops]() mutable { return asked++ >= stops; };
      if (!train(*fresh(5, keys), first).interrupted)
        break;
      // Another seed: the file's own must count.
      train(*fresh(99, keys), job("broken.gguf", 3, true));
      ASSERT_EQ(read_file(folder.path("broken.gguf")), read_file(folder.path("unbroken.gguf")))
          << "stopped at the question " << stops;
    }
    EXPECT_GE(stops, 12);
  }
  EXPECT_TRUE(warnings.empty());
}

TEST_F(Resume, TheSeedDecidesTheRun) {
  train(*fresh(5), job("a.gguf", 1));
  train(*fresh(6), job("b.gguf", 1));
  EXPECT_NE(read_file(folder.path("a.gguf")), read_file(folder.path("b.gguf")));
}

TEST_F(Resume, ABinFileCarriesAdamsStateAndTheCounters) {
  train(*fresh(), job("unbroken.bin", 4));
  train(*fresh(), job("broken.bin", 2));
  train(*fresh(), job("broken.bin", 4, true));
  EXPECT_EQ(read_file(folder.path("broken.bin")), read_file(folder.path("unbroken.bin")));
}

TEST_F(Resume, ContinueTrainGoesOnFromLoadedWeightsAndOtherwiseCountersRestart) {
  train(*fresh(), job("start.bin", 2));
  for (const auto &[keys, epochs_run] : {std::pair{"continue_train=true", 1}, {"", 3}}) {
    const auto model = fresh(5, keys);
    model->load(folder.path("start.bin"), FileFormat::Bin);
    TrainingJob more = job("more.bin", 3);
    int epochs = 0;
    more.on_epoch = [&](auto &&...) { ++epochs; };
    train(*model, more);
    EXPECT_EQ(epochs, epochs_run);
  }
}

TEST_F(Resume, WhatCannotBeResumedIsSaid) {
  train(*fresh(), job("new.gguf", 1, true));
  train(*fresh(), job("new.gguf", 1, true));
  ASSERT_EQ(warnings.size(), 2);
  EXPECT_NE(warnings[0].find("does not exist yet"), std::string::npos);
  EXPECT_NE(warnings[1].find("nothing to train"), std::string::npos);

  fresh()->save(folder.path("weights.safetensors"), FileFormat::Safetensors);
  EXPECT_TRUE(fails_with([&] { train(*fresh(), job("weights.safetensors", 1, true)); },
                         {"weights.safetensors", "only weights"}));
}

TEST_F(Resume, OtherDataStartsTheEpochAgain) {
  TrainingJob first = job("m.gguf", 1);
  bool has_trained = false;
  first.on_batch = [&](const Progress &, const Batch &) { has_trained = true; };
  first.should_stop = [&] { return has_trained; };
  train(*fresh(), first);

  samples = Samples{3, 36};
  EXPECT_EQ(train(*fresh(), job("m.gguf", 1, true)).epochs, 1);
  ASSERT_EQ(warnings.size(), 1);
  EXPECT_NE(warnings[0].find("had 10 samples and now has 3"), std::string::npos);
}

} // namespace
} // namespace nntrainer::test
