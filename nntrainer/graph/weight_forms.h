#pragma once

#include "nntrainer/graph/tensor_store.h"

// One weight has several forms. In a file it is portable blocks. At rest in a model it has its
// declared type, packed if its layer multiplies by it. A half-precision weight that trains is an
// FP32 master from the first step on.
namespace nntrainer {

/// The weight as plain blocks of `type`, in the shape of WeightSpec::shape_in. It is `held` itself
/// if that already is. An error, as for NaN, names the weight.
HeldTensor in_type(Cpu &cpu, const Weight &weight, const HeldTensor &held, DataType type);

HeldTensor at_rest(Cpu &cpu, const Weight &weight, const HeldTensor &held);

/// Turns the weights that train into FP32 masters.
void widen_trained(Cpu &cpu, const Graph &graph, TensorStore &weights);

/// What an executor runs on. It shares all that layers can read as it is. For inference, masters
/// are rounded to their declared type, so that a model scores as its saved file will.
TensorStore working_weights(Cpu &cpu, const Graph &graph, const TensorStore &weights,
                            bool training);

/// The bytes at rest, and with all that a run adds to them.
size_t resting_bytes(const Weight &weight);
size_t working_bytes(const Weight &weight, bool training);

/// The same shape and order in another of FP32, FP16 and BF16, as `.bin` and safetensors files
/// hold half precision.
HeldTensor recast(Cpu &cpu, const HeldTensor &held, DataType type);

} // namespace nntrainer
