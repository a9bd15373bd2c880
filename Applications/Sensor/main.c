/* Trains an LSTM on accelerometer windows through the C API, saves it, and runs the saved file. */

#include "motion.h"

#include <nntrainer.h>

#include <stdio.h>
#include <stdlib.h>

enum { WINDOWS_IN_AN_EPOCH = 2000, TRIALS = 200 };

static void check(int status) {
  if (status != ML_ERROR_NONE) {
    fprintf(stderr, "%s\n", ml_train_last_error());
    exit(1);
  }
}

struct recorder {
  unsigned long long random;
  int windows;
};

static int next_window(float **input, float **label, bool *last, void *user_data) {
  struct recorder *recorder = user_data;
  const int activity = recorder->windows++ % ACTIVITIES;
  record(activity, &recorder->random, input[0]);
  for (int k = 0; k < ACTIVITIES; ++k)
    label[0][k] = k == activity ? 1 : 0;
  *last = recorder->windows % WINDOWS_IN_AN_EPOCH == 0;
  return ML_ERROR_NONE;
}

static void train(const char *path) {
  ml_train_model_h model;
  ml_train_layer_h lstm, classes;
  ml_train_optimizer_h adam;
  ml_train_dataset_h dataset;
  struct recorder recorder = {1, 0};

  check(ml_train_model_construct(&model));
  check(ml_train_layer_create(&lstm, ML_TRAIN_LAYER_TYPE_LSTM));
  check(ml_train_layer_set_property(lstm, "input_shape=1:50:3", "unit=32", NULL));
  check(ml_train_model_add_layer(model, lstm));
  check(ml_train_layer_create(&classes, ML_TRAIN_LAYER_TYPE_FC));
  check(ml_train_layer_set_property(classes, "unit=5", "activation=softmax", NULL));
  check(ml_train_model_add_layer(model, classes));

  check(ml_train_optimizer_create(&adam, ML_TRAIN_OPTIMIZER_TYPE_ADAM));
  check(ml_train_optimizer_set_property(adam, "learning_rate=0.01", "decay_rate=0.5",
                                        "decay_steps=500", NULL));
  check(ml_train_model_set_optimizer(model, adam));
  check(ml_train_dataset_create(&dataset));
  check(
      ml_train_dataset_add_generator(dataset, ML_TRAIN_DATASET_MODE_TRAIN, next_window, &recorder));
  check(ml_train_model_set_dataset(model, dataset));

  check(ml_train_model_compile(model, "loss=cross", "batch_size=25", "clip_grad_by_norm=1", NULL));
  check(ml_train_model_run(model, "epochs=20", NULL));
  check(ml_train_model_save(model, path, ML_TRAIN_MODEL_FORMAT_BIN)); /* GGUF, if so named */
  check(ml_train_model_destroy(model)); /* with all that it was given */
}

static int classify(ml_train_model_h model, const float *window) {
  const ml_train_array_s input = {window, STEPS * AXES};
  ml_tensors_data_h outputs;
  void *values;
  size_t bytes;
  check(ml_train_model_inference(model, &input, 1, &outputs, NULL));
  check(ml_tensors_data_get_tensor_data(outputs, 0, &values, &bytes));

  const float *probabilities = values;
  int best = 0;
  for (int k = 1; k < ACTIVITIES; ++k)
    best = probabilities[k] > probabilities[best] ? k : best;
  check(ml_tensors_data_destroy(outputs));
  return best;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s OUT.gguf\n", argv[0]);
    return 2;
  }
  train(argv[1]);

  ml_train_model_h model;
  check(ml_train_model_open(argv[1], &model, "threads=1", NULL));
  unsigned long long random = 2;
  int all_right = 0;
  for (int activity = 0; activity < ACTIVITIES; ++activity) {
    int right = 0;
    for (int trial = 0; trial < TRIALS; ++trial) {
      float window[STEPS * AXES];
      record(activity, &random, window);
      right += classify(model, window) == activity;
    }
    printf("%s: %d of %d\n", activity_names[activity], right, TRIALS);
    all_right += right;
  }
  printf("accuracy on new windows %.1f%%\n", 100. * all_right / (ACTIVITIES * TRIALS));
  check(ml_train_model_destroy(model));
  return 0;
}
