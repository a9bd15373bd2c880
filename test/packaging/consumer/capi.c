#include <nntrainer.h>

#include <stdio.h>

static int next_sample(float **input, float **label, bool *last, void *counter) {
  const int sample = (*(int *)counter)++ % 4;
  input[0][0] = sample >> 1;
  input[0][1] = sample & 1;
  label[0][0] = 2 * input[0][0] - input[0][1];
  *last = sample == 3;
  return ML_ERROR_NONE;
}

int main(int argc, char **argv) {
  const float values[] = {3, 2};
  const ml_train_array_s question = {values, 2};
  int counter = 0;
  ml_train_model_h model;
  ml_train_dataset_h dataset;
  ml_tensors_data_h outputs;
  ml_tensors_info_h info;
  void *bytes;
  size_t size;
  if (argc != 2 || ml_train_model_construct_with_conf(argv[1], &model) ||
      ml_train_model_compile(model, NULL) || ml_train_dataset_create(&dataset) ||
      ml_train_dataset_add_generator(dataset, ML_TRAIN_DATASET_MODE_TRAIN, next_sample, &counter) ||
      ml_train_model_set_dataset(model, dataset) || ml_train_model_run(model, NULL) ||
      ml_train_model_inference(model, &question, 1, &outputs, &info) ||
      ml_tensors_data_get_tensor_data(outputs, 0, &bytes, &size)) {
    fprintf(stderr, "%s\n", ml_train_last_error());
    return 1;
  }

  const float answer = *(const float *)bytes;
  printf("ml_train: 2 * 3 - 2 = %g\n", answer);
  ml_tensors_data_destroy(outputs);
  ml_tensors_info_destroy(info);
  ml_train_model_destroy(model);
  /* An exception from the engine must become a code. */
  const int refusal = ml_train_model_construct_with_conf("absent.ini", &model);
  return answer > 3.99 && answer < 4.01 && refusal == ML_ERROR_INVALID_PARAMETER ? 0 : 1;
}
