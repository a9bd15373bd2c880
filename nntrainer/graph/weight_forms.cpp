#include "nntrainer/graph/weight_forms.h"

#include "nntrainer/graph/paging.h"
#include "nntrainer/tensor/ops/elementwise.h"
#include "nntrainer/tensor/ops/packed_matrix.h"
#include "nntrainer/tensor/ops/quantize.h"

namespace nntrainer {
namespace {

HeldTensor transposed(Cpu &cpu, const HeldTensor &matrix) {
  const Tensor view = matrix.tensor.transposed();
  HeldTensor result = HeldTensor::allocate(view.shape());
  ops::copy(cpu, view, result.tensor);
  return result;
}

HeldTensor unpacked(Cpu &cpu, const WeightSpec &spec, const HeldTensor &held) {
  if (!held.packed)
    return held;
  HeldTensor plain = HeldTensor::allocate(held.tensor.shape(), held.tensor.type());
  held.packed->for_each_band(cpu, [&](const ops::PackedMatrix &band, size_t first) {
    band.unpack(cpu, plain.tensor.slice(0, first, band.shape()[0]));
  });
  if (plain.tensor.type() == DataType::FP32 && spec.is_transposed_when_narrow())
    return transposed(cpu, plain);
  return plain;
}

/// Between FP32 in the layer's own shape and FP32 in the shape that blocks run along.
HeldTensor rearranged(Cpu &cpu, const WeightSpec &spec, HeldTensor floats, const Shape &shape) {
  if (spec.is_transposed_when_narrow())
    return transposed(cpu, floats);
  floats.tensor = floats.tensor.reshaped(shape);
  return floats;
}

HeldTensor writable(Cpu &cpu, const HeldTensor &floats) {
  if (!floats.is_streamed)
    return floats;
  HeldTensor copy = HeldTensor::allocate(floats.tensor.shape());
  ops::copy(cpu, floats.tensor, copy.tensor);
  release(floats);
  return copy;
}

bool needs_float_copy(const Weight &weight) {
  return weight.type != DataType::FP32 && weight.spec.use == WeightUse::Floats;
}

} // namespace

HeldTensor recast(Cpu &cpu, const HeldTensor &held, DataType type) {
  if (held.tensor.type() == type)
    return held;
  HeldTensor result = HeldTensor::allocate(held.tensor.shape(), type);
  ops::convert(cpu, held.tensor, result.tensor);
  return result;
}

HeldTensor in_type(Cpu &cpu, const Weight &weight, const HeldTensor &held, DataType type) {
  HeldTensor result = unpacked(cpu, weight.spec, held);
  if (result.tensor.type() == type)
    return result;
  const WeightSpec &spec = weight.spec;
  if (result.tensor.type() != DataType::FP32)
    result = rearranged(cpu, spec, recast(cpu, result, DataType::FP32), spec.shape);
  if (type == DataType::FP32)
    return result;
  return at_place(weight.name() + ":", [&] {
    return recast(cpu, rearranged(cpu, spec, result, spec.shape_in(type)), type);
  });
}

HeldTensor at_rest(Cpu &cpu, const Weight &weight, const HeldTensor &held) {
  if (held.packed && held.tensor.type() == weight.type)
    return held;
  HeldTensor plain = in_type(cpu, weight, held, weight.type);
  if (weight.type == DataType::FP32 || !weight.spec.is_multiplied())
    return plain;
  return {.tensor = {nullptr, plain.tensor.shape(), weight.type},
          .packed = std::make_shared<ops::PackedMatrix>(cpu, plain.tensor)};
}

void widen_trained(Cpu &cpu, const Graph &graph, TensorStore &weights) {
  for (size_t index = 0; index < weights.size(); ++index)
    if (graph.weights[index].trains)
      weights[index] =
          writable(cpu, in_type(cpu, graph.weights[index], weights[index], DataType::FP32));
}

TensorStore working_weights(Cpu &cpu, const Graph &graph, const TensorStore &weights,
                            bool training) {
  TensorStore working = weights;
  for (size_t index = 0; index < working.size(); ++index) {
    const Weight &weight = graph.weights[index];
    if (training && weight.trains)
      continue;
    working[index] = at_rest(cpu, weight, working[index]);
    if (needs_float_copy(weight))
      working[index] = in_type(cpu, weight, working[index], DataType::FP32);
  }
  return working;
}

size_t resting_bytes(const Weight &weight) {
  return bytes_of(weight.type, weight.spec.shape.elements());
}

size_t working_bytes(const Weight &weight, bool training) {
  const size_t as_floats = bytes_of(DataType::FP32, weight.spec.shape.elements());
  if (training && weight.trains)
    return as_floats;
  return resting_bytes(weight) + (needs_float_copy(weight) ? as_floats : 0);
}

} // namespace nntrainer
