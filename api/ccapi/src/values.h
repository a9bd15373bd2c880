#pragma once

#include "nntr/model.h"
#include "tensor_dim.h"

#include <algorithm>

// Shapes, names and outputs as nntrainer has them. It is all inline, as the C API uses it too.
namespace ccapi {

/// The sizes are taken from the right, and further axes count into the first.
inline ml::train::TensorDim dimension_of(const nntr::Shape &shape) {
  ml::train::TensorDim dimension(1);
  for (size_t i = 0; i < shape.size(); ++i)
    dimension[std::max(i + dimension.MAXDIM, shape.size()) - shape.size()] *= shape[i];
  return dimension;
}

inline ml::train::TensorDim dimension_of(const nntr::Shape &sample, size_t batch) {
  ml::train::TensorDim dimension = dimension_of(sample);
  dimension.batch(batch);
  return dimension;
}

/// `<layer>:<weight>` for `<layer>.<weight>`.
inline std::string with_colon(std::string name) { return name.replace(name.rfind('.'), 1, ":"); }

/// Appends each output of all samples to its buffer, and returns their number.
inline size_t predict_all(nntr::Model &model, const nntr::Data &data,
                          std::vector<std::vector<float>> &outputs) {
  size_t samples = 0;
  model.predict(data, [&](const nntr::Predictions &batch) {
    samples += batch.samples;
    outputs.resize(batch.outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i)
      outputs[i].insert(outputs[i].end(), batch.outputs[i].begin(), batch.outputs[i].end());
  });
  return samples;
}

} // namespace ccapi
