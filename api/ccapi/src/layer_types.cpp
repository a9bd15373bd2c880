#include "api/ccapi/src/properties.h"
#include "layer.h"

namespace ml::train {
namespace {

constexpr std::pair<LayerType, const char *> type_names[] = {
    {LAYER_IN, "input"},
    {LAYER_FC, "fully_connected"},
    {LAYER_BN, "batch_normalization"},
    {LAYER_CONV2D, "conv2d"},
    {LAYER_POOLING2D, "pooling2d"},
    {LAYER_FLATTEN, "flatten"},
    {LAYER_ACTIVATION, "activation"},
    {LAYER_ADDITION, "addition"},
    {LAYER_CONCAT, "concat"},
    {LAYER_MULTIOUT, "multiout"},
    {LAYER_EMBEDDING, "embedding"},
    {LAYER_RNN, "rnn"},
    {LAYER_LSTM, "lstm"},
    {LAYER_SPLIT, "split"},
    {LAYER_GRU, "gru"},
    {LAYER_PERMUTE, "permute"},
    {LAYER_DROPOUT, "dropout"},
    {LAYER_BACKBONE_NNSTREAMER, "backbone_nnstreamer"},
    {LAYER_CENTROID_KNN, "centroid_knn"},
    {LAYER_CONV1D, "conv1d"},
    {LAYER_LSTMCELL, "lstmcell"},
    {LAYER_GRUCELL, "grucell"},
    {LAYER_RNNCELL, "rnncell"},
    {LAYER_ZONEOUT_LSTMCELL, "zoneout_lstmcell"},
    {LAYER_ATTENTION, "attention"},
    {LAYER_MOL_ATTENTION, "mol_attention"},
    {LAYER_MULTI_HEAD_ATTENTION, "multi_head_attention"},
    {LAYER_LAYER_NORMALIZATION, "layer_normalization"},
    {LAYER_POSITIONAL_ENCODING, "positional_encoding"},
    {LAYER_IDENTITY, "identity"},
    {LAYER_SWIGLU, "swiglu"},
    {LAYER_WEIGHT, "weight"},
    {LAYER_ADD, "add"},
    {LAYER_SUBTRACT, "subtract"},
    {LAYER_MULTIPLY, "multiply"},
    {LAYER_DIVIDE, "divide"},
    {LAYER_TRANSPOSE, "transpose"},
    {LAYER_CONV2D_TRANSPOSE, "conv2dtranspose"},
    {LAYER_POW, "pow"},
    {LAYER_TENSOR, "tensor"},
    {LAYER_SQRT, "sqrt"},
    {LAYER_SINE, "sin"},
    {LAYER_COSINE, "cos"},
    {LAYER_TANGENT, "tan"},
    {LAYER_MATMUL, "matmul"},
    {LAYER_CHANNEL_SHUFFLE, "channel_shuffle"},
    {LAYER_NEG, "negative"},
    {LAYER_GATHER, "gather"},
    {LAYER_REDUCE_SUM, "reduce_sum"},
    {LAYER_SLICE, "slice"},
    {LAYER_CAST, "cast"},
    {LAYER_REDUCE_MEAN, "reduce_mean"},
    {LAYER_RESHAPE, "reshape"},
    {LAYER_UPSAMPLE2D, "upsample2d"},
    {LAYER_PREPROCESS_FLIP, "preprocess_flip"},
    {LAYER_PREPROCESS_TRANSLATE, "preprocess_translate"},
    {LAYER_PREPROCESS_L2NORM, "preprocess_l2norm"},
    {LAYER_LOSS_MSE, "mse"},
    {LAYER_LOSS_CROSS_ENTROPY_SIGMOID, "cross_sigmoid"},
    {LAYER_LOSS_CROSS_ENTROPY_SOFTMAX, "cross_softmax"},
    {LAYER_RMSNORM, "rmsnorm"},
    {LAYER_TIME_DIST, "time_dist"},
    {LAYER_BACKBONE_TFLITE, "backbone_tflite"},
    {LAYER_LOSS_CONSTANT_DERIVATIVE, "constant_derivative"},
};

} // namespace

std::unique_ptr<Layer> createLayer(const LayerType &type, const PropertyList &properties) {
  for (const auto &[known, name] : type_names)
    if (known == type)
      return createLayer(name, properties);
  ccapi::refuse("there is no layer type {}", static_cast<int>(type));
}

} // namespace ml::train
