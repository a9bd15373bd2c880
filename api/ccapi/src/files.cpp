#include "api/ccapi/src/access.h"
#include "api/ccapi/src/network.h"
#include "nntrainer/base/file.h"

#include <sys/stat.h>

#include <filesystem>

namespace ml::train {

namespace fs = std::filesystem;
using ccapi::check_access;
using ccapi::refuse;

namespace {

/// As in nntrainer, an INI file replaces nothing.
void check_absent(const std::string &path) {
  struct stat status {};
  if (const int cause = lstat(path.c_str(), &status) == 0 ? EEXIST : errno; cause != ENOENT)
    ccapi::fail_to_open(path, cause);
}

/// The file appears last, so that it never names weights that are not whole.
void save_with_weights(nntr::Model &model, nntr::Description description, const std::string &path) {
  const fs::path weights = fs::path{path}.replace_extension(".bin");
  if (weights == path)
    refuse("{}: this name is that of the weights; name the .ini file", path);
  check_absent(path);
  description.set("model", {{"save_path", weights.filename()}});
  nntrainer::AtomicFile file{path};
  file.write(description.ini());
  model.save(weights);
  file.commit();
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
  case ModelFormat::MODEL_FORMAT_INI: {
    check_absent(path);
    nntrainer::AtomicFile file{path};
    file.write(state->blueprint.describe_with_data().ini());
    return file.commit();
  }
  case ModelFormat::MODEL_FORMAT_INI_WITH_BIN:
    return save_with_weights(model, state->blueprint.describe_with_data(), path);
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
  case ModelFormat::MODEL_FORMAT_INI_WITH_BIN:
    return state->read(path, true);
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
