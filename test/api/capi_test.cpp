#include "test/api/capi_toy.h"

#include <atomic>
#include <thread>

namespace nntrainer::test {
namespace {

using testing::ElementsAre;

std::string taken(char *text) {
  const std::unique_ptr<char, decltype(&free)> owner{text, free};
  return text ? text : "(null)";
}

/// Destroys the handle.
std::vector<float> first_of(ml_tensors_data_h data) {
  void *values = nullptr;
  size_t bytes = 0;
  EXPECT_TRUE(ok(ml_tensors_data_get_tensor_data(data, 0, &values, &bytes)));
  std::vector<float> copy(static_cast<float *>(values), static_cast<float *>(values) + bytes / 4);
  EXPECT_TRUE(ok(ml_tensors_data_destroy(data)));
  return copy;
}

/// Each as "name b:c:h:w". Destroys the handle.
std::vector<std::string> described(ml_tensors_info_h info) {
  unsigned int count = 0;
  EXPECT_TRUE(ok(ml_tensors_info_get_count(info, &count)));
  std::vector<std::string> lines;
  for (unsigned int i = 0; i < count; ++i) {
    char *name = nullptr;
    ml_tensor_dimension sizes;
    EXPECT_TRUE(ok(ml_tensors_info_get_tensor_name(info, i, &name)));
    EXPECT_TRUE(ok(ml_tensors_info_get_tensor_dimension(info, i, sizes)));
    std::string &line = lines.emplace_back(taken(name));
    for (size_t axis = 0; sizes[axis] > 0; ++axis)
      line += (axis == 0 ? ' ' : ':') + std::to_string(sizes[axis]);
  }
  EXPECT_TRUE(ok(ml_tensors_info_destroy(info)));
  return lines;
}

std::vector<float> outputs_of(ml_train_model_h model, const ToyData &data) {
  const ml_train_array_s input{data.x.data(), data.x.size()};
  ml_tensors_data_h outputs = nullptr;
  EXPECT_TRUE(ok(ml_train_model_inference(model, &input, 1, &outputs, nullptr)));
  return first_of(outputs);
}

std::vector<float> outputs_of_own_api(ToyData &data, size_t epochs) {
  nntr::Model own = nntr::Model::from_ini(toy_ini);
  own.train({.train = data.generated(), .epochs = epochs});
  return own.predict(data.inputs());
}

TEST(CApi, TheEnumsHaveNntrainersValues) {
  EXPECT_THAT((std::vector<int>{ML_TRAIN_LAYER_TYPE_EMBEDDING, ML_TRAIN_LAYER_TYPE_LSTMCELL,
                                ML_TRAIN_LAYER_TYPE_SWIGLU, ML_TRAIN_LAYER_TYPE_SQRT,
                                ML_TRAIN_LAYER_TYPE_UPSAMPLE2D, ML_TRAIN_LAYER_TYPE_RMSNORM}),
              ElementsAre(10, 20, 30, 40, 53, 503));
  EXPECT_THAT(
      (std::vector<int>{ML_TENSOR_TYPE_FLOAT32, ML_TENSOR_TYPE_UNKNOWN, ML_ERROR_INVALID_PARAMETER,
                        ML_ERROR_NOT_SUPPORTED, ML_ERROR_UNKNOWN}),
      ElementsAre(7, 11, -22, -1073741822, -1073741824));
}

TEST(CApi, AModelMadeByCallsTrainsToTheBitsOfOurOwnApi) {
  ml_train_model_h model;
  ml_train_layer_h hidden, out, found;
  ml_train_optimizer_h adam;
  ml_train_lr_scheduler_h rate;
  ml_train_dataset_h dataset;
  ToyData data{60};
  for (const int status : {
           ml_train_model_construct(&model),
           ml_train_layer_create(&hidden, ML_TRAIN_LAYER_TYPE_FC),
           ml_train_layer_create(&out, ML_TRAIN_LAYER_TYPE_FC),
           ml_train_layer_set_property(hidden, "name=hidden", "unit=6", "activation=tanh",
                                       "input_shape=1:1:4", NULL),
           ml_train_model_add_layer(model, hidden),
           ml_train_model_add_layer(model, out),
           ml_train_layer_set_property_with_single_param(out, "name=out|unit=2|activation=softmax"),
           ml_train_model_get_layer(model, "out", &found),
           ml_train_optimizer_create(&adam, ML_TRAIN_OPTIMIZER_TYPE_ADAM),
           ml_train_model_set_optimizer(model, adam),
           ml_train_lr_scheduler_create(&rate, ML_TRAIN_LR_SCHEDULER_TYPE_CONSTANT),
           ml_train_optimizer_set_lr_scheduler(adam, rate),
           ml_train_lr_scheduler_set_property(rate, "learning_rate=0.02", NULL),
           ml_train_model_compile(model, "loss=cross", "batch_size=8", NULL),
           ml_train_dataset_create_with_generator(&dataset, next_toy_sample, nullptr, nullptr),
           ml_train_dataset_set_property(dataset, "buffer_size=4", "user_data", &data, NULL),
           ml_train_model_set_dataset(model, dataset),
           ml_train_model_run(model, "epochs=3", NULL),
       })
    ASSERT_TRUE(ok(status));
  EXPECT_EQ(found, out);
  EXPECT_EQ(outputs_of(model, data), outputs_of_own_api(data, 3));
  EXPECT_TRUE(ok(ml_train_model_destroy(model)));
}

TEST(CApi, ShapesAndWeightsAreReadAndSet) {
  CToy toy;
  ASSERT_TRUE(ok(ml_train_model_compile(toy.model, NULL)));
  ml_tensors_info_h info;
  ml_tensors_data_h data;
  ASSERT_TRUE(ok(ml_train_model_get_input_tensors_info(toy.model, &info)));
  EXPECT_THAT(described(info), ElementsAre("hidden 8:1:1:4"));
  ASSERT_TRUE(ok(ml_train_model_get_output_tensors_info(toy.model, &info)));
  EXPECT_THAT(described(info), ElementsAre("out 8:1:1:2"));

  const std::vector<float> ones(12, 1);
  ASSERT_TRUE(ok(ml_train_model_set_weight(toy.model, "Out:weight", ones.data(), 12)));
  ASSERT_TRUE(ok(ml_train_model_get_weight(toy.model, "out", &data, &info)));
  size_t bytes = 0;
  EXPECT_TRUE(ok(ml_tensors_info_get_tensor_size(info, -1, &bytes)));
  EXPECT_EQ(bytes, 14 * sizeof(float));
  EXPECT_THAT(described(info), ElementsAre("out:weight 1:1:6:2", "out:bias 1:1:1:2"));
  EXPECT_EQ(first_of(data), ones);

  const ml_train_array_s input{toy.data.x.data(), 12};
  ASSERT_TRUE(ok(ml_train_model_inference(toy.model, &input, 1, &data, &info)));
  EXPECT_THAT(described(info), ElementsAre("out 3:1:1:2"));
  EXPECT_EQ(first_of(data), std::vector(6, 0.5f));
}

TEST(CApi, ShapesFollowTheModelsChanges) {
  const CToy toy;
  const auto inputs = [&] {
    ml_tensors_info_h info = nullptr;
    EXPECT_TRUE(ok(ml_train_model_get_input_tensors_info(toy.model, &info)));
    return described(info);
  };
  ASSERT_TRUE(ok(ml_train_model_compile(toy.model, NULL)));
  EXPECT_THAT(inputs(), ElementsAre("hidden 8:1:1:4"));
  ASSERT_TRUE(ok(ml_train_model_run(toy.model, "batch_size=5", NULL)));
  EXPECT_THAT(inputs(), ElementsAre("hidden 5:1:1:4"));

  ml_train_layer_h hidden, again;
  ASSERT_TRUE(ok(ml_train_model_get_layer(toy.model, "hidden", &hidden)));
  ASSERT_TRUE(ok(ml_train_model_get_layer(toy.model, "hidden", &again)));
  EXPECT_EQ(again, hidden);
  ASSERT_TRUE(ok(ml_train_layer_set_property(hidden, "input_shape=1:3:4", NULL)));
  EXPECT_THAT(inputs(), ElementsAre("hidden 5:1:3:4"));
}

TEST(CApi, ASavedModelOpensReadyToRun) {
  CToy toy;
  const std::string file = toy.folder.path("toy.gguf"),
                    csv = toy.folder.write("v.csv", "1,1,1,1,1\n-1,-1,-1,-1,0\n");
  ASSERT_TRUE(ok(ml_train_dataset_add_file(toy.dataset, ML_TRAIN_DATASET_MODE_VALID, csv.c_str())));
  ASSERT_TRUE(ok(ml_train_model_compile(toy.model, NULL)));
  ASSERT_TRUE(ok(ml_train_model_run_with_single_param(toy.model, "epochs=5")));
  char *accuracy = nullptr;
  ASSERT_TRUE(
      ok(ml_train_model_get_summary(toy.model, ML_TRAIN_SUMMARY_MODEL_VALID_ACCURACY, &accuracy)));
  EXPECT_EQ(taken(accuracy), "100\n");
  ASSERT_TRUE(ok(ml_train_model_save(toy.model, file.c_str(), ML_TRAIN_MODEL_FORMAT_BIN)));

  ml_train_model_h opened;
  ASSERT_TRUE(ok(ml_train_model_open(file.c_str(), &opened, "threads=1", NULL)));
  EXPECT_EQ(outputs_of(opened, toy.data), outputs_of(toy.model, toy.data));
  EXPECT_TRUE(ok(ml_train_model_destroy(opened)));
}

TEST(CApi, ModelsTrainOnSeparateThreadsAndCallsOnOneWait) {
  ToyData data{60};
  const std::vector<float> expected = outputs_of_own_api(data, 10);
  CToy toys[2];
  std::vector<std::jthread> threads;
  for (CToy &toy : toys) {
    ASSERT_TRUE(ok(ml_train_model_compile(toy.model, NULL)));
    threads.emplace_back(
        [&] { EXPECT_TRUE(ok(ml_train_model_run(toy.model, "epochs=10", NULL))); });
    threads.emplace_back([&] { EXPECT_EQ(outputs_of(toy.model, data).size(), expected.size()); });
  }
  threads.clear();
  for (const CToy &toy : toys)
    EXPECT_EQ(outputs_of(toy.model, data), expected);
}

TEST(CApi, AnotherThreadCancelsARunWithoutEnd) {
  std::atomic<bool> has_begun = false;
  const auto endless = [](float **, float **, bool *, void *flag) {
    *static_cast<std::atomic<bool> *>(flag) = true;
    static_cast<std::atomic<bool> *>(flag)->notify_one();
    return 0;
  };
  const CToy toy{endless, &has_begun};
  ASSERT_TRUE(ok(ml_train_model_compile(toy.model, NULL)));
  const std::jthread runner{[&] { EXPECT_TRUE(ok(ml_train_model_run(toy.model, NULL))); }};
  has_begun.wait(false);
  EXPECT_TRUE(ok(ml_train_model_cancel(toy.model)));
}

TEST(CApi, WarningsReachTheCallback) {
  std::string warnings;
  ml_train_set_warning_callback(
      [](const char *text, void *all) { *static_cast<std::string *>(all) += text; }, &warnings);
  const CToy toy;
  ml_train_model_compile(toy.model, NULL);
  outputs_of(toy.model, toy.data);
  ml_train_set_warning_callback(nullptr, nullptr);
  EXPECT_THAT(warnings, testing::HasSubstr("no weights were loaded"));
}

TEST(CApi, ALanguageModelGeneratesAndLearns) {
  const std::string path = source_path("test/fixtures/llm/llama");
  const TempFolder folder;
  ml_train_model_h model;
  ASSERT_TRUE(ok(ml_train_model_open(path.c_str(), &model, "context=64", NULL)));
  const auto continued = [&](ml_train_text_cb cb = nullptr, void *user_data = nullptr) {
    char *text = nullptr;
    EXPECT_TRUE(ok(ml_train_model_generate(model, "the cat", cb, user_data, &text, "max_tokens=12",
                                           "temperature=0", NULL)));
    return taken(text);
  };
  nntr::Model own = nntr::Model::load(path);
  const nntr::GenerateOptions greedy{.max_tokens = 12, .temperature = 0};
  const std::string before = own.generate("the cat", greedy).text;
  std::string streamed;
  const auto append = [](const char *piece, void *all) {
    *static_cast<std::string *>(all) += piece;
    return 0;
  };
  EXPECT_EQ(continued(append, &streamed), before);
  EXPECT_EQ(streamed, before);
  EXPECT_LT(continued([](const char *, void *) { return 1; }).size(), before.size());

  const ml_train_message_s question{"user", "hello"};
  char *answer = nullptr;
  ASSERT_TRUE(ok(ml_train_model_chat(model, &question, 1, nullptr, nullptr, &answer,
                                     "max_tokens=12|temperature=0", NULL)));
  EXPECT_EQ(taken(answer), own.chat(std::vector<nntr::Message>{{"user", "hello"}}, greedy).text);

  const auto weights_of_query = [&] {
    ml_tensors_data_h data = nullptr;
    ml_tensors_info_h info = nullptr;
    EXPECT_TRUE(ok(ml_train_model_get_weight(model, "blk.0.attn_q", &data, &info)));
    EXPECT_TRUE(ok(ml_tensors_data_destroy(data)));
    return described(info).size();
  };
  EXPECT_EQ(weights_of_query(), 1);

  const std::string samples = source_path("test/fixtures/lora/samples.jsonl"),
                    adapter = folder.path("a.gguf");
  std::vector<double> losses;
  const auto on_step = [](size_t step, size_t, double loss, void *all) {
    static_cast<std::vector<double> *>(all)->push_back(loss);
    return step == 20 ? 1 : 0;
  };
  ASSERT_TRUE(ok(ml_train_model_finetune(model, samples.c_str(), adapter.c_str(), on_step, &losses,
                                         "steps=40", "learning_rate=0.02", NULL)));
  ASSERT_EQ(losses.size(), 20);
  EXPECT_LT(losses.back(), losses.front());
  const std::string after = continued();
  EXPECT_NE(after, before);
  EXPECT_EQ(weights_of_query(), 3);
  ASSERT_TRUE(ok(ml_train_model_use_adapter(model, nullptr)));
  EXPECT_EQ(continued(), before);
  EXPECT_EQ(weights_of_query(), 1);
  ASSERT_TRUE(ok(ml_train_model_use_adapter(model, adapter.c_str())));
  EXPECT_EQ(continued(), after);

  EXPECT_TRUE(
      failed(ml_train_model_generate(model, "a", nullptr, nullptr, nullptr, "top_k=-1", NULL),
             ML_ERROR_INVALID_PARAMETER, "top_k"));
  EXPECT_TRUE(ok(ml_train_model_destroy(model)));
}

} // namespace
} // namespace nntrainer::test
