#pragma once

#include "test/api/toy.h"
#include "test/support/files.h"

#include <gmock/gmock.h>
#include <nntrainer.h>

namespace nntrainer::test {

/// Succeeds for ML_ERROR_NONE, and otherwise shows the message.
inline testing::AssertionResult ok(int status) {
  return status == ML_ERROR_NONE
             ? testing::AssertionSuccess()
             : testing::AssertionFailure() << status << ": " << ml_train_last_error();
}

inline testing::AssertionResult failed(int status, int code, std::string_view part) {
  if (status == code && std::string_view{ml_train_last_error()}.find(part) != part.npos)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << status << ": " << ml_train_last_error();
}

inline int next_toy_sample(float **input, float **label, bool *last, void *data) {
  *last = !static_cast<ToyData *>(data)->next(input[0], label[0]);
  return ML_ERROR_NONE;
}

/// The toy model from its INI file, not yet compiled, with a generator.
struct CToy {
  explicit CToy(ml_train_datagen_cb generator = next_toy_sample, void *user_data = nullptr) {
    EXPECT_TRUE(
        ok(ml_train_model_construct_with_conf(folder.write("toy.ini", toy_ini).c_str(), &model)));
    EXPECT_TRUE(ok(ml_train_dataset_create(&dataset)));
    EXPECT_TRUE(ok(ml_train_dataset_add_generator(dataset, ML_TRAIN_DATASET_MODE_TRAIN, generator,
                                                  user_data ? user_data : &data)));
    EXPECT_TRUE(ok(ml_train_model_set_dataset(model, dataset)));
  }
  CToy(const CToy &) = delete;
  ~CToy() { EXPECT_TRUE(ok(ml_train_model_destroy(model))); }

  TempFolder folder;
  ToyData data{60};
  ml_train_model_h model = nullptr;
  ml_train_dataset_h dataset = nullptr;
};

} // namespace nntrainer::test
