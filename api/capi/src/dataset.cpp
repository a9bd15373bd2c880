#include "api/capi/src/objects.h"

using namespace capi;
namespace train = ml::train;

namespace {

using Source = std::shared_ptr<train::Dataset>;

struct Dataset : Object {
  static constexpr auto kind = "data set";

  Source &of(int mode) {
    if (static_cast<size_t>(mode) >= sources.size())
      refuse("a data set's mode is TRAIN, VALID or TEST");
    return sources[mode];
  }

  void hand_to(Model &object) const {
    for (int mode = 0; const Source &source : sources)
      object.check(object.model.setDataset(static_cast<train::DatasetModeType>(mode++), source));
  }

  std::array<Source, 3> sources;
};

Source source_of(const char *file) {
  return train::createDataset(train::DatasetType::FILE, given(file, "the path"));
}

Source source_of(ml_train_datagen_cb cb, void *user_data = nullptr) {
  given(cb, "the callback");
  const auto marked = [cb](float **input, float **label, bool *last, void *data) {
    const InCallback mark;
    return cb(input, label, last, data);
  };
  return train::createDataset(train::DatasetType::GENERATOR, marked, user_data);
}

template <class T> std::shared_ptr<Dataset> dataset_of(T training, T validation, T test) {
  auto dataset = std::make_shared<Dataset>();
  dataset->sources = {source_of(training), validation ? source_of(validation) : nullptr,
                      test ? source_of(test) : nullptr};
  return dataset;
}

void add(ml_train_dataset_h handle, int mode, const Source &source) {
  use<Dataset>(handle, [&](Dataset &dataset) {
    dataset.of(mode) = source;
    if (dataset.owner)
      dataset.hand_to(static_cast<Model &>(*dataset.owner));
  });
}

/// An address in a string would be too easy to get wrong.
std::string without_address(const char *property) {
  if (ccapi::parse({property}).contains("user_data"))
    refuse("user data is two arguments: \"user_data\", and the pointer");
  return property;
}

Properties dataset_properties_in(va_list &arguments) {
  return [&arguments] {
    PropertyList properties;
    while (const char *property = va_arg(arguments, const char *))
      properties.push_back(
          ccapi::lower_case(ccapi::tidied(property)) == "user_data"
              ? fmt::format("user_data={}", given(va_arg(arguments, void *), "the user data"))
              : without_address(property));
    return properties;
  };
}

void set(ml_train_dataset_h handle, int mode, const Properties &properties) {
  use<Dataset>(handle, [&](Dataset &dataset) {
    if (!dataset.of(mode))
      refuse("the data set has no source for this mode; add a file or a generator first");
    dataset.of(mode)->setProperty(properties());
  });
}

void set_all(ml_train_dataset_h handle, const Properties &properties) {
  use<Dataset>(handle, [&](Dataset &dataset) {
    const PropertyList values = properties();
    for (const Source &source : dataset.sources)
      if (source)
        source->setProperty(values);
  });
}

} // namespace

int ml_train_dataset_create(ml_train_dataset_h *dataset) {
  return create(dataset, [] { return std::make_shared<Dataset>(); });
}

int ml_train_dataset_create_with_generator(ml_train_dataset_h *dataset,
                                           ml_train_datagen_cb train_cb,
                                           ml_train_datagen_cb valid_cb,
                                           ml_train_datagen_cb test_cb) {
  return create(dataset, [&] { return dataset_of(train_cb, valid_cb, test_cb); });
}

int ml_train_dataset_create_with_file(ml_train_dataset_h *dataset, const char *train_file,
                                      const char *valid_file, const char *test_file) {
  return create(dataset, [&] { return dataset_of(train_file, valid_file, test_file); });
}

int ml_train_dataset_add_generator(ml_train_dataset_h dataset, ml_train_dataset_mode_e mode,
                                   ml_train_datagen_cb cb, void *user_data) {
  return guarded([&] { add(dataset, number_in(mode), source_of(cb, user_data)); });
}

int ml_train_dataset_add_file(ml_train_dataset_h dataset, ml_train_dataset_mode_e mode,
                              const char *file) {
  return guarded([&] { add(dataset, number_in(mode), source_of(file)); });
}

int ml_train_dataset_set_property(ml_train_dataset_h dataset, ...) {
  RETURN_GUARDED_VARIADIC(dataset, set_all(dataset, dataset_properties_in(arguments)));
}

// The signature is nntrainer's. Promoting the enum to int changes neither its size nor its place.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wvarargs"
int ml_train_dataset_set_property_for_mode(ml_train_dataset_h dataset, ml_train_dataset_mode_e mode,
                                           ...) {
  RETURN_GUARDED_VARIADIC(mode, set(dataset, number_in(mode), dataset_properties_in(arguments)));
}
#pragma GCC diagnostic pop

int ml_train_dataset_set_property_for_mode_with_single_param(ml_train_dataset_h dataset,
                                                             ml_train_dataset_mode_e mode,
                                                             const char *properties) {
  return guarded([&] {
    set(dataset, number_in(mode),
        [&] { return PropertyList{without_address(properties ? properties : "")}; });
  });
}

int ml_train_dataset_destroy(ml_train_dataset_h dataset) { return destroy<Dataset>(dataset); }

int ml_train_model_set_dataset(ml_train_model_h model, ml_train_dataset_h dataset) {
  return guarded([&] {
    const Claim claim{model, dataset};
    auto &owner = claim.get<Model>(model);
    auto &added = claim.get_free<Dataset>(dataset);
    if (!added.sources[ML_TRAIN_DATASET_MODE_TRAIN])
      refuse("the data set has no source for training");
    added.hand_to(owner);
    claim.replace(owner, added);
  });
}
