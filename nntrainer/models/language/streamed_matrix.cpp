#include "nntrainer/models/language/streamed_matrix.h"

#include "nntrainer/tensor/cpu_backend/quantized.h"
#include "nntrainer/tensor/ops/quantize.h"

namespace nntrainer {
namespace {

size_t whole_panels_in(size_t bytes, size_t row_bytes) {
  return std::max<size_t>(bytes / (row_bytes * panel_rows), 1) * panel_rows;
}

} // namespace

size_t rows_per_piece(const StoredWeight &weight) {
  constexpr size_t piece_bytes = size_t{256} << 10;
  return whole_panels_in(
      piece_bytes, bytes_of(weight.is_mapped ? weight.type : DataType::FP32, weight.row_length));
}

PageBuffer BandCache::make_room(size_t bytes) {
  std::optional<PageBuffer> reusable; // its pages are resident already
  while (!bands.empty() && used + bytes > capacity) {
    Band &oldest = bands.back();
    if (oldest.bytes == bytes)
      reusable.emplace(std::move(oldest.memory));
    used -= oldest.bytes;
    places.erase(oldest.key);
    bands.pop_back();
  }
  return reusable ? std::move(*reusable) : PageBuffer{bytes, PageBuffer::Pages::Small};
}

const ops::PackedMatrix &BandCache::fetch(Cpu &cpu, const StoredWeight &weight, size_t first_row,
                                          size_t rows) {
  const Key key{&weight, first_row};
  if (const auto place = places.find(key); place != places.end()) {
    bands.splice(bands.begin(), bands, place->second);
    return bands.front().matrix;
  }

  constexpr size_t page_bytes = 4096;
  const Shape shape{rows, weight.row_length};
  const size_t bytes = round_up(ops::PackedMatrix::bytes_for(cpu, weight.type, shape), page_bytes);
  PageBuffer memory = make_room(bytes);
  ops::PackedMatrix matrix{weight.type, shape, memory.data()};
  cpu.parallel_ranges(rows, rows_per_piece(weight), [&](size_t begin, size_t end) {
    matrix.pack(cpu, weight.rows(first_row + begin, end - begin).tensor, begin);
  });
  bands.push_front({key, bytes, std::move(memory), std::move(matrix)});
  places[key] = bands.begin();
  used += bytes;
  return bands.front().matrix;
}

void StreamedMatrix::for_each_band(Cpu &cpu, BandVisitor visit) const {
  if (successor)
    successor->expect();
  const size_t step =
      whole_panels_in(BandCache::band_bytes, bytes_of(weight.type, weight.row_length));
  for (size_t first = 0; first < weight.row_count; first += step)
    visit(cache->fetch(cpu, weight, first, std::min(step, weight.row_count - first)), first);
}

void StreamedMatrix::read_row(Cpu &cpu, size_t row, const Tensor &values) const {
  ops::convert(cpu, weight.rows(row, 1).tensor.at(0, 0), values);
}

void StreamedMatrix::expect() const {
  if (weight.read_ahead && !cache->holds(weight, 0))
    weight.read_ahead(0, weight.row_count);
}

} // namespace nntrainer
