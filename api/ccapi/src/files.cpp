#include "api/ccapi/src/access.h"
#include "api/ccapi/src/network.h"

#include <cstdio>
#include <filesystem>

namespace ml::train {

namespace fs = std::filesystem;
using ccapi::check_access;
using ccapi::refuse;

namespace {

void write_new_file(const std::string &path, const std::string &text) {
  std::FILE *file = std::fopen(path.c_str(), "wxe");
  if (!file)
    ccapi::fail_to_open(path, errno);
  const bool is_written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (std::fclose(file) != 0 || !is_written) {
    const int cause = errno;
    std::remove(path.c_str());
    throw std::system_error{cause, std::generic_category(), path};
  }
}

[[noreturn]] void refuse_format() {
  refuse("the formats of a model are BIN, INI, INI_WITH_BIN and ONNX");
}

} // namespace

void Model::save(const std::string &path, ModelFormat format) {
  nntr::Model &model = state->ready("save it");
  if (path.empty())
    refuse("the path is empty");
  check_access(fs::absolute(path).parent_path(), W_OK);

  switch (format) {
  case ModelFormat::MODEL_FORMAT_BIN:
    model.save(path, {.format = ccapi::weight_format(path)});
    return;
  case ModelFormat::MODEL_FORMAT_ONNX:
    model.save(path, {.format = "onnx"});
    return;
  case ModelFormat::MODEL_FORMAT_INI:
    return write_new_file(path, state->blueprint.describe_with_data().ini());
  case ModelFormat::MODEL_FORMAT_INI_WITH_BIN: {
    const fs::path weights = fs::path{path}.replace_extension(".bin");
    if (weights == path)
      refuse("{}: this name is that of the weights; name the .ini file", path);
    nntr::Description description = state->blueprint.describe_with_data();
    description.set("model", {{"save_path", weights.filename()}});
    write_new_file(path, description.ini());
    try {
      model.save(weights);
    } catch (...) {
      std::remove(path.c_str());
      throw;
    }
    return;
  }
  default:
    refuse_format();
  }
}

void Model::load(const std::string &path, ModelFormat format) {
  switch (format) {
  case ModelFormat::MODEL_FORMAT_BIN: {
    nntr::Model &model = state->ready("load weights");
    check_access(path, R_OK);
    model.load_weights(path, ccapi::weight_format(path));
    return state->lent.refresh(model);
  }
  case ModelFormat::MODEL_FORMAT_INI:
  case ModelFormat::MODEL_FORMAT_ONNX:
    return state->read(path);
  case ModelFormat::MODEL_FORMAT_INI_WITH_BIN: {
    check_access(path, R_OK);
    const std::string weights = ccapi::as_refusal(
        [&] { return nntr::Description::load(path).settings("model")["save_path"]; });
    if (!weights.empty())
      check_access(weights, R_OK);
    state->read(path);
    state->weights_path = weights;
    return;
  }
  default:
    refuse_format();
  }
}

void Model::exports(const ExportMethods &method, const std::string &path) {
  if (method == ExportMethods::METHOD_TFLITE)
    refuse("{}: TensorFlow Lite is not supported; save the model as MODEL_FORMAT_ONNX", path);
  state->warn(path + ": this method of export writes nothing");
}

} // namespace ml::train
