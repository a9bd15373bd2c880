#include "nntrainer/models/pretrained/weight_views.h"

#include "nntrainer/formats/interleaved_blocks.h"
#include "nntrainer/graph/weight_forms.h"
#include "nntrainer/tensor/cpu_backend/blocks/blocks.h"
#include "nntrainer/tensor/ops/matmul.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace nntrainer {
namespace {

using Shared = std::shared_ptr<const StoredWeight>;

/// Linux cuts a request to the device's read-ahead size, which is at least this.
constexpr size_t read_ahead_bytes = size_t{128} << 10;

Shared share(StoredWeight weight) { return std::make_shared<StoredWeight>(std::move(weight)); }

/// Callers of `rows` share out the work, so each conversion stays on its thread.
Cpu &this_thread() {
  thread_local Cpu cpu{1};
  return cpu;
}

/// A mapping of its own keeps the resident size exact: within one of the whole file, the OS would
/// also map the pages around those that are read.
HeldTensor map_part(const InputFile &file, size_t offset, const Shape &shape, DataType type) {
  static const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
  const size_t lead = offset % page, size = lead + bytes_of(type, shape.elements());
  // Touching a page that the file has lost since it was opened would raise SIGBUS.
  if (struct stat now{};
      fstat(file.descriptor(), &now) == 0 && static_cast<size_t>(now.st_size) < file.size())
    fail("{}: the file has shrunk from {} to {} bytes while in use", file.path(), file.size(),
         now.st_size);
  void *start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                     file.descriptor(), static_cast<off_t>(offset - lead));
  if (start == MAP_FAILED)
    fail("{}: cannot map: {}", file.path(), std::generic_category().message(errno));
  return {{static_cast<std::byte *>(start) + lead, shape, type},
          std::shared_ptr<void>{start, [size](void *mapping) { munmap(mapping, size); }}};
}

void fetch(const Shared &weight, size_t first, size_t count) {
  if (weight->read_ahead)
    weight->read_ahead(first, count);
}

/// Each row is `change` of the same row of the source.
template <class Change> StoredWeight row_by_row(StoredWeight weight, DataType type, Change change) {
  const Shared source = share(std::move(weight));
  return {type, source->row_count, source->row_length,
          [=](size_t first, size_t count) { return change(source->rows(first, count), first); },
          source->read_ahead};
}

/// `from` has some rows of a matrix; writes their `to.size(0)` columns from `first` on.
template <class Element> void copy_columns(const Tensor &from, size_t first, const Tensor &to) {
  for (size_t column = 0; column < to.size(0); ++column)
    for (size_t row = 0; row < from.size(0); ++row)
      to.data<Element>()[column * to.stride(0) + row] =
          from.data<Element>()[row * from.stride(0) + first + column];
}

} // namespace

StoredWeight stored_in(std::shared_ptr<const InputFile> input, size_t offset, DataType type,
                       size_t row_count, size_t row_length) {
  const size_t row_bytes = bytes_of(type, row_length);
  const bool is_aligned = is_quantized(type) || offset % bytes_of(type, 1) == 0;
  StoredWeight weight{type, row_count, row_length};
  if (is_aligned)
    weight.read = [=, file = input](size_t first, std::span<std::byte> into) {
      file->read(offset + first * row_bytes, into);
    };
  weight.rows = [=, file = input](size_t first, size_t count) {
    const size_t start = offset + first * row_bytes;
    if (is_aligned && count * row_bytes >= least_mapped_bytes)
      return map_part(*file, start, {count, row_length}, type);
    HeldTensor copy = HeldTensor::allocate({count, row_length}, type);
    file->read(start, copy.tensor.bytes());
    return copy;
  };
  weight.read_ahead = [=, file = std::move(input)](size_t first, size_t count) {
    const size_t end = offset + (first + count) * row_bytes;
    for (size_t start = offset + first * row_bytes; start < end; start += read_ahead_bytes)
      posix_fadvise(file->descriptor(), static_cast<off_t>(start),
                    static_cast<off_t>(std::min(read_ahead_bytes, end - start)),
                    POSIX_FADV_WILLNEED);
  };
  return weight;
}

StoredWeight row_range(StoredWeight whole, size_t start, size_t row_count) {
  if (row_count == whole.row_count)
    return whole;
  const Shared source = share(std::move(whole));
  StoredWeight part{source->type, row_count, source->row_length,
                    [=](size_t first, size_t count) { return source->rows(start + first, count); },
                    [=](size_t first, size_t count) { fetch(source, start + first, count); }};
  if (source->read)
    part.read = [=](size_t first, std::span<std::byte> into) { source->read(start + first, into); };
  return part;
}

StoredWeight picked_rows(StoredWeight whole, size_t row_count, std::function<size_t(size_t)> pick) {
  const Shared source = share(std::move(whole));
  const auto rows = [source, source_row = std::move(pick)](size_t first, size_t count) {
    size_t low = source->row_count, high = 0;
    for (size_t i = 0; i < count; ++i) {
      low = std::min(low, source_row(first + i));
      high = std::max(high, source_row(first + i) + 1);
    }
    const HeldTensor from = source->rows(low, std::max(low, high) - low);
    HeldTensor to = HeldTensor::allocate({count, source->row_length}, source->type);
    const size_t size = bytes_of(source->type, source->row_length);
    for (size_t i = 0; i < count; ++i)
      std::memcpy(to.tensor.data<std::byte>() + i * size,
                  from.tensor.data<std::byte>() + (source_row(first + i) - low) * size, size);
    return to;
  };
  return {source->type, row_count, source->row_length, rows,
          [=](size_t, size_t) { fetch(source, 0, source->row_count); }};
}

