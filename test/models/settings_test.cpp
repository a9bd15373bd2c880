#include "test/models/samples.h"
#include "test/support/errors.h"

namespace nntrainer::test {
namespace {

struct Read {
  explicit Read(const std::string &ini)
      : model{model_of("[model]; loss=cross;" + ini + ";" + small_classifier, 0, &warnings)} {}

  double rate(size_t step = 0) const { return model->settings.optimization->schedule(step); }
  bool warns_of(std::string_view text) const {
    return warnings.size() == 1 && warnings[0].find(text) != std::string::npos;
  }

  std::vector<std::string> warnings;
  std::unique_ptr<Model> model;
};

const std::string scheduler = "[learningratescheduler]; type=constant; learning_rate=0.25";

TEST(Settings, EachOptimizerHasItsDefaultRate) {
  EXPECT_FLOAT_EQ(Read{"[optimizer]; type=sgd"}.rate(), 1e-4);
  EXPECT_FLOAT_EQ(Read{"[optimizer]; beta1=0.5"}.rate(), 1e-3);
  EXPECT_FLOAT_EQ(Read{"[optimizer]; learning_rate=1e-7"}.rate(), 1e-7);
}

TEST(Settings, LegacyKeysMakeAnOptimizer) {
  const Read legacy{"optimizer=SGD; learning_rate=2; decay_rate=0.5; decay_steps=10"};
  EXPECT_EQ(legacy.model->settings.optimization->type, "sgd");
  EXPECT_DOUBLE_EQ(legacy.rate(20), 0.5);
  EXPECT_TRUE(legacy.warnings.empty());
}

TEST(Settings, ASettingThatDoesNotCountGetsAWarning) {
  const Read beside{"learning_rate=2; [optimizer]; type=sgd"};
  EXPECT_FLOAT_EQ(beside.rate(), 1e-4);
  EXPECT_TRUE(beside.warns_of("[Optimizer] counts"));

  const Read twice{"[optimizer]; learning_rate=2;" + scheduler};
  EXPECT_DOUBLE_EQ(twice.rate(), 0.25);
  EXPECT_TRUE(twice.warns_of("[LearningRateScheduler] counts"));

  const Read orphan{"optimizer=sgd; learning_rate=2;" + scheduler};
  EXPECT_DOUBLE_EQ(orphan.rate(), 2);
  EXPECT_TRUE(orphan.warns_of("no [Optimizer]"));

  EXPECT_TRUE(Read{"tensor_format=NHWC"}.warns_of("tensor_format is ignored"));
  EXPECT_TRUE(Read{"[dataset]; traindata=a; valdata=b"}.warns_of("\"validdata\"?"));
}

TEST(Settings, DataSectionsReplaceTheLegacyOne) {
  const Read read{"[valid_set]; type=file; path=new; [DataSet]; TrainData=a; ValidData=b;"
                  "TestData=c; BufferSize=3; LabelData=d"};
  EXPECT_EQ(read.model->settings.train_path, "a");
  EXPECT_EQ(read.model->settings.valid_path, "new");
  EXPECT_EQ(read.model->settings.test_path, "c");
}

TEST(Settings, TheDefaultsThatNntrainerWritesAreAccepted) {
  EXPECT_TRUE(Read{"fsu=false; fsu_path=.; fsu_lookahead=0; loss_scale=1.000000;"
                   "model_tensor_type=FP32-FP32; tensor_format=NCHW"}
                  .warnings.empty());
}

TEST(Settings, MistakesAreErrors) {
  const auto refuses = [](const std::string &ini, std::string_view cause) {
    EXPECT_TRUE(fails_with([&] { const Read read{ini}; }, {"net.ini:", cause}));
  };
  refuses("batchsize=3", "\"batch_size\"?");
  refuses("loss=crossentropy", "\"cross\"?");
  refuses("loss=mse; label_smoothing=0.1", "needs loss = cross");
  refuses("fsu=maybe", "fsu = maybe");
  refuses("loss_scale=0", "loss_scale = 0");
  refuses("optimizer=sgd; [optimizer]; type=sgd", "keep one");
  refuses("[optimizer]; type=rmsprop", "sgd, adam, adamw");
  refuses("[optimizer]; type=sgd; beta1=0.9", "sgd has no property \"beta1\"");
  refuses("[optimizer]; decay_rate=0.9", "both or neither");
  refuses("[optimizer]; decay_rate=0.9; decay_steps=2;" + scheduler, "keep one");
  refuses("[train_set]; type=file", "needs path");
}

} // namespace
} // namespace nntrainer::test
