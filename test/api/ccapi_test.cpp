#include "test/api/toy.h"
#include "test/support/files.h"

#include <gmock/gmock.h>
#include <model.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <sstream>

namespace ml::train {
namespace {

using nntrainer::test::TempFolder;
using nntrainer::test::ToyData;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr auto training = DatasetModeType::MODE_TRAIN;

std::shared_ptr<Dataset> generator_of(ToyData &data) {
  return createDataset(
      DatasetType::GENERATOR,
      [](float **input, float **label, bool *last, void *toy) {
        *last = !static_cast<ToyData *>(toy)->next(input[0], label[0]);
        return 0;
      },
      &data);
}

std::shared_ptr<Layer> layer_of(Model &model, const char *name) {
  std::shared_ptr<Layer> layer;
  model.getLayer(name, &layer);
  return layer;
}

/// The toy model, put together by calls.
class Toy : public testing::Test {
protected:
  Toy() {
    model->addLayer(layer::FullyConnected(
        {"name = Hidden", "unit=6 | activation=tanh", "input_shape=[1:1:4]"}));
    model->addLayer(createLayer("Fully_Connected", {"name=out", "unit=2", "activation=softmax"}));
    model->setOptimizer(adam);
    model->setDataset(training, generator_of(data));
  }

  static void start(Model &model) {
    ASSERT_EQ(model.compile(), ML_ERROR_NONE);
    ASSERT_EQ(model.initialize(), ML_ERROR_NONE);
  }

  std::vector<float> outputs_of(Model &any, unsigned int samples = 20) {
    const float *values = any.inference(samples, {data.x.data()})[0];
    return {values, values + 2 * samples};
  }