StoredWeight transposed(StoredWeight matrix) {
  const Shared source = share(std::move(matrix));
  const auto rows = [=](size_t first, size_t count) {
    constexpr size_t band = 64;
    HeldTensor to = HeldTensor::allocate({count, source->row_count}, source->type);
    const auto copy = source->type == DataType::FP32 ? copy_columns<float> : copy_columns<uint16_t>;
    for (size_t row = 0; row < source->row_count; row += band) {
      const size_t height = std::min(band, source->row_count - row);
      copy(source->rows(row, height).tensor, first, to.tensor.slice(1, row, height));
    }
    return to;
  };
  return {source->type, source->row_length, source->row_count, rows,
          [=](size_t, size_t) { fetch(source, 0, source->row_count); }};
}

StoredWeight flipped_vector(StoredWeight vector) {
  const Shared source = share(std::move(vector));
  return {
      source->type, source->row_length, source->row_count, [=](size_t first, size_t count) {
        HeldTensor held = source->all();
        held.tensor =
            held.tensor.reshaped({source->row_length, source->row_count}).slice(0, first, count);
        return held;
      }};
}

HeldTensor as_floats(const HeldTensor &rows) { return recast(this_thread(), rows, DataType::FP32); }

StoredWeight converted(StoredWeight source, DataType type, std::string name) {
  if (source.type == type)
    return source;
  return row_by_row(std::move(source), type,
                    [type, name = std::move(name)](const HeldTensor &rows, size_t first) {
                      return at_place(fmt::format("{}: counting from row {},", name, first),
                                      [&] { return recast(this_thread(), as_floats(rows), type); });
                    });
}

StoredWeight rescaled(StoredWeight source, float factor, float shift) {
  return row_by_row(std::move(source), DataType::FP32, [=](const HeldTensor &rows, size_t) {
    HeldTensor result = HeldTensor::allocate(rows.tensor.shape());
    std::ranges::transform(as_floats(rows).tensor.values(), result.tensor.data(),
                           [=](float value) { return factor * value + shift; });
    return result;
  });
}

StoredWeight plus_product(StoredWeight source, float factor, StoredWeight left,
                          StoredWeight right) {
  return row_by_row(rescaled(std::move(source), 1, 0), DataType::FP32,
                    [factor, left = share(std::move(left)),
                     right = share(std::move(right))](const HeldTensor &rows, size_t first) {
                      ops::matmul(this_thread(), left->rows(first, rows.tensor.size(0)).tensor,
                                  right->all().tensor, rows.tensor,
                                  {.alpha = factor, .write = ops::Write::Add});
                      return rows;
                    });
}

StoredWeight as_stored(Cpu &cpu, const Weight &weight, const HeldTensor &held) {
  const HeldTensor plain = in_type(cpu, weight, held, weight.type);
  const Tensor rows = plain.tensor.rows();
  StoredWeight stored{weight.type, rows.size(0), rows.size(1),
                      [plain, rows](size_t first, size_t count) {
                        return HeldTensor{rows.slice(0, first, count), plain.owner};
                      }};
  const bool has_inputs_first =
      weight.type == DataType::FP32 && weight.spec.use == WeightUse::Product;
  return has_inputs_first ? transposed(std::move(stored)) : stored;
}

StoredWeight joined_mxfp4(StoredWeight nibble_bytes, StoredWeight exponent_bytes) {
  const Shared nibbles = share(std::move(nibble_bytes)),
               exponents = share(std::move(exponent_bytes));
  const size_t row_length = exponents->row_length * BlockMXFP4::elements;
  const auto rows = [=](size_t first, size_t count) {
    const HeldTensor pairs = nibbles->rows(first, count), powers = exponents->rows(first, count);
    HeldTensor result = HeldTensor::allocate({count, row_length}, DataType::MXFP4);
    for (size_t b = 0; b < powers.tensor.elements(); ++b) {
      BlockMXFP4 &block = result.tensor.data<BlockMXFP4>()[b];
      block.exponent = powers.tensor.data<uint8_t>()[b];
      // There a byte holds neighbours; here it holds elements that are 16 apart.
      const uint8_t *front = pairs.tensor.data<uint8_t>() + 16 * b, *back = front + 8;
      for (size_t j = 0; j < 8; ++j) {
        block.nibbles[2 * j] = (front[j] & 0x0f) | back[j] << 4;
        block.nibbles[2 * j + 1] = front[j] >> 4 | (back[j] & 0xf0);
      }
    }
    return result;
  };
  return {DataType::MXFP4, nibbles->row_count, row_length, rows, [=](size_t first, size_t count) {
            fetch(nibbles, first, count);
            fetch(exponents, first, count);
          }};
}

StoredWeight deinterleaved(StoredWeight stored, size_t rows_together) {
  const Shared source = share(std::move(stored));
  const auto rows = [=](size_t first, size_t count) {
    const size_t lead = first % rows_together;
    const HeldTensor groups = source->rows(first - lead, round_up(lead + count, rows_together));
    HeldTensor plain = HeldTensor::allocate(groups.tensor.shape(), source->type);
    read_interleaved(groups.tensor.bytes(), rows_together, plain.tensor);
    plain.tensor = {plain.tensor.data<std::byte>() +
                        lead * bytes_of(source->type, source->row_length),
                    {count, source->row_length},
                    source->type};
    return plain;
  };
  return {source->type, source->row_count, source->row_length, rows, source->read_ahead};
}

} // namespace nntrainer
