#pragma once

#include "common.h"

#include <functional>
#include <memory>

namespace ml::train {

using datagen_cb = std::function<std::remove_pointer_t<ml_train_datagen_cb>>;

enum class DatasetType { GENERATOR, FILE, DIR, UNKNOWN };

enum class DatasetModeType {
  MODE_TRAIN = ML_TRAIN_DATASET_MODE_TRAIN,
  MODE_VALID = ML_TRAIN_DATASET_MODE_VALID,
  MODE_TEST = ML_TRAIN_DATASET_MODE_TEST,
  MODE_UNKNOWN,
};

/// Samples from a callback, or from a file or folder of docs/data.md.
class Dataset {
public:
  struct State;

  /// A generator if `generator` is set, and otherwise a file that waits for its `path`.
  explicit Dataset(datagen_cb generator = {}, void *user_data = nullptr);
  Dataset(const Dataset &) = delete;
  virtual ~Dataset();

  /// `path`, `user_data` (an address in hexadecimal) or `buffer_size` (without effect).
  void setProperty(const PropertyList &values);

private:
  std::unique_ptr<State> state;
};

std::unique_ptr<Dataset> createDataset(DatasetType type, const PropertyList &properties = {});
std::unique_ptr<Dataset> createDataset(DatasetType type, const char *path,
                                       const PropertyList &properties = {});
std::unique_ptr<Dataset> createDataset(DatasetType type, datagen_cb generator,
                                       void *user_data = nullptr,
                                       const PropertyList &properties = {});

} // namespace ml::train
