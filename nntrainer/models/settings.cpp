#include "nntrainer/models/settings.h"

#include "nntrainer/layers/registry.h"

namespace nntrainer {
namespace {

constexpr std::tuple model_properties{
    Property{"batch_size", &ModelOptions::batch_size, at_least(1), "Samples in a batch"},
    Property{"epochs", &ModelOptions::epochs, at_least(1), "The number of the last epoch"},
    Property{"loss", &ModelOptions::loss, "Added at each output"},
    Property{"label_smoothing", &ModelOptions::label_smoothing, between(0, 1), "For cross"},
    Property{"clip_grad_by_norm", &ModelOptions::clip_grad_by_norm, at_least(0), "For all layers"},
    Property{"accumulation_steps", &ModelOptions::accumulation_steps, at_least(1),
             "Batches in an optimizer step"},
    Property{"early_stopping_patience", &ModelOptions::early_stopping_patience,
             "Epochs without a lower loss"},
    Property{"early_stopping_min_delta", &ModelOptions::early_stopping_min_delta, at_least(0),
             "By how much the loss must fall"},
    Property{"input_layers", &ModelOptions::input_layers, "The order of the inputs"},
    Property{"label_layers", &ModelOptions::label_layers, "The order of the labels"},
    Property{"model_tensor_type", &ModelOptions::model_tensor_type, "The types of weights"},
    Property{"mixed_precision", &ModelOptions::mixed_precision, "BF16 products and saved values"},
    Property{"loss_scale", &ModelOptions::loss_scale, above(0), "Without effect"},
    Property{"fsu", &ModelOptions::fsu, "Streams frozen weights from their file"},
    Property{"fsu_lookahead", &ModelOptions::fsu_lookahead, "Without effect"},
    Property{"bin_layout", &ModelOptions::bin_layout, "Of 4-bit weights in a .bin"},
    Property{"save_path", &ModelOptions::save_path, "Written after each epoch"},
    Property{"save_best_path", &ModelOptions::save_best_path, "Written at each best validation"},
    Property{"continue_train", &ModelOptions::continue_train, "Goes on from the loaded epoch"},
    Property{"memory_optimization", &ModelOptions::memory_optimization, "Reuses buffers"}};

ModelOptions read_model(const Section &section, const Warn &warn) {
  SectionReader reader{section};
  auto options = reader.read<ModelOptions>(model_properties);
  for (std::string_view key : {"type", "optimizer", "tensor_format", "tensor_type", "fsu_path"})
    reader.allow(key);
  for (std::string_view key : legacy_optimizer_keys)
    reader.allow(key);

  reader.finish("a model");

  if (const Setting *format = section.find("tensor_format");
      format && lower_case(format->value) != "nchw")
    warn(section.place("tensor_format") + " tensor_format is ignored: data is always c:h:w");

  std::vector<std::string_view> losses = added_loss_names();
  losses.insert(losses.begin(), {"none", "mse", "cross", "kld", "mae", "huber"});
  if (!options.loss.empty()) {
    const size_t loss = at_place(fmt::format("{} loss = {}:", section.place("loss"), options.loss),
                                 [&] { return parse_choice(options.loss, losses); });
    options.loss = loss == 0 ? "" : losses[loss];
  }
  if (options.label_smoothing && options.loss != "cross")
    fail("{} label_smoothing needs loss = cross; a loss layer takes the key itself",
         section.place("label_smoothing"));
  return options;
}

enum class DataKind { File };
constexpr auto names_of(DataKind) { return choices("file"); }

struct DataSetOptions {
  DataKind type = DataKind::File;
  size_t buffer_size = 1;
  std::string path, valid_path, test_path;
};

constexpr std::tuple data_set_properties{
    Property{"type", &DataSetOptions::type, "Where samples come from"},
    Property{"path", &DataSetOptions::path, required(), "The file or folder"},
    Property{"buffer_size", &DataSetOptions::buffer_size, "Without effect"}};

constexpr std::tuple legacy_data_properties{
    Property{"traindata", &DataSetOptions::path, required(), "The training set"},
    Property{"validdata", &DataSetOptions::valid_path, "The validation set"},
    Property{"testdata", &DataSetOptions::test_path, "The test set"},
    Property{"buffersize", &DataSetOptions::buffer_size, "Without effect"},
    Property{"buffer_size", &DataSetOptions::buffer_size, "Without effect"}};

void read_legacy_data(const Section &section, Settings &settings, const Warn &warn) {
  SectionReader reader{section};
  const auto data = reader.read<DataSetOptions>(legacy_data_properties);
  reader.allow("labeldata");
  settings.train_path = data.path;
  settings.valid_path = data.valid_path;
  settings.test_path = data.test_path;
  try {
    reader.finish("it");
  } catch (const Error &error) {
    warn(error.what()); // nntrainer lets this section hold anything
  }
}

} // namespace

Settings::Settings(const Description &description, const Warn &warn)
    : ModelOptions{read_model(description.model, warn)},
      optimization{read_optimization(description, warn)} {
  for (const Section &section : description.data_sets)
    if (section.name == "dataset")
      read_legacy_data(section, *this, warn);

  for (const Section &section : description.data_sets) {
    if (section.name == "dataset")
      continue;
    SectionReader reader{section};
    std::string &path = section.name == "train_set"   ? train_path
                        : section.name == "valid_set" ? valid_path
                                                      : test_path;
    path = reader.read<DataSetOptions>(data_set_properties).path;
    reader.finish("a data set");
  }
}

Description portable(Description description) {
  description.data_sets.clear();
  for (std::string_view key : {"save_path", "save_best_path", "continue_train"})
    description.model.erase(key);
  // A section may not be empty.
  if (description.model.settings.empty())
    description.model.set("batch_size", "1");
  return description;
}

} // namespace nntrainer
