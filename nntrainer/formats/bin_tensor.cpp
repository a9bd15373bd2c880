#include "nntrainer/formats/bin_tensor.h"

#include "nntrainer/formats/interleaved_blocks.h"
#include "nntrainer/graph/paging.h"
#include "nntrainer/graph/weight_forms.h"

#include <algorithm>

namespace nntrainer {
namespace {

/// Of a weight that we keep in FP32. nntrainer gives it the layer's half-precision type, except
/// that the bias of a dense layer has the type of the activations.
DataType type_of_exact(const Graph &graph, const Weight &weight) {
  const auto multiplies = [&](size_t other) {
    return graph.weights[other].spec.use == WeightUse::Product;
  };
  if (weight.spec.shape.rank() == 1 &&
      std::ranges::any_of(graph.nodes[weight.users.front()].weights, multiplies))
    return graph.activation_type;
  return is_quantized(weight.wanted.type) ? DataType::FP32 : weight.wanted.type;
}

size_t rows_together(DataType type, std::optional<BinLayout> layout) {
  if (type == DataType::Q4_K || layout == BinLayout::Q4_0x8)
    return 8;
  if (layout == BinLayout::Q4_0x4)
    return 4;
  fail("the file does not tell how its Q4_0 rows are interleaved; set bin_layout in [Model] to "
       "q4_0x8 if it was made for x86, or to q4_0x4 if for Arm");
}

} // namespace

BinTensor::BinTensor(const Graph &graph, const Weight &weight, bool all_floats) : weight{weight} {
  if (!all_floats)
    type = weight.spec.use == WeightUse::Exact ? type_of_exact(graph, weight) : weight.type;
}

std::optional<uint16_t> BinTensor::tag() const {
  constexpr uint16_t per_channel = 1, q4_kx8 = 3;
  if (is_qint4())
    return per_channel;
  return type == DataType::Q4_K ? std::optional{q4_kx8} : std::nullopt;
}

size_t BinTensor::bytes() const {
  return (tag() ? sizeof(uint16_t) : 0) + bytes_of(type, weight.spec.shape.elements());
}

HeldTensor BinTensor::read(Cpu &cpu, const InputFile &file, size_t offset,
                           std::optional<BinLayout> layout, const LeaveInFile &leave) const {
  const std::string place = fmt::format("{}: {}:", file.path(), weight.name());
  if (uint16_t found = 0; tag()) {
    file.read(offset, std::as_writable_bytes(std::span{&found, 1}));
    offset += sizeof found;
    if (found != tag())
      fail("{} it has the quantisation scheme {}, not {}", place, found, *tag());
  }
  const bool is_interleaved = type == DataType::Q4_K || (type == DataType::Q4_0 && !is_qint4() &&
                                                         weight.spec.is_transposed_when_narrow());
  const size_t together =
      is_interleaved ? at_place(place, [&] { return rows_together(type, layout); }) : 1;
  // Half precision lies in the order of FP32, which is not that of narrow weights.
  if (leave && !is_qint4() && (type == DataType::FP32 || is_quantized(type)))
    if (HeldTensor left = leave(weight, {offset, type, together}))
      return left;

  HeldTensor stored = HeldTensor::allocate(
      is_quantized(type) ? weight.spec.shape_in(type) : weight.spec.shape, type);
  const std::span<std::byte> bytes = stored.tensor.bytes();
  file.read(offset, bytes);
  if (!is_quantized(type))
    return recast(cpu, stored, DataType::FP32);
  if (!is_interleaved && !is_qint4())
    return stored;

  return at_place(place, [&] {
    HeldTensor plain = HeldTensor::allocate(stored.tensor.shape(), type);
    const size_t level_bytes = plain.tensor.elements() / 2;
    if (is_qint4())
      read_osv32(bytes.first(level_bytes), bytes.subspan(level_bytes), 32, plain.tensor);
    else
      read_interleaved(bytes, together, plain.tensor);
    return plain;
  });
}

void BinTensor::write(Cpu &cpu, AtomicFile &file, const HeldTensor &held) const {
  const HeldTensor floats = in_type(cpu, weight, held, DataType::FP32);
  at_place(weight.name() + ":", [&] { file.write(recast(cpu, floats, type).tensor.bytes()); });
  release(held);
}

void check_bin_can_hold(const std::string &path, const Graph &graph) {
  for (const Weight &weight : graph.weights)
    if (is_quantized(weight.type))
      fail("{}: {} is {}, and quantised .bin files can only be read; write a .gguf file", path,
           weight.name(), traits_of(weight.type).name);
}

} // namespace nntrainer
