#pragma once

#include "common.h"
#include "tensor_dim.h"

#include <memory>

namespace ml::train {

enum LayerType : int {
  LAYER_IN = ML_TRAIN_LAYER_TYPE_INPUT,
  LAYER_FC = ML_TRAIN_LAYER_TYPE_FC,
  LAYER_BN = ML_TRAIN_LAYER_TYPE_BN,
  LAYER_CONV2D = ML_TRAIN_LAYER_TYPE_CONV2D,
  LAYER_POOLING2D = ML_TRAIN_LAYER_TYPE_POOLING2D,
  LAYER_FLATTEN = ML_TRAIN_LAYER_TYPE_FLATTEN,
  LAYER_ACTIVATION = ML_TRAIN_LAYER_TYPE_ACTIVATION,
  LAYER_ADDITION = ML_TRAIN_LAYER_TYPE_ADDITION,
  LAYER_CONCAT = ML_TRAIN_LAYER_TYPE_CONCAT,
  LAYER_MULTIOUT = ML_TRAIN_LAYER_TYPE_MULTIOUT,
  LAYER_EMBEDDING = ML_TRAIN_LAYER_TYPE_EMBEDDING,
  LAYER_RNN = ML_TRAIN_LAYER_TYPE_RNN,
  LAYER_LSTM = ML_TRAIN_LAYER_TYPE_LSTM,
  LAYER_SPLIT = ML_TRAIN_LAYER_TYPE_SPLIT,
  LAYER_GRU = ML_TRAIN_LAYER_TYPE_GRU,
  LAYER_PERMUTE = ML_TRAIN_LAYER_TYPE_PERMUTE,
  LAYER_DROPOUT = ML_TRAIN_LAYER_TYPE_DROPOUT,
  LAYER_BACKBONE_NNSTREAMER = ML_TRAIN_LAYER_TYPE_BACKBONE_NNSTREAMER,
  LAYER_CENTROID_KNN = ML_TRAIN_LAYER_TYPE_CENTROID_KNN,
  LAYER_CONV1D = ML_TRAIN_LAYER_TYPE_CONV1D,
  LAYER_LSTMCELL = ML_TRAIN_LAYER_TYPE_LSTMCELL,
  LAYER_GRUCELL = ML_TRAIN_LAYER_TYPE_GRUCELL,
  LAYER_RNNCELL = ML_TRAIN_LAYER_TYPE_RNNCELL,
  LAYER_ZONEOUT_LSTMCELL = ML_TRAIN_LAYER_TYPE_ZONEOUTLSTMCELL,
  LAYER_ATTENTION = ML_TRAIN_LAYER_TYPE_ATTENTION,
  LAYER_MOL_ATTENTION = ML_TRAIN_LAYER_TYPE_MOL_ATTENTION,
  LAYER_MULTI_HEAD_ATTENTION = ML_TRAIN_LAYER_TYPE_MULTI_HEAD_ATTENTION,
  LAYER_LAYER_NORMALIZATION = ML_TRAIN_LAYER_TYPE_LAYER_NORMALIZATION,
  LAYER_POSITIONAL_ENCODING = ML_TRAIN_LAYER_TYPE_POSITIONAL_ENCODING,
  LAYER_IDENTITY = ML_TRAIN_LAYER_TYPE_IDENTITY,
  LAYER_SWIGLU = ML_TRAIN_LAYER_TYPE_SWIGLU,
  LAYER_WEIGHT = ML_TRAIN_LAYER_TYPE_WEIGHT,
  LAYER_ADD = ML_TRAIN_LAYER_TYPE_ADD,
  LAYER_SUBTRACT = ML_TRAIN_LAYER_TYPE_SUBTRACT,
  LAYER_MULTIPLY = ML_TRAIN_LAYER_TYPE_MULTIPLY,
  LAYER_DIVIDE = ML_TRAIN_LAYER_TYPE_DIVIDE,
  LAYER_TRANSPOSE = ML_TRAIN_LAYER_TYPE_TRANSPOSE,
  LAYER_CONV2D_TRANSPOSE = ML_TRAIN_LAYER_TYPE_CONV2D_TRANSPOSE,
  LAYER_POW = ML_TRAIN_LAYER_TYPE_POW,
  LAYER_TENSOR = ML_TRAIN_LAYER_TYPE_TENSOR,
  LAYER_SQRT = ML_TRAIN_LAYER_TYPE_SQRT,
  LAYER_SINE = ML_TRAIN_LAYER_TYPE_SINE,
  LAYER_COSINE = ML_TRAIN_LAYER_TYPE_COSINE,
  LAYER_TANGENT = ML_TRAIN_LAYER_TYPE_TANGENT,
  LAYER_MATMUL = ML_TRAIN_LAYER_TYPE_MATMUL,
  LAYER_CHANNEL_SHUFFLE = ML_TRAIN_LAYER_TYPE_CHANNEL_SHUFFLE,
  LAYER_NEG = ML_TRAIN_LAYER_TYPE_NEG,
  LAYER_GATHER = ML_TRAIN_LAYER_TYPE_GATHER,
  LAYER_REDUCE_SUM = ML_TRAIN_LAYER_TYPE_REDUCE_SUM,
  LAYER_SLICE = ML_TRAIN_LAYER_TYPE_SLICE,
  LAYER_CAST = ML_TRAIN_LAYER_TYPE_CAST,
  LAYER_REDUCE_MEAN = ML_TRAIN_LAYER_TYPE_REDUCE_MEAN,
  LAYER_RESHAPE = ML_TRAIN_LAYER_TYPE_RESHAPE,
  LAYER_UPSAMPLE2D = ML_TRAIN_LAYER_TYPE_UPSAMPLE2D,
  LAYER_PREPROCESS_FLIP = ML_TRAIN_LAYER_TYPE_PREPROCESS_FLIP,
  LAYER_PREPROCESS_TRANSLATE = ML_TRAIN_LAYER_TYPE_PREPROCESS_TRANSLATE,
  LAYER_PREPROCESS_L2NORM = ML_TRAIN_LAYER_TYPE_PREPROCESS_L2NORM,
  LAYER_LOSS_MSE = ML_TRAIN_LAYER_TYPE_LOSS_MSE,
  LAYER_LOSS_CROSS_ENTROPY_SIGMOID = ML_TRAIN_LAYER_TYPE_LOSS_CROSS_ENTROPY_SIGMOID,
  LAYER_LOSS_CROSS_ENTROPY_SOFTMAX = ML_TRAIN_LAYER_TYPE_LOSS_CROSS_ENTROPY_SOFTMAX,
  LAYER_RMSNORM = ML_TRAIN_LAYER_TYPE_RMSNORM,
  LAYER_UNKNOWN = ML_TRAIN_LAYER_TYPE_UNKNOWN,
  LAYER_TIME_DIST = ML_TRAIN_LAYER_EXPERIMENTAL,
  LAYER_BACKBONE_TFLITE,
  LAYER_LOSS_CONSTANT_DERIVATIVE,
};

/// A layer's section of a model's description. Its keys are in docs/layers.md.
class Layer {
public:
  struct State;

