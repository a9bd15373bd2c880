#pragma once

#include "common.h"
#include "dataset.h"
#include "layer.h"
#include "optimizer.h"
#include "tensor_dim.h"

namespace nntr {
class Model;
}

namespace nntrainer {
/// Empty: weights are reached through ml::train::Layer.
class RunLayerContext {};
} // namespace nntrainer

namespace ml::train {

enum class ModelType { KNN, NEURAL_NET, UNKNOWN };

enum class ReferenceLayersType { BACKBONE, RECURRENT };

enum class ModelFormat {
  MODEL_FORMAT_BIN = ML_TRAIN_MODEL_FORMAT_BIN,
  MODEL_FORMAT_INI = ML_TRAIN_MODEL_FORMAT_INI,
  MODEL_FORMAT_INI_WITH_BIN = ML_TRAIN_MODEL_FORMAT_INI_WITH_BIN,
  MODEL_FORMAT_FLATBUFFER = ML_TRAIN_MODEL_FORMAT_FLATBUFFER,
  MODEL_FORMAT_ONNX = ML_TRAIN_MODEL_FORMAT_ONNX,
  MODEL_FORMAT_QNN = ML_TRAIN_MODEL_FORMAT_QNN,
};

/// Of the last epoch.
struct RunStats {
  float accuracy = 0; ///< in percent; 0 for training
  float loss = 0;
  int num_iterations = 0;
  int max_epoch = 0;
  int epoch_idx = 0;
  unsigned int num_correct_predictions = 0;
};

/// The order of use is: layers or a file, properties and an optimizer; `compile`; `initialize`;
/// `load`; `train` or `inference`. Members that return an `int` give an ml_error_e, and may throw
/// too.
class Model {
public:
  struct State;

  Model();
  Model(const Model &) = delete;
  virtual ~Model();

  /// Once: an `.ini`, or a `.gguf`, an `.onnx` or a language model's folder with its weights.
  int loadFromConfig(const std::string &path);
  /// The keys of [Model]; and before initialization `threads`, `seed`, `memory_limit` (in bytes),
  /// and for a language model `context` and `weight_type`, as in nntr::LoadOptions. If it throws,
  /// nothing has changed.
  void setProperty(const PropertyList &values);
  int addLayer(const std::shared_ptr<Layer> &layer);
  /// Copies the layers from `start_layers` to `end_layers` under the names `<scope>/<name>`, and
  /// feeds them from `input_layers`.
  void addWithReferenceLayers(const std::vector<std::shared_ptr<Layer>> &reference,
                              const std::string &scope, const PropertyList &input_layers,
                              const PropertyList &start_layers, const PropertyList &end_layers,
                              ReferenceLayersType type, const PropertyList &type_properties = {});
  int setOptimizer(const std::shared_ptr<Optimizer> &optimizer);
  int setDataset(const DatasetModeType &mode, const std::shared_ptr<Dataset> &dataset);

  /// INFERENCE adds no loss.
  int compile(ExecutionMode mode = ExecutionMode::TRAIN);
  /// TRAIN needs an optimizer, unless the model was compiled for INFERENCE.
  int initialize(ExecutionMode mode = ExecutionMode::TRAIN);
  /// Memory is planned when it is needed, so these two only check the model's state.
  int reinitialize();
  int allocate(ExecutionMode mode = ExecutionMode::TRAIN);
  void resetInputDimension(const std::vector<TensorDim> &dimensions);

  /// An INI file that exists is not replaced.
  void save(const std::string &path, ModelFormat format = ModelFormat::MODEL_FORMAT_BIN);
  void load(const std::string &path, ModelFormat format = ModelFormat::MODEL_FORMAT_BIN);
  /// Refuses METHOD_TFLITE, and does nothing for the others. Save as ONNX instead.
  void exports(const ExportMethods &method, const std::string &path);

  /// `stop` is asked between steps.
  int train(const PropertyList &values = {}, const std::function<bool(void *)> &stop = {},
            void *stop_user_data = nullptr, const std::function<void(void *)> &on_epoch = {},
            void *epoch_user_data = nullptr);
  /// A pointer for each output, valid until the next call. With labels, it updates `getLoss`.
  std::vector<float *> inference(unsigned int batch, const std::vector<float *> &inputs,
                                 const std::vector<float *> &labels = {});
  /// Takes the positions [from, to) of a sequence at the start of each input. It gives each output
  /// at position to - 1, which the caller must `delete[]`; or with `whole_outputs` the model's own
  /// buffers, which start with those positions.
  std::vector<float *> incremental_inference(unsigned int batch, const std::vector<float *> &inputs,
                                             const std::vector<float *> &labels,
                                             unsigned int unused, unsigned int from,
                                             unsigned int to, bool whole_outputs = false);

  std::vector<TensorDim> getInputDimension();
  /// Those of the labels. It throws if there is no loss.
  std::vector<TensorDim> getOutputDimension();
  int getLayer(const char *name, std::shared_ptr<Layer> *layer);
  /// In the order of running, with the layers that `activation`, `flatten` and `loss` add.
  void forEachLayer(const std::function<void(Layer &, nntrainer::RunLayerContext &, void *)> &visit,
                    void *user_data = nullptr);
  void summarize(std::ostream &out, ml_train_summary_type_e verbosity);

  /// Of the last batch.
  float getLoss();
  float getTrainingLoss() { return getTrainingStats().loss; }
  float getValidationLoss() { return getValidStats().loss; }
  RunStats getTrainingStats();
  RunStats getValidStats();
  RunStats getTestStats();
  unsigned int getCurrentEpoch();
  bool getCompiled() const;
  bool getInitialized() const;
  bool getLoadedFromConfig() const;

  // The rest is not in nntrainer.

  /// Why a member last returned an error code.
  const std::string &getLastError() const;
  void setWarningHandler(std::function<void(const std::string &)> handler);
  /// From any thread: ends the call under way, as nntr::Model::cancel does.
  void cancel() noexcept;
  /// The initialized model behind this one, as for `generate` or `finetune`. Leave its description
  /// as it is.
  nntr::Model &native();

private:
  friend std::unique_ptr<Model> copyConfiguration(Model &from);
  std::unique_ptr<State> state;
};

std::unique_ptr<Model> createModel(ModelType type = ModelType::NEURAL_NET,
                                   const PropertyList &properties = {});
/// A new model with the layers, the properties and the optimizer of one that is not initialized.
std::unique_ptr<Model> copyConfiguration(Model &from);

} // namespace ml::train
