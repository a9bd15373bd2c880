#include "nntrainer/data/batch_loader.h"

#include "nntrainer/data/dat_dataset.h"
#include "nntrainer/data/memory_dataset.h"
#include "test/data/samples.h"

#include <cmath>
#include <numeric>

namespace nntrainer::test {
namespace {

/// Ten samples: sample i has the input i and the class i % 3.
class Batches : public testing::Test {
protected:
  Batches() { std::iota(inputs.begin(), inputs.end(), 0.f); }

  std::unique_ptr<Dataset> dataset() const {
    const std::span<const float> arrays[] = {inputs, labels};
    return memory_dataset(arrays, format, options);
  }

  /// The inputs of the rest of the pass, batch by batch.
  static Samples drain(BatchLoader &loader) {
    Samples batches;
    while (const Batch *batch = loader.next()) {
      const auto values = batch->inputs[0].values();
      batches.emplace_back(values.begin(), values.end());
      EXPECT_EQ(batch->size, values.size());
      for (size_t row = 0; row < batch->size && !batch->labels.empty(); ++row)
        EXPECT_EQ(batch->labels[0](row, 0, 0, static_cast<size_t>(values[row]) % 3), 1);
    }
    return batches;
  }

  static Floats pass(BatchLoader &loader, uint64_t seed, size_t skipped = 0) {
    loader.start(Random{seed}, skipped);
    Floats seen;
    for (const Floats &batch : drain(loader))
      seen.insert(seen.end(), batch.begin(), batch.end());
    return seen;
  }

  Floats inputs = Floats(10), labels{0, 1, 2, 0, 1, 2, 0, 1, 2, 0};
  SampleFormat format = classifier(1, 3);
  DataOptions options;
};

TEST_F(Batches, TheLastMayBeShort) {
  const auto data = dataset();
  BatchLoader loader{*data, format, 4};
  EXPECT_EQ(loader.next(), nullptr) << "before any pass";
  loader.start(std::nullopt);
  EXPECT_EQ(drain(loader), (Samples{{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9}}));
  EXPECT_EQ(loader.next(), nullptr);

  BatchLoader wide{*data, format, 16};
  wide.start(std::nullopt);
  EXPECT_EQ(drain(wide), Samples{inputs});
}

TEST_F(Batches, ASeedFixesTheOrderAndEverySampleComesOnce) {
  const auto data = dataset();
  BatchLoader by_one{*data, format, 1}, by_four{*data, format, 4};
  const Floats order = pass(by_four, 1);
  EXPECT_THAT(order, testing::UnorderedElementsAreArray(inputs));
  EXPECT_NE(order, inputs);
  EXPECT_NE(pass(by_four, 2), order);
  EXPECT_EQ(pass(by_four, 1), order);
  EXPECT_EQ(pass(by_one, 1), order);
  EXPECT_EQ(pass(by_four, 1, 4), Floats(order.begin() + 4, order.end()));
  EXPECT_EQ(pass(by_four, 1, 11), Floats{});
}

TEST_F(Batches, APassCanBeAbandonedAtAnyPoint) {
  const auto data = dataset();
  BatchLoader loader{*data, format, 2};
  const Floats order = pass(loader, 1);
  for (size_t round = 0; round < 100; ++round) {
    loader.start(Random{round});
    for (size_t taken = 0; taken < round % 6; ++taken)
      loader.next();
    ASSERT_EQ(pass(loader, 1), order);
  }
  loader.start(std::nullopt);
}

TEST_F(Batches, LabelsAreLeftOutWhenNotNeeded) {
  options.needs_labels = false;
  const auto data = dataset();
  BatchLoader loader{*data, format, 4};
  loader.start(std::nullopt);
  EXPECT_TRUE(loader.next()->labels.empty());
}

TEST_F(Batches, AValueThatIsNotFiniteNamesItsSampleAndField) {
  const TempFolder folder;
  format = classifier(70, 2);
  const auto check = [&](size_t at, float value, std::string_view message) {
    Floats records(3 * 72);
    records[2 * 72 + at] = value;
    const auto data = open_dat(folder.write_floats("a.dat", records), format, {});
    BatchLoader loader{*data, format, 2};
    loader.start(std::nullopt);
    EXPECT_EQ(loader.next()->size, 2u) << "the batch before it is good";
    EXPECT_TRUE(fails_with([&] { loader.next(); }, {"a.dat: sample 2", message}));
  };
  check(5, NAN, "value 5 of the input in is NaN");
  check(69, -INFINITY, "value 69 of the input in is infinite");
  check(71, NAN, "value 1 of the label of out is NaN");
}

TEST_F(Batches, PlannedBytesAreTwoAlignedBatches) {
  EXPECT_EQ(BatchLoader::planned_bytes(classifier(32, 3), 4), 2u * (512 + 64));
  EXPECT_TRUE(fails_with([&] { BatchLoader(*dataset(), format, 0); }, {"at least 1"}));
}

TEST_F(Batches, ArraysInMemoryMustHoldWholeSamples) {
  labels[4] = 3;
  EXPECT_TRUE(fails_with([&] { dataset(); }, {"array 1: sample 4", "out of range"}));
  labels.pop_back();
  EXPECT_TRUE(fails_with([&] { dataset(); }, {"array 1 has 9 values", "10 samples"}));
  format = classifier(4, 3);
  EXPECT_TRUE(fails_with([&] { dataset(); }, {"array 0 has 10 values", "1:1:4"}));
  inputs.clear();
  EXPECT_TRUE(fails_with([&] { dataset(); }, {"no samples"}));
}

} // namespace
} // namespace nntrainer::test