  /// `type` is built in, or was registered through <nntr/extension.h>.
  explicit Layer(const std::string &type);
  Layer(const Layer &) = delete;
  virtual ~Layer();

  const std::string getType() const;
  /// Without a `name`, it gets one as a model takes it.
  const std::string getName() const noexcept;

  /// Also allowed within a model. If it throws, nothing has changed.
  void setProperty(const PropertyList &values);
  /// As it was set, or "".
  std::string getProperty(const std::string &key) const;
  void initialize() {}

  // These need an initialized model.

  /// `<layer>:<weight>`.
  const std::string &getWeightName(unsigned int index);
  /// Buffers that last as long as the model. What is written there counts from the model's next
  /// call, and they are up to date whenever `train` or `load` returns or calls back.
  const std::vector<float *> getWeights();
  void getWeights(std::vector<float *> &weights, std::vector<TensorDim> &dimensions);
  /// Copies all of its weights.
  void setWeights(const std::vector<float *> &weights);

private:
  explicit Layer(std::unique_ptr<State> state);

  std::unique_ptr<State> state;
};

std::unique_ptr<Layer> createLayer(const LayerType &type, const PropertyList &properties = {});
std::unique_ptr<Layer> createLayer(const std::string &type, const PropertyList &properties = {});

template <class T, std::enable_if_t<std::is_base_of_v<Layer, T>, T> * = nullptr>
std::unique_ptr<Layer> createLayer(const PropertyList &properties = {}) {
  std::unique_ptr<Layer> layer = std::make_unique<T>();
  layer->setProperty(properties);
  return layer;
}

#define NNTR_LAYER(name, type)                                                                     \
  inline std::unique_ptr<Layer> name(const PropertyList &properties = {}) {                        \
    return createLayer(type, properties);                                                          \
  }
#define NNTR_ACTIVATION(name, function)                                                            \
  inline std::unique_ptr<Layer> name(const PropertyList &properties = {}) {                        \
    return Activation("activation=" function, properties);                                         \
  }

namespace layer {

NNTR_LAYER(Input, LAYER_IN)
NNTR_LAYER(FullyConnected, LAYER_FC)
NNTR_LAYER(Convolution1D, LAYER_CONV1D)
NNTR_LAYER(Convolution2D, LAYER_CONV2D)
NNTR_LAYER(Pooling2D, LAYER_POOLING2D)
NNTR_LAYER(BatchNormalization, LAYER_BN)
NNTR_LAYER(LayerNormalization, LAYER_LAYER_NORMALIZATION)
NNTR_LAYER(Flatten, LAYER_FLATTEN)
NNTR_LAYER(Reshape, LAYER_RESHAPE)
NNTR_LAYER(Permute, LAYER_PERMUTE)
NNTR_LAYER(Addition, LAYER_ADDITION)
NNTR_LAYER(Concat, LAYER_CONCAT)
NNTR_LAYER(MultiOut, LAYER_MULTIOUT)
NNTR_LAYER(Identity, LAYER_IDENTITY)
NNTR_LAYER(Embedding, LAYER_EMBEDDING)
NNTR_LAYER(RNN, LAYER_RNN)
NNTR_LAYER(RNNCell, LAYER_RNNCELL)
NNTR_LAYER(LSTM, LAYER_LSTM)
NNTR_LAYER(LSTMCell, LAYER_LSTMCELL)
NNTR_LAYER(ZoneoutLSTMCell, LAYER_ZONEOUT_LSTMCELL)
NNTR_LAYER(GRU, LAYER_GRU)
NNTR_LAYER(GRUCell, LAYER_GRUCELL)
NNTR_LAYER(DropOut, LAYER_DROPOUT)
NNTR_LAYER(Attention, LAYER_ATTENTION)
NNTR_LAYER(MoLAttention, LAYER_MOL_ATTENTION)
NNTR_LAYER(MultiHeadAttention, LAYER_MULTI_HEAD_ATTENTION)
NNTR_LAYER(PositionalEncoding, LAYER_POSITIONAL_ENCODING)
NNTR_LAYER(ReduceMean, LAYER_REDUCE_MEAN)
NNTR_LAYER(ReduceSum, LAYER_REDUCE_SUM)
NNTR_LAYER(Upsample2D, LAYER_UPSAMPLE2D)
NNTR_LAYER(ChannelShuffle, LAYER_CHANNEL_SHUFFLE)
NNTR_LAYER(CentroidKNN, LAYER_CENTROID_KNN)
NNTR_LAYER(TimeDistLayer, LAYER_TIME_DIST)
NNTR_LAYER(BackboneNNStreamer, LAYER_BACKBONE_NNSTREAMER)
NNTR_LAYER(BackboneTFLite, LAYER_BACKBONE_TFLITE)
NNTR_LAYER(Swiglu, LAYER_SWIGLU)
NNTR_LAYER(Transpose, LAYER_TRANSPOSE)
NNTR_LAYER(WeightLayer, LAYER_WEIGHT)
NNTR_LAYER(AddLayer, LAYER_ADD)
NNTR_LAYER(SubtractLayer, LAYER_SUBTRACT)
NNTR_LAYER(MultiplyLayer, LAYER_MULTIPLY)
NNTR_LAYER(DivideLayer, LAYER_DIVIDE)
NNTR_LAYER(PowLayer, LAYER_POW)
NNTR_LAYER(SQRTLayer, LAYER_SQRT)
NNTR_LAYER(SineLayer, LAYER_SINE)
NNTR_LAYER(CosineLayer, LAYER_COSINE)
NNTR_LAYER(TangentLayer, LAYER_TANGENT)
NNTR_LAYER(MatMulLayer, LAYER_MATMUL)
NNTR_LAYER(CastLayer, LAYER_CAST)
NNTR_LAYER(GatherLayer, LAYER_GATHER)
NNTR_LAYER(SliceLayer, LAYER_SLICE)
NNTR_LAYER(NegativeLayer, LAYER_NEG)

/// `activation` is a whole property, such as "activation=relu".
inline std::unique_ptr<Layer> Activation(const std::string &activation,
                                         PropertyList properties = {}) {
  properties.push_back(activation);
  return createLayer(LAYER_ACTIVATION, properties);
}

NNTR_ACTIVATION(ReLU, "relu")
NNTR_ACTIVATION(Swish, "swish")
NNTR_ACTIVATION(GeLU, "gelu")
NNTR_ACTIVATION(Tanh, "tanh")
NNTR_ACTIVATION(Sigmoid, "sigmoid")
NNTR_ACTIVATION(Softmax, "softmax")
NNTR_ACTIVATION(ELU, "elu")
NNTR_ACTIVATION(SELU, "selu")
NNTR_ACTIVATION(Mish, "mish")

} // namespace layer

namespace loss {

NNTR_LAYER(MSE, LAYER_LOSS_MSE)
NNTR_LAYER(CrossEntropySigmoid, LAYER_LOSS_CROSS_ENTROPY_SIGMOID)
NNTR_LAYER(CrossEntropySoftmax, LAYER_LOSS_CROSS_ENTROPY_SOFTMAX)

} // namespace loss

#undef NNTR_LAYER
#undef NNTR_ACTIVATION

} // namespace ml::train
