#include "nntrainer/models/streaming.h"

#include "nntrainer/graph/paging.h"
#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/models/language/streamed_matrix.h"
#include "nntrainer/models/pretrained/weight_views.h"

#include <cstring>

namespace nntrainer {
namespace {

bool can_stream(const Weight &weight, const WeightPlace &place) {
  return place.type == weight.type && weight.spec.role != WeightRole::State &&
         (weight.type == DataType::FP32 || is_streamed_in_bands(weight)) &&
         resting_bytes(weight) >= least_mapped_bytes &&
         weight.spec.shape_in(weight.type)[0] % place.rows_together == 0;
}

} // namespace

LeaveInFile stream_from(const std::string &path) {
  return [file = std::make_shared<const InputFile>(path),
          cache = std::make_shared<BandCache>(BandCache::band_bytes)](
             const Weight &weight, const WeightPlace &place) -> HeldTensor {
    if (!can_stream(weight, place))
      return {};
    const Shape shape = weight.spec.shape_in(weight.type);
    StoredWeight stored =
        stored_in(file, place.offset, weight.type, shape[0], shape.elements() / shape[0]);
    if (place.rows_together > 1)
      stored = deinterleaved(std::move(stored), place.rows_together);
    if (is_streamed_in_bands(weight))
      return {.tensor = {nullptr, shape, weight.type},
              .packed = std::make_shared<StreamedMatrix>(std::move(stored), cache),
              .is_streamed = true};
    if (!stored.read)
      return {};
    const HeldTensor mapped = stored.all();
    return {.tensor = mapped.tensor.reshaped(shape), .owner = mapped.owner, .is_streamed = true};
  };
}

bool is_streamed_in_bands(const Weight &weight) {
  return weight.spec.use == WeightUse::Rows ||
         (weight.spec.is_multiplied() && weight.type != DataType::FP32);
}

size_t band_memory_bytes(const Cpu &cpu) {
  // One band, and the piece of the file that each thread packs into it.
  return BandCache::band_bytes + cpu.threads() * BandCache::band_bytes / 4;
}

HeldTensor made_resident(Cpu &cpu, const Weight &weight, HeldTensor streamed) {
  streamed.is_streamed = false;
  if (!streamed.packed || !weight.spec.is_multiplied())
    return in_type(cpu, weight, streamed, weight.type);

  const Shape shape = streamed.tensor.shape();
  const auto memory =
      std::make_shared<AlignedBuffer>(ops::PackedMatrix::bytes_for(cpu, weight.type, shape));
  std::byte *next = memory->data();
  streamed.packed->for_each_band(cpu, [&](const ops::PackedMatrix &band, size_t) {
    std::memcpy(next, band.panel(0), band.bytes());
    next += band.bytes();
  });
  return {streamed.tensor, memory,
          std::make_shared<ops::PackedMatrix>(weight.type, shape, memory->data())};
}

void read_streamed(Cpu &cpu, const HeldTensor &streamed, ByteSink sink) {
  if (!streamed.packed) {
    sink(streamed.tensor.bytes());
    return release(streamed);
  }
  streamed.packed->for_each_band(cpu, [&](const ops::PackedMatrix &band, size_t) {
    const HeldTensor plain = HeldTensor::allocate(band.shape(), band.type());
    band.unpack(cpu, plain.tensor);
    sink(plain.tensor.bytes());
  });
}

} // namespace nntrainer