  ToyData data{60};
  TempFolder folder;
  std::unique_ptr<Model> model = createModel(ModelType::NEURAL_NET, {"loss=cross", "batch_size=8"});
  std::shared_ptr<Optimizer> adam = optimizer::Adam({"learning_rate=0.02"});
};

TEST_F(Toy, TrainsToTheBitsOfOurOwnApi) {
  ToyData valid{30};
  model->setDataset(DatasetModeType::MODE_VALID, generator_of(valid));
  start(*model);
  ASSERT_EQ(model->train({"epochs=20"}), ML_ERROR_NONE);

  nntr::Model own = nntr::Model::from_ini(nntrainer::test::toy_ini);
  double loss = 0;
  own.train({.train = data.generated(), .epochs = 20, .on_epoch = [&](const auto &epoch) {
               loss = epoch.train.loss;
             }});
  EXPECT_EQ(outputs_of(*model, 60), own.predict(data.inputs()));
  EXPECT_FLOAT_EQ(model->getTrainingLoss(), loss);

  const nntr::Metrics score = own.evaluate(valid.labelled());
  const RunStats stats = model->getValidStats();
  EXPECT_GT(stats.accuracy, 90);
  EXPECT_EQ(stats.num_correct_predictions, std::lround(*score.accuracy * 30));
  EXPECT_FLOAT_EQ(stats.loss, score.loss);
  EXPECT_EQ(stats.num_iterations, 4);
  EXPECT_EQ(model->getCurrentEpoch(), 20);

  model->inference(30, {valid.x.data()}, {valid.y.data()});
  EXPECT_FLOAT_EQ(model->getLoss(), score.loss);
}

TEST_F(Toy, CallsOutOfOrderGiveNntrainersCodes) {
  EXPECT_EQ(model->initialize(), ML_ERROR_NOT_SUPPORTED);
  EXPECT_THAT(model->getLastError(), HasSubstr("compile"));
  EXPECT_EQ(model->train(), ML_ERROR_INVALID_PARAMETER);
  EXPECT_THROW(model->save(folder.path("a.bin")), std::invalid_argument);
  start(*model);
  EXPECT_EQ(model->initialize(), ML_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(model->addLayer(layer::Flatten()), ML_ERROR_NOT_SUPPORTED);
  EXPECT_EQ(model->setOptimizer(optimizer::SGD()), ML_ERROR_NOT_SUPPORTED);
  EXPECT_THROW(model->train({"loss=mse"}), std::invalid_argument);
  EXPECT_THROW(copyConfiguration(*model), std::invalid_argument);

  const auto bare = createModel();
  bare->addLayer(layer::Input({"input_shape=1"}));
  bare->compile();
  EXPECT_EQ(bare->initialize(), ML_ERROR_INVALID_PARAMETER);
  EXPECT_THAT(bare->getLastError(), HasSubstr("optimizer"));
}

TEST_F(Toy, ARefusedPropertyChangesNothing) {
  start(*model);
  const std::vector<float> before = outputs_of(*model);
  const auto hidden = layer_of(*model, "hidden");
  for (const char *property : {"unit=7", "units=6", "unit", "unit=", "name=other", "type=lstm"})
    EXPECT_THROW(hidden->setProperty({"activation=relu", property}), std::invalid_argument)
        << property;
  EXPECT_THROW(model->setProperty({"threads=1"}), std::invalid_argument);
  EXPECT_THROW(model->setProperty({"tensor_format=NHWC"}), std::invalid_argument);
  EXPECT_THROW(adam->setProperty({"beta1=x"}), std::invalid_argument);
  EXPECT_EQ(hidden->getProperty("activation"), "tanh");
  EXPECT_EQ(outputs_of(*model), before);
}

TEST_F(Toy, ALayerCanBeFrozenAfterInitialization) {
  start(*model);
  const std::vector<float> hidden = model->native().weight("hidden.weight"),
                           out = model->native().weight("out.weight");
  layer_of(*model, "hidden")->setProperty({"trainable=false"});
  model->train();
  EXPECT_EQ(model->native().weight("hidden.weight"), hidden);
  EXPECT_NE(model->native().weight("out.weight"), out);
}

TEST_F(Toy, PointersToWeightsAreLive) {
  start(*model);
  const auto out = layer_of(*model, "out");
  std::vector<float *> weights;
  std::vector<TensorDim> shapes;
  out->getWeights(weights, shapes);
  EXPECT_THAT(shapes, ElementsAre(TensorDim(6, 2), TensorDim(2)));
  EXPECT_EQ(out->getWeightName(1), "out:bias");

  std::fill_n(weights[0], 12, 0.f);
  EXPECT_EQ(out->getWeights(), weights);
  EXPECT_THAT(outputs_of(*model, 1), ElementsAre(0.5f, 0.5f));
  model->train();
  EXPECT_EQ(std::vector(weights[0], weights[0] + 12), model->native().weight("out.weight"));
  EXPECT_NE(weights[0][0], 0);
  EXPECT_THROW(out->setWeights({weights[0]}), std::invalid_argument);

  model.reset();
  EXPECT_THROW(out->getWeights(), std::invalid_argument);
}

TEST_F(Toy, ARateThatACallbackSetsCountsFromTheNextEpoch) {
  start(*model);
  std::vector<std::vector<float>> after_epochs;
  const auto on_epoch = [&](void *) {
    after_epochs.push_back(outputs_of(*model));
    EXPECT_EQ(model->getCurrentEpoch(), after_epochs.size());
    if (after_epochs.size() == 2)
      adam->setProperty({"learning_rate=0"});
  };
  model->train({"epochs=4"}, {}, nullptr, on_epoch);
  ASSERT_EQ(after_epochs.size(), 4);
  EXPECT_NE(after_epochs[1], after_epochs[0]);
  EXPECT_EQ(after_epochs[3], after_epochs[1]);

  after_epochs.clear();
  model->train({"epochs=1"}, {}, nullptr, on_epoch);
  EXPECT_EQ(after_epochs.size(), 1) << "a new run starts from epoch 1";
}

TEST_F(Toy, ACancelOutlastsAChangeInTheSameCallback) {
  start(*model);
  model->train({"epochs=10"}, {}, nullptr, [&](void *) {
    model->cancel();
    adam->setProperty({"learning_rate=0.5"});
  });
  EXPECT_EQ(model->getCurrentEpoch(), 1);
}

TEST_F(Toy, ACallbackMayAddEpochsAndChangeTheData) {
  start(*model);
  ToyData fewer{16};
  model->train({"epochs=1"}, {}, nullptr, [&](void *) {
    model->setProperty({"epochs=3"});
    if (model->getCurrentEpoch() == 2)
      model->setDataset(training, generator_of(fewer));
  });
  EXPECT_EQ(model->getCurrentEpoch(), 3);
  EXPECT_EQ(model->getTrainingStats().num_iterations, 2);
}

TEST_F(Toy, KeysThatTurnOutBadDoNotStandBetweenAModelAndItsFile) {
  start(*model);
  const std::string file = folder.path("toy.bin");
  const auto spoil = [&](void *) { layer_of(*model, "out")->setProperty({"input_layers=none"}); };
  EXPECT_THROW(model->train({"epochs=3"}, {}, nullptr, spoil), std::invalid_argument);
  EXPECT_NO_THROW(model->save(file));

  adam->setLearningRateScheduler(optimizer::learning_rate::Constant({"learning_rate=0.1"}));
  adam->setProperty({"decay_rate=0.5", "decay_steps=2"});
  EXPECT_NO_THROW(model->save(file));
  EXPECT_THROW(model->train(), std::invalid_argument);
  EXPECT_EQ(model->train(), ML_ERROR_NONE);

  model->load(file);
  EXPECT_EQ(model->getCurrentEpoch(), 1);
}

TEST_F(Toy, AWriteThroughAPointerChangesOnlyThatValue) {
  start(*model);
  float *bias = layer_of(*model, "out")->getWeights()[1];
  const float sevens[] = {7, 7};
  model->native().set_weights({{"out.bias", sevens}});
  bias[0] = 1;
  EXPECT_THAT(model->native().weight("out.bias"), ElementsAre(1, 7));

  model->train({}, [&](void *) { return (bias[0] = 0) != 0; });
  EXPECT_NEAR(bias[0], 0, 0.1) << "one step from zero";
  EXPECT_LT(bias[1], 6.9);
}

TEST_F(Toy, TheStopCallbackEndsARun) {
  start(*model);
  int asked = 0;
  const auto stop = [](void *count) { return ++*static_cast<int *>(count) > 10; };
  EXPECT_EQ(model->train({"epochs=100"}, stop, &asked), ML_ERROR_NONE);
  EXPECT_EQ(model->getCurrentEpoch(), 1);
}

TEST_F(Toy, SavedModelsComeBack) {
  adam->setLearningRateScheduler(
      optimizer::learning_rate::Step({"learning_rate=0.1,0.01", "iteration=5"}));
  const auto original = copyConfiguration(*model);
  start(*model);
  model->train();
  const std::string ini = folder.path("my model.ini");
  model->save(ini, ModelFormat::MODEL_FORMAT_INI_WITH_BIN);
  EXPECT_THROW(model->save(ini, ModelFormat::MODEL_FORMAT_INI), std::invalid_argument);
  EXPECT_THAT(nntrainer::test::read_file(ini), HasSubstr("iteration = 5"));

  const auto both = createModel();
  both->load(ini, ModelFormat::MODEL_FORMAT_INI_WITH_BIN);
  start(*both);
  EXPECT_EQ(outputs_of(*both), outputs_of(*model));
  EXPECT_EQ(both->loadFromConfig(ini), ML_ERROR_INVALID_PARAMETER);
  std::remove(folder.path("my model.bin").c_str());
  EXPECT_THROW(createModel()->load(ini, ModelFormat::MODEL_FORMAT_INI_WITH_BIN),
               std::invalid_argument);

  for (const char *name : {"weights.any", "weights.gguf", "weights.safetensors"}) {
    model->save(folder.path(name));
    const auto copy = copyConfiguration(*original);
    copy->compile(ExecutionMode::INFERENCE);
    copy->initialize();
    copy->load(folder.path(name));
    EXPECT_THAT(outputs_of(*copy), testing::Pointwise(testing::FloatEq(), outputs_of(*model)))
        << name;
    EXPECT_THROW(copy->getOutputDimension(), std::invalid_argument);
  }

  const auto whole = createModel();
  ASSERT_EQ(whole->loadFromConfig(folder.path("weights.gguf")), ML_ERROR_NONE);
  whole->setProperty({"threads=1", "batch_size=3"});
  start(*whole);
  EXPECT_THAT(outputs_of(*whole), testing::Pointwise(testing::FloatEq(), outputs_of(*model)));
  EXPECT_THAT(whole->getInputDimension(), ElementsAre(TensorDim(3, 1, 1, 4)));
}

using ToyDeathTest = Toy;

TEST_F(ToyDeathTest, AKillWhileSavingLeavesNoIniFile) {
  layer_of(*model, "hidden")->setProperty({"unit=1000"});
  model->setProperty({"threads=1"});
  start(*model);
  const std::string ini = folder.path("toy.ini");
  const auto check = [&](ModelFormat format, rlim_t bytes_until_kill) {
    const auto save = [&] {
      const rlimit limit{bytes_until_kill, bytes_until_kill};
      setrlimit(RLIMIT_FSIZE, &limit);
      std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
      model->save(ini, format);
    };
    EXPECT_EXIT(save(), testing::KilledBySignal(SIGKILL), "");
    EXPECT_FALSE(std::filesystem::exists(ini));
    model->save(ini, format);
    EXPECT_TRUE(std::filesystem::remove(ini));
  };
  check(ModelFormat::MODEL_FORMAT_INI, 20);
  check(ModelFormat::MODEL_FORMAT_INI_WITH_BIN, 4096); // enough for the description alone
}

TEST_F(Toy, ABadFileLeavesTheModelAsItWas) {
  const std::string ini = folder.write("bad.ini", "[model]\nepochs=2\n[a]\ntype=flatten\nunti=3\n");
  EXPECT_EQ(model->loadFromConfig(ini), ML_ERROR_INVALID_PARAMETER);
  EXPECT_THAT(model->getLastError(), HasSubstr("bad.ini:5"));
  EXPECT_FALSE(model->getLoadedFromConfig());
  EXPECT_THROW(layer_of(*model, "a"), std::invalid_argument);
}

TEST_F(Toy, TheSummaryIsEightyColumnsWide) {
  start(*model);
  std::stringstream text;
  model->summarize(text, ML_TRAIN_SUMMARY_MODEL);
  EXPECT_THAT(text.str(), testing::ContainsRegex("hidden +fully_connected +8:1:1:6"));
  std::string line;
  std::getline(text, line);
  EXPECT_EQ(line, std::string(80, '='));
  EXPECT_EQ(layer_of(*model, "hidden/activation_realized")->getType(), "activation");
}

TEST_F(Toy, OnlyALanguageModelTakesAWeightType) {
  model->setProperty({"weight_type=f16"});
  EXPECT_THROW(model->compile(), std::invalid_argument);
}

TEST(CcApi, EachRunDrawsItsOwnDropout) {
  const auto model = createModel(ModelType::NEURAL_NET, {"loss=mse"});
  model->addLayer(layer::DropOut({"input_shape=16", "dropout_rate=0.5"}));
  model->addLayer(layer::FullyConnected({"name=out", "unit=1", "weight_initializer=zeros"}));
  model->setOptimizer(optimizer::SGD());
  model->setDataset(
      training, createDataset(DatasetType::GENERATOR, [](float **x, float **y, bool *last, void *) {
        std::fill_n(x[0], 16, 1.f);
        y[0][0] = 1;
        *last = true;
        return 0;
      }));
  model->compile();
  model->initialize();
  for (int run = 0; run < 30; ++run)
    model->train();
  EXPECT_THAT(model->native().weight("out.weight"), testing::Each(testing::Gt(0)));
}

TEST(CcApi, NamesThatAreMissingOrTakenGetANumber) {
  const auto model = createModel();
  std::vector<std::string> names;
  for (const PropertyList &properties : {PropertyList{}, {"name=a"}, {"name=a"}, {}}) {
    const std::shared_ptr<Layer> added = layer::Flatten(properties);
    ASSERT_EQ(model->addLayer(added), ML_ERROR_NONE);
    EXPECT_EQ(createModel()->addLayer(added), ML_ERROR_INVALID_PARAMETER);
    names.push_back(added->getName());
  }
  EXPECT_THAT(names, ElementsAre("flatten0", "a", "a1", "flatten2"));
  EXPECT_THROW(layer::Flatten({"name=Model"}), std::invalid_argument);
}

TEST(CcApi, EveryNumberedTypeIsMadeOrRefusedByName) {
  std::vector<int> refused;
  for (const auto &[first, last] : {std::pair{0, 53}, {300, 302}, {500, 503}, {10000, 10002}})
    for (int type = first; type <= last; ++type)
      try {
        createLayer(static_cast<LayerType>(type));
      } catch (const std::invalid_argument &) {
        refused.push_back(type);
      }
  EXPECT_THAT(refused, ElementsAre(LAYER_BACKBONE_NNSTREAMER, LAYER_TENSOR, LAYER_TIME_DIST,
                                   LAYER_BACKBONE_TFLITE));
  EXPECT_EQ(createOptimizer(ADAMW)->getType(), "adamw");
  EXPECT_EQ(createLearningRateScheduler(COSINE)->getType(), "cosine");
  EXPECT_THROW(createOptimizer(UNKNOWN), std::invalid_argument);
  EXPECT_THROW(createOptimizer("rmsprop"), std::invalid_argument);
  EXPECT_THROW(createLearningRateScheduler("rising"), std::invalid_argument);
  EXPECT_THROW(createDataset(DatasetType::GENERATOR), std::invalid_argument);
  EXPECT_THROW(createDataset(DatasetType::FILE, "no such file"), std::invalid_argument);
}

TEST(CcApi, InputsCanChangeTheirShape) {
  const auto model = createModel();
  model->addLayer(layer::FullyConnected({"unit=2", "input_shape=1:3:4"}));
  model->compile(ExecutionMode::INFERENCE);
  model->initialize();
  model->native().weight("fully_connected0.bias"); // so that there are weights to keep
  model->resetInputDimension({{2, 1, 5, 4}});
  EXPECT_THROW(model->resetInputDimension({{7, 1, 5, 9}}), std::invalid_argument);
  EXPECT_THAT(model->getInputDimension(), ElementsAre(TensorDim(2, 1, 5, 4)));
}

TEST(CcApi, IncrementalStepsGiveTheRowsOfOneWholePass) {
  const auto model = createModel();
  model->addLayer(layer::Embedding({"name=e", "in_dim=9", "out_dim=3", "input_shape=1:1:4"}));
  model->addLayer(layer::Attention({"name=a", "input_layers=e,e", "causal_mask=true"}));
  model->compile(ExecutionMode::INFERENCE);
  model->initialize();
  std::vector<float> ids{1, 5, 2, 8}, step(4);
  const float *whole = model->inference(1, {ids.data()})[0];
  const std::vector<float> expected(whole, whole + 12);

  for (const auto &[from, to] : {std::pair{0, 2}, {2, 3}, {3, 4}}) {
    std::copy(ids.begin() + from, ids.begin() + to, step.begin());
    const std::unique_ptr<float[]> row{
        model->incremental_inference(1, {step.data()}, {}, 4, from, to)[0]};
    for (int i = 0; i < 3; ++i)
      EXPECT_FLOAT_EQ(row[i], expected[(to - 1) * 3 + i]) << to;
  }
  EXPECT_THROW(model->incremental_inference(1, {step.data()}, {}, 4, 4, 5), std::invalid_argument);
  layer_of(*model, "a")->setProperty({"causal_mask=false"});
  EXPECT_THROW(model->incremental_inference(1, {step.data()}, {}, 4, 0, 1), std::invalid_argument);
}

} // namespace
} // namespace ml::train
