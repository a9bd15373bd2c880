#include "nntrainer/models/language/streamed_matrix.h"

#include "nntrainer/tensor/cpu_backend/quantized.h"
#include "nntrainer/tensor/ops/quantize.h"

#include <utility>

namespace nntrainer {
namespace {

size_t whole_panels_in(size_t bytes, size_t row_bytes) {
  return std::max<size_t>(bytes / (row_bytes * panel_rows), 1) * panel_rows;
}

} // namespace

size_t rows_per_piece(const StoredWeight &weight) {
  constexpr size_t piece_bytes = size_t{256} << 10;
  return whole_panels_in(piece_bytes,
                         bytes_of(weight.read ? weight.type : DataType::FP32, weight.row_length));
}

void pack_piece(Cpu &cpu, const StoredWeight &weight, size_t first, size_t rows,
                ops::PackedMatrix &matrix, size_t place) {
  const Tensor plain{cpu.workspace().data(), {rows, weight.row_length}, weight.type};
  if (!weight.read || plain.bytes().size() > Cpu::workspace_bytes)
    return matrix.pack(cpu, weight.rows(first, rows).tensor, place);
  weight.read(first, plain.bytes());
  matrix.pack(cpu, plain, place);
}

size_t BandCache::make_room(size_t bytes) {
  const auto evict_between = [&](size_t begin, size_t end) {
    for (; !bands.empty() && bands.front().offset >= begin && bands.front().offset < end;
         bands.pop_front())
      places.erase(bands.front().key);
  };
  if (!memory || bytes > capacity) {
    bands.clear();
    places.clear();
    capacity = std::max(capacity, bytes);
    memory.emplace(capacity, PageBuffer::Pages::Small);
    next_offset = 0;
  }
  if (next_offset + bytes > capacity)
    evict_between(std::exchange(next_offset, 0), capacity);
  evict_between(next_offset, next_offset + bytes);
  return std::exchange(next_offset, next_offset + bytes);
}

const ops::PackedMatrix &BandCache::fetch(Cpu &cpu, const StoredWeight &weight, size_t first_row,
                                          size_t rows) {
  const Key key{&weight, first_row};
  if (const auto place = places.find(key); place != places.end())
    return place->second;

  const Shape shape{rows, weight.row_length};
  const size_t bytes = ops::PackedMatrix::bytes_for(cpu, weight.type, shape);
  const size_t offset = make_room(round_up(bytes, buffer_alignment));
  std::byte *start = memory->data() + offset;
  // The rows that the last panel lacks must be zeros.
  std::fill(start + (rows - rows % panel_rows) * bytes_of(weight.type, weight.row_length),
            start + bytes, std::byte{});
  ops::PackedMatrix matrix{weight.type, shape, start};
  const size_t piece =
      std::min(rows_per_piece(weight), round_up(divide_up(rows, 2 * cpu.threads()), panel_rows));
  cpu.parallel_ranges(rows, piece, [&](size_t begin, size_t end) {
    pack_piece(cpu, weight, first_row + begin, end - begin, matrix, begin);
  });
  bands.push_back({key, offset});
  return places.emplace(key, std::move(matrix)).first->second;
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
