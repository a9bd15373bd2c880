#include "api/ccapi/src/parts.h"

#include <filesystem>

namespace ml::train {

using ccapi::refuse;

Dataset::Dataset(datagen_cb generator, void *user_data)
    : state{std::make_unique<State>(State{std::move(generator), user_data})} {}
Dataset::~Dataset() = default;

void Dataset::setProperty(const PropertyList &values) {
  nntr::Settings given = ccapi::parse(values);
  State next = *state;
  if (ccapi::take<size_t>(given, "buffer_size") == 0)
    refuse("buffer_size must be at least 1");
  if (next.generator) {
    next.user_data = ccapi::take<void *>(given, "user_data").value_or(next.user_data);
    ccapi::refuse_rest(given, "a generator", "buffer_size and user_data");
  } else {
    next.path = ccapi::take(given, "path").value_or(next.path);
    ccapi::refuse_rest(given, "a file of data", "buffer_size and path");
    if (std::error_code error; !next.path.empty() && !std::filesystem::exists(next.path, error))
      refuse("{}: {}", next.path, error ? error.message() : "there is no such file or folder");
  }
  *state = std::move(next);
}

std::unique_ptr<Dataset> createDataset(DatasetType type, const PropertyList &properties) {
  if (type != DatasetType::FILE)
    refuse("a data set is a FILE, whose path may be a folder of images, or a GENERATOR with its "
           "callback");
  auto dataset = std::make_unique<Dataset>();
  dataset->setProperty(properties);
  return dataset;
}

std::unique_ptr<Dataset> createDataset(DatasetType type, const char *path,
                                       const PropertyList &properties) {
  if (type != DatasetType::FILE || !path || !*path)
    refuse("a data set with a path has the type FILE, and the path is not empty");
  auto dataset = std::make_unique<Dataset>();
  Dataset::State::of(*dataset).path = path; // not as a property, as it may hold a `|`
  dataset->setProperty(properties);
  return dataset;
}

std::unique_ptr<Dataset> createDataset(DatasetType type, datagen_cb generator, void *user_data,
                                       const PropertyList &properties) {
  if (type != DatasetType::GENERATOR || !generator)
    refuse("a data set with a callback has the type GENERATOR, and the callback is not null");
  auto dataset = std::make_unique<Dataset>(std::move(generator), user_data);
  dataset->setProperty(properties);
  return dataset;
}

} // namespace ml::train
