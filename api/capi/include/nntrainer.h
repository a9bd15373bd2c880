/*
 * nntrainer's C API, and what it lacks; see docs/nntrainer-apis.md.
 *
 * Each function returns an ml_error_e, and ml_train_last_error() tells why. `...` is properties,
 * each a string `key=value`, and then NULL. Calls on one model wait for each other.
 *
 * To attach a layer, an optimizer, a scheduler or a data set hands it over: its owner frees it. One
 * that is replaced is the caller's again.
 */
#ifndef NNTR_NNTRAINER_H
#define NNTR_NNTRAINER_H

#include "nnstreamer.h"
#include "nntrainer-api-common.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void *ml_train_model_h;
typedef void *ml_train_layer_h;
typedef void *ml_train_optimizer_h;
typedef void *ml_train_lr_scheduler_h;
typedef void *ml_train_dataset_h;

/* Models */

int ml_train_model_construct(ml_train_model_h *model);
int ml_train_model_construct_with_conf(const char *model_conf, ml_train_model_h *model);
/** Sets properties, compiles, and initializes for training, which needs an optimizer. */
int ml_train_model_compile(ml_train_model_h model, ...);
/** Trains. It takes `epochs`, `batch_size`, `save_path`, `continue_train` and the like. */
int ml_train_model_run(ml_train_model_h model, ...);
int ml_train_model_destroy(ml_train_model_h model);

int ml_train_model_add_layer(ml_train_model_h model, ml_train_layer_h layer);
/** The model owns the handle. */
int ml_train_model_get_layer(ml_train_model_h model, const char *layer_name,
                             ml_train_layer_h *layer);
int ml_train_model_set_optimizer(ml_train_model_h model, ml_train_optimizer_h optimizer);
int ml_train_model_set_dataset(ml_train_model_h model, ml_train_dataset_h dataset);

/** The caller frees the text. */
int ml_train_model_get_summary(ml_train_model_h model, ml_train_summary_type_e verbosity,
                               char **summary);
/** These three come after compiling, and the caller destroys what they give. */
int ml_train_model_get_input_tensors_info(ml_train_model_h model, ml_tensors_info_h *info);
/** Those of the labels or, without a loss, of the outputs. */
int ml_train_model_get_output_tensors_info(ml_train_model_h model, ml_tensors_info_h *info);
/** Copies of a layer's weights, named `<layer>:<weight>`. */
int ml_train_model_get_weight(ml_train_model_h model, const char *layer_name,
                              ml_tensors_data_h *weight, ml_tensors_info_h *info);

/** After compiling. An INI file that exists is not replaced. */
int ml_train_model_save(ml_train_model_h model, const char *file_path,
                        ml_train_model_format_e format);
/** A description before compiling, or weights after it. */
int ml_train_model_load(ml_train_model_h model, const char *file_path,
                        ml_train_model_format_e format);

/* Layers, optimizers and schedulers */

int ml_train_layer_create(ml_train_layer_h *layer, ml_train_layer_type_e type);
int ml_train_layer_set_property(ml_train_layer_h layer, ...);
int ml_train_layer_destroy(ml_train_layer_h layer);

int ml_train_optimizer_create(ml_train_optimizer_h *optimizer, ml_train_optimizer_type_e type);
int ml_train_optimizer_set_property(ml_train_optimizer_h optimizer, ...);
int ml_train_optimizer_set_lr_scheduler(ml_train_optimizer_h optimizer,
                                        ml_train_lr_scheduler_h lr_scheduler);
int ml_train_optimizer_destroy(ml_train_optimizer_h optimizer);

int ml_train_lr_scheduler_create(ml_train_lr_scheduler_h *lr_scheduler,
                                 ml_train_lr_scheduler_type_e type);
int ml_train_lr_scheduler_set_property(ml_train_lr_scheduler_h lr_scheduler, ...);
int ml_train_lr_scheduler_destroy(ml_train_lr_scheduler_h lr_scheduler);

/* Data sets */

int ml_train_dataset_create(ml_train_dataset_h *dataset);
int ml_train_dataset_add_generator(ml_train_dataset_h dataset, ml_train_dataset_mode_e mode,
                                   ml_train_datagen_cb cb, void *user_data);
/** Any file or folder of docs/data.md that holds inputs and labels. */
int ml_train_dataset_add_file(ml_train_dataset_h dataset, ml_train_dataset_mode_e mode,
                              const char *file);
/** User data is two arguments: "user_data", and the pointer. */
int ml_train_dataset_set_property_for_mode(ml_train_dataset_h dataset, ml_train_dataset_mode_e mode,
                                           ...);
