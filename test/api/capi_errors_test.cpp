#include "nntrainer/base/sanitizers.h"
#include "test/api/capi_toy.h"

#include <malloc.h>

namespace nntrainer::test {
namespace {

constexpr int invalid = ML_ERROR_INVALID_PARAMETER;
constexpr auto training = ML_TRAIN_DATASET_MODE_TRAIN;

/// Every function that takes a handle, with that one in its place and good arguments elsewhere.
void expect_all_refuse(void *bad, std::string_view message) {
  const CToy toy;
  void *out = nullptr;
  char *text = nullptr;
  size_t size = 0;
  unsigned int sizes[ML_TENSOR_RANK_LIMIT];
  ml_tensor_type_e type;
  const float one = 1;
  const ml_train_array_s array{&one, 1};
  const ml_train_message_s question{"user", "hello"};
  // As if the caller had left out the NULL.
  const auto *const unreadable = reinterpret_cast<const char *>(8); // NOLINT
  const std::function<int()> calls[] = {
      [&] { return ml_train_model_compile(bad, unreadable); },
      [&] { return ml_train_model_compile_with_single_param(bad, nullptr); },
      [&] { return ml_train_model_run(bad, unreadable); },
      [&] { return ml_train_model_destroy(bad); },
      [&] { return ml_train_model_cancel(bad); },
      [&] { return ml_train_model_add_layer(toy.model, bad); },
      [&] { return ml_train_model_get_layer(bad, "out", &out); },
      [&] { return ml_train_model_set_optimizer(toy.model, bad); },
      [&] { return ml_train_model_set_dataset(toy.model, bad); },
      [&] { return ml_train_model_set_dataset(bad, toy.dataset); },
      [&] { return ml_train_model_get_summary(bad, ML_TRAIN_SUMMARY_MODEL, &text); },
      [&] { return ml_train_model_get_input_tensors_info(bad, &out); },
      [&] { return ml_train_model_get_output_tensors_info(bad, &out); },
      [&] { return ml_train_model_get_weight(bad, "out", &out, &out); },
      [&] { return ml_train_model_set_weight(bad, "out:bias", &one, 1); },
      [&] { return ml_train_model_save(bad, "a", ML_TRAIN_MODEL_FORMAT_BIN); },
      [&] { return ml_train_model_load(bad, "a", ML_TRAIN_MODEL_FORMAT_BIN); },
      [&] { return ml_train_model_inference(bad, &array, 1, &out, nullptr); },
      [&] { return ml_train_model_generate(bad, "a", nullptr, nullptr, &text, unreadable); },
      [&] { return ml_train_model_chat(bad, &question, 1, nullptr, nullptr, &text, unreadable); },
      [&] { return ml_train_model_finetune(bad, "a", "b", nullptr, nullptr, unreadable); },
      [&] { return ml_train_model_use_adapter(bad, nullptr); },
      [&] { return ml_train_layer_set_property(bad, unreadable); },
      [&] { return ml_train_layer_destroy(bad); },
      [&] { return ml_train_optimizer_set_property(bad, unreadable); },
      [&] { return ml_train_optimizer_set_lr_scheduler(bad, bad); },
      [&] { return ml_train_optimizer_destroy(bad); },
      [&] { return ml_train_lr_scheduler_set_property(bad, unreadable); },
      [&] { return ml_train_lr_scheduler_destroy(bad); },
      [&] { return ml_train_dataset_add_generator(bad, training, next_toy_sample, nullptr); },
      [&] { return ml_train_dataset_add_file(bad, training, "."); },
      [&] { return ml_train_dataset_set_property(bad, unreadable); },
      [&] { return ml_train_dataset_set_property_for_mode(bad, training, unreadable); },
      [&] { return ml_train_dataset_destroy(bad); },
      [&] { return ml_tensors_info_get_count(bad, sizes); },
      [&] { return ml_tensors_info_get_tensor_name(bad, 0, &text); },
      [&] { return ml_tensors_info_get_tensor_type(bad, 0, &type); },
      [&] { return ml_tensors_info_get_tensor_dimension(bad, 0, sizes); },
      [&] { return ml_tensors_info_get_tensor_size(bad, -1, &size); },
      [&] { return ml_tensors_info_destroy(bad); },
      [&] { return ml_tensors_data_get_tensor_data(bad, 0, &out, &size); },
      [&] { return ml_tensors_data_destroy(bad); },
  };
  for (const auto &call : calls)
    EXPECT_TRUE(failed(call(), invalid, message)) << "call " << &call - calls;
  EXPECT_FALSE(out || text);
}

void null_and_dead_handles() {
  expect_all_refuse(nullptr, "NULL");
  void *const dead_model = CToy{}.model, *const dead_with_its_owner = CToy{}.dataset;
  expect_all_refuse(dead_model, "destroyed");
  expect_all_refuse(dead_with_its_owner, "destroyed");
  EXPECT_TRUE(failed(ml_train_layer_destroy(CToy{}.model), invalid, "another kind"));
  EXPECT_TRUE(failed(ml_train_model_construct(nullptr), invalid, "NULL"));
}

void calls_in_the_wrong_order() {
  const CToy toy;
  const std::string file = toy.folder.path("w.bin");
  void *part = nullptr;
  EXPECT_TRUE(failed(ml_train_model_run(toy.model, NULL), invalid, "not initialized"));
  EXPECT_TRUE(failed(ml_train_model_save(toy.model, file.c_str(), ML_TRAIN_MODEL_FORMAT_BIN),
                     invalid, "compile"));
  EXPECT_TRUE(failed(ml_train_model_get_input_tensors_info(toy.model, &part), invalid, "compile"));
  ASSERT_TRUE(ok(ml_train_model_compile(toy.model, NULL)));
  EXPECT_TRUE(failed(ml_train_model_compile(toy.model, NULL), ML_ERROR_NOT_SUPPORTED, "again"));
  ASSERT_TRUE(ok(ml_train_layer_create(&part, ML_TRAIN_LAYER_TYPE_FLATTEN)));
  EXPECT_TRUE(failed(ml_train_model_add_layer(toy.model, part), ML_ERROR_NOT_SUPPORTED, "layer"));
  EXPECT_TRUE(ok(ml_train_layer_destroy(part))) << "what was refused stays the caller's";
}

void a_callback_that_fails() {
  struct Failing {
    ToyData data{60};
    int calls = 0;
  } state;
  const auto fail_once = [](float **input, float **label, bool *last, void *user_data) {
    auto &[data, calls] = *static_cast<Failing *>(user_data);
    return ++calls == 20 ? -5 : next_toy_sample(input, label, last, &data);
  };
  const CToy toy{fail_once, &state};
  ASSERT_TRUE(ok(ml_train_model_compile(toy.model, NULL)));
  EXPECT_TRUE(failed(ml_train_model_run(toy.model, NULL), ML_ERROR_UNKNOWN, "returned -5"));
  EXPECT_TRUE(ok(ml_train_model_run(toy.model, NULL)));
}

TEST(CApiErrors, NullAndDeadHandles) { null_and_dead_handles(); }
TEST(CApiErrors, CallsInTheWrongOrder) { calls_in_the_wrong_order(); }
TEST(CApiErrors, ACallbackThatFails) { a_callback_that_fails(); }

TEST(CApiErrors, NoneOfThemLeaks) {
#if NNTR_HAS_ASAN || NNTR_HAS_TSAN
  GTEST_SKIP() << "a sanitizer has its own allocator, which mallinfo2 does not count";
#endif
  const auto bytes_after = [](int rounds) {
    while (rounds-- > 0) {
      null_and_dead_handles();
      calls_in_the_wrong_order();
      a_callback_that_fails();
    }
    return static_cast<ptrdiff_t>(mallinfo2().uordblks);
  };
  // The allocator's caches count as used, and fill up in the first rounds. One lost block a round
  // would be at least 32 bytes.
  constexpr int rounds = 200;
  const ptrdiff_t settled = bytes_after(rounds);
  EXPECT_LT(bytes_after(rounds) - settled, 32 * rounds);
}

TEST(CApiErrorsDeathTest, ACallMayFailAsTheProgramEnds) {
  const auto fail_twice = [] {
    std::atexit([] {
      ml_train_model_destroy(nullptr);
      std::fputs(ml_train_last_error(), stderr);
    });
    ml_train_lr_scheduler_destroy(nullptr);
    std::exit(0);
  };
  EXPECT_EXIT(fail_twice(), testing::ExitedWithCode(0), "the handle of the model is NULL");
}

TEST(CApiErrors, ACallbackThatCallsItsModelDoesNotHang) {
  ml_train_model_h model = nullptr;
  const auto destroy = [](float **, float **, bool *, void *handle) {
    return ml_train_model_destroy(*static_cast<ml_train_model_h *>(handle));
  };
  const CToy toy{destroy, &model};
  model = toy.model;
  ASSERT_TRUE(ok(ml_train_model_compile(model, NULL)));
  EXPECT_TRUE(failed(ml_train_model_run(model, NULL), ML_ERROR_UNKNOWN,
                     std::to_string(ML_ERROR_NOT_SUPPORTED)));
}

TEST(CApiErrors, WhatIsHandedOverComesBackWhenItIsReplaced) {
  const CToy toy, other;
  ml_train_optimizer_h first, second;
  ASSERT_TRUE(ok(ml_train_optimizer_create(&first, ML_TRAIN_OPTIMIZER_TYPE_SGD)));
  ASSERT_TRUE(ok(ml_train_optimizer_create(&second, ML_TRAIN_OPTIMIZER_TYPE_ADAM)));
  ASSERT_TRUE(ok(ml_train_model_set_optimizer(toy.model, first)));
  EXPECT_TRUE(failed(ml_train_optimizer_destroy(first), invalid, "handed over"));
  EXPECT_TRUE(failed(ml_train_model_set_optimizer(other.model, first), invalid, "handed over"));
  ASSERT_TRUE(ok(ml_train_model_set_optimizer(toy.model, second)));
  EXPECT_TRUE(ok(ml_train_optimizer_destroy(first)));

  ml_train_layer_h twin;
  ASSERT_TRUE(ok(ml_train_layer_create(&twin, ML_TRAIN_LAYER_TYPE_FC)));
  ASSERT_TRUE(ok(ml_train_layer_set_property(twin, "name=out", NULL)));
  EXPECT_TRUE(failed(ml_train_model_add_layer(toy.model, twin), invalid, "already has"));
  EXPECT_TRUE(ok(ml_train_layer_destroy(twin)));
}

TEST(CApiErrors, AnEnumMayHoldAnyNumber) {
  const CToy toy;
  ASSERT_TRUE(ok(ml_train_model_compile(toy.model, NULL)));
  const std::string file = toy.folder.path("a");
  void *out = nullptr;
  char *text = nullptr;
  for (const int number : {-1, 5000}) {
    const std::function<int()> calls[] = {
        [&] { return ml_train_layer_create(&out, ml_train_layer_type_e(number)); },
        [&] { return ml_train_optimizer_create(&out, ml_train_optimizer_type_e(number)); },
        [&] { return ml_train_lr_scheduler_create(&out, ml_train_lr_scheduler_type_e(number)); },
        [&] {
          return ml_train_model_get_summary(toy.model, ml_train_summary_type_e(number), &text);
        },
    };
    for (const auto &call : calls)
      EXPECT_TRUE(failed(call(), invalid, std::to_string(number))) << "call " << &call - calls;
    for (const auto call : {ml_train_model_save, ml_train_model_load})
      EXPECT_TRUE(failed(call(toy.model, file.c_str(), ml_train_model_format_e(number)), invalid,
                         "formats"));
    EXPECT_TRUE(failed(ml_train_dataset_add_file(toy.dataset, ml_train_dataset_mode_e(number), "."),
                       invalid, "mode"));
    EXPECT_TRUE(failed(
        ml_train_dataset_set_property_for_mode(toy.dataset, ml_train_dataset_mode_e(number), NULL),
        invalid, "mode"));
  }
}

TEST(CApiErrors, BadValuesAndFilesAreNamed) {
  const CToy toy;
  void *out = nullptr;
  EXPECT_TRUE(failed(ml_train_model_construct_with_conf("none.ini", &out), invalid, "none.ini"));
  EXPECT_TRUE(
      failed(ml_train_model_compile(toy.model, "batchsize=3", NULL), invalid, "batch_size"));
  EXPECT_TRUE(
      failed(ml_train_dataset_set_property_for_mode(toy.dataset, training, "user_data=0x1", NULL),
             invalid, "two arguments"));
  EXPECT_TRUE(failed(ml_train_dataset_set_property_for_mode(toy.dataset, ML_TRAIN_DATASET_MODE_TEST,
                                                            "buffer_size=2", NULL),
                     invalid, "no source"));
  EXPECT_TRUE(
      failed(ml_train_dataset_set_property(toy.dataset, "user_data", NULL), invalid, "NULL"));
  ASSERT_TRUE(ok(ml_train_model_compile(toy.model, NULL)));

  const std::string cut = toy.folder.write("short.bin", "1234");
  EXPECT_TRUE(failed(ml_train_model_load(toy.model, cut.c_str(), ML_TRAIN_MODEL_FORMAT_BIN),
                     ML_ERROR_UNKNOWN, "short.bin"));
  EXPECT_TRUE(failed(ml_train_model_load(toy.model, "none.bin", ML_TRAIN_MODEL_FORMAT_BIN), invalid,
                     "none.bin"));
  const ml_train_array_s five{toy.data.x.data(), 5};
  EXPECT_TRUE(
      failed(ml_train_model_inference(toy.model, &five, 1, &out, nullptr), invalid, "5 values"));
  EXPECT_TRUE(failed(ml_train_model_set_weight(toy.model, "out:bias", five.values, 5), invalid,
                     "2 values"));
  EXPECT_TRUE(failed(ml_train_model_generate(toy.model, "a", nullptr, nullptr, nullptr, NULL),
                     invalid, "language model"));
}

} // namespace
} // namespace nntrainer::test