int ml_train_dataset_destroy(ml_train_dataset_h dataset);

/** Older forms. The second and the third source may be NULL. */
int ml_train_dataset_create_with_generator(ml_train_dataset_h *dataset,
                                           ml_train_datagen_cb train_cb,
                                           ml_train_datagen_cb valid_cb,
                                           ml_train_datagen_cb test_cb);
int ml_train_dataset_create_with_file(ml_train_dataset_h *dataset, const char *train_file,
                                      const char *valid_file, const char *test_file);
/** For every mode that has a source. */
int ml_train_dataset_set_property(ml_train_dataset_h dataset, ...);

/* For languages without variadic calls: one string of properties joined by `|`, or NULL. */

int ml_train_model_compile_with_single_param(ml_train_model_h model, const char *properties);
int ml_train_model_run_with_single_param(ml_train_model_h model, const char *properties);
int ml_train_layer_set_property_with_single_param(ml_train_layer_h layer, const char *properties);
int ml_train_optimizer_set_property_with_single_param(ml_train_optimizer_h optimizer,
                                                      const char *properties);
int ml_train_lr_scheduler_set_property_with_single_param(ml_train_lr_scheduler_h lr_scheduler,
                                                         const char *properties);
int ml_train_dataset_set_property_for_mode_with_single_param(ml_train_dataset_h dataset,
                                                             ml_train_dataset_mode_e mode,
                                                             const char *properties);

/* The rest is not in nntrainer. */

/** Why this thread's last failed call failed; valid until another fails. */
const char *ml_train_last_error(void);

/** For all models. The text is valid during the call. NULL drops warnings, as is the default. */
typedef void (*ml_train_warning_cb)(const char *message, void *user_data);
int ml_train_set_warning_callback(ml_train_warning_cb cb, void *user_data);

/**
 * Gives a compiled model, which needs no optimizer, of an `.ini`, `.gguf` or `.onnx` file or a
 * language model's folder. It takes `threads`, `seed`, `memory_limit` (in bytes), `context`,
 * `weight_type`, and the keys of [Model].
 */
int ml_train_model_open(const char *path, ml_train_model_h *model, ...);

/** From any thread or callback: ends the call under way. A run saves, and returns no error. */
int ml_train_model_cancel(ml_train_model_h model);

typedef struct {
  const float *values;
  size_t count;
} ml_train_array_s;

/**
 * Runs any number of samples, with one array for each input. The caller destroys `outputs`, and
 * `info` unless that is NULL.
 */
int ml_train_model_inference(ml_train_model_h model, const ml_train_array_s *inputs,
                             size_t input_count, ml_tensors_data_h *outputs,
                             ml_tensors_info_h *info);

/** The name is `<layer>:<weight>`. */
int ml_train_model_set_weight(ml_train_model_h model, const char *name, const float *values,
                              size_t count);

/** Gets text as it comes, in pieces of UTF-8. To return anything but 0 ends it. */
typedef int (*ml_train_text_cb)(const char *piece, void *user_data);

/**
 * Continues a text. `cb` may be NULL; so may `text`, which the caller frees. It takes `max_tokens`,
 * `temperature`, `top_k`, `top_p`, `min_p`, `repetition_penalty`, `seed` and `thinking`.
 */
int ml_train_model_generate(ml_train_model_h model, const char *prompt, ml_train_text_cb cb,
                            void *user_data, char **text, ...);

typedef struct {
  const char *role; /**< "system", "user" or "assistant" */
  const char *content;
} ml_train_message_s;

/** Likewise, the assistant's next answer. */
int ml_train_model_chat(ml_train_model_h model, const ml_train_message_s *messages,
                        size_t message_count, ml_train_text_cb cb, void *user_data, char **text,
                        ...);

/** Steps count from 1. To return anything but 0 saves, and ends the run. */
typedef int (*ml_train_step_cb)(size_t step, size_t steps, double loss, void *user_data);

/**
 * Trains a LoRA adapter on text or JSON Lines, which the model then runs with. `adapter_path` and
 * `cb` may be NULL. It takes `rank`, `alpha`, `projections`, `dropout`, `steps`, `epochs`,
 * `batch_size`, `accumulation_steps`, `learning_rate` and `resume`; see docs/fine-tuning.md.
 */
int ml_train_model_finetune(ml_train_model_h model, const char *train_path,
                            const char *adapter_path, ml_train_step_cb cb, void *user_data, ...);

/** Switches to an adapter, or with NULL to none. */
int ml_train_model_use_adapter(ml_train_model_h model, const char *adapter_path);

#ifdef __cplusplus
}
#endif

#endif
