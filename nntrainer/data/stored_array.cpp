#include "nntrainer/data/stored_array.h"

#include "nntrainer/base/error.h"
#include "nntrainer/data/unzip.h"
#include "nntrainer/formats/npy.h"

#include <algorithm>
#include <cstring>

namespace nntrainer {
namespace {

constexpr size_t largest_fortran_array = size_t{1} << 30;
// Reading a class number from the file would cost a system call for a few bytes.
constexpr size_t largest_tiny_sample = 64;
constexpr size_t largest_loaded_file = size_t{1} << 24;

/// A look-up has the bits of a division, without its cost.
constexpr auto pixel_values = [] {
  std::array<float, 256> values{};
  for (size_t level = 0; level < values.size(); ++level)
    values[level] = static_cast<float>(level) / 255;
  return values;
}();

/// Row-major numbers of any type, whose first axis counts the samples.
class StoredArray : public Array {
public:
  StoredArray(const std::string &path, std::span<const size_t> all_axes, NumberType type,
              BytesAre meaning)
      : Array{path, all_axes[0], {all_axes.begin() + 1, all_axes.end()}},
        sample_bytes{array_bytes(axes, type)}, type{type},
        are_pixels{meaning == BytesAre::Pixels && type.is_unsigned_byte()} {}

  void read(size_t index, float *into) const final {
    const std::byte *stored = bytes_at(index * sample_bytes);
    if (are_pixels)
      for (size_t i = 0; i < sample_bytes; ++i)
        into[i] = pixel_values[std::to_integer<size_t>(stored[i])];
    else
      type.to_floats(stored, {into, values()});
  }

  bool holds_pixels() const final { return are_pixels; }

protected:
  const size_t sample_bytes;

private:
  virtual const std::byte *bytes_at(size_t offset) const = 0;

  NumberType type;
  bool are_pixels;
};

class LoadedArray final : public StoredArray {
public:
  LoadedArray(const std::string &path, std::span<const size_t> all_axes, NumberType type,
              BytesAre meaning, std::string numbers)
      : StoredArray{path, all_axes, type, meaning}, numbers{std::move(numbers)} {}

private:
  const std::byte *bytes_at(size_t offset) const override {
    return reinterpret_cast<const std::byte *>(numbers.data()) + offset;
  }

  std::string numbers;
};

class StreamedArray final : public StoredArray {
public:
  StreamedArray(InputFile source, const NpyHeader &header, BytesAre meaning)
      : StoredArray{source.path(), header.axes, header.type, meaning}, file{std::move(source)},
        data_offset{header.data_offset}, sample(samples > 0 ? sample_bytes : 0) {}

private:
  const std::byte *bytes_at(size_t offset) const override {
    file.read(data_offset + offset, sample);
    return sample.data();
  }

  InputFile file;
  size_t data_offset;
  mutable std::vector<std::byte> sample;
};

std::string fortran_to_row_major(const InputFile &file, const NpyHeader &header) {
  constexpr size_t numbers_per_read = 8192;
  const size_t size = header.type.bytes();
  std::string numbers(array_bytes(header.axes, header.type), '\0');
  std::vector<std::byte> stored;
  for (size_t from = 0, count = numbers.size() / size; from < count; ++from) {
    if (from % numbers_per_read == 0) {
      stored.resize(std::min(numbers_per_read, count - from) * size);
      file.read(header.data_offset + from * size, stored);
    }
    size_t to = 0, rest = from;
    for (size_t axis : header.axes) {
      to = to * axis + rest % axis;
      rest /= axis;
    }
    std::memcpy(&numbers[to * size], &stored[from % numbers_per_read * size], size);
  }
  return numbers;
}

// An IDX file is two zero bytes, a type code, a rank, the big-endian 32-bit axes, and the numbers.
constexpr size_t idx_magic_bytes = 4;

std::optional<NumberType> idx_type(char code) {
  constexpr struct {
    char code, kind;
    size_t bytes;
  } types[] = {{0x08, 'u', 1}, {0x09, 'i', 1}, {0x0b, 'i', 2},
               {0x0c, 'i', 4}, {0x0d, 'f', 4}, {0x0e, 'f', 8}};
  for (const auto &type : types)
    if (type.code == code)
      return NumberType::find(type.kind, type.bytes, true);
  return std::nullopt;
}

} // namespace

bool starts_like_idx(std::string_view start) {
  constexpr char highest_rank = 8;
  return start.size() >= idx_magic_bytes && start[0] == 0 && start[1] == 0 && idx_type(start[2]) &&
         start[3] > 0 && start[3] <= highest_rank;
}

std::unique_ptr<Array> open_idx(const std::string &path, BytesAre meaning) {
  UnzippedFile file{path};
  const std::string magic = file.read(idx_magic_bytes);
  if (!starts_like_idx(magic))
    fail("{}: this is not an IDX file", path);
  const NumberType type = *idx_type(magic[2]);

  std::vector<size_t> axes(static_cast<unsigned char>(magic[3]));
  for (size_t &axis : axes) {
    const std::string digits = file.read(4);
    if (digits.size() < 4)
      fail("{}: the file ends within its IDX header", path);
    for (char digit : digits)
      axis = axis << 8 | static_cast<unsigned char>(digit);
  }

  const size_t promised = array_bytes(axes, type);
  std::string numbers = file.read(promised);
  if (numbers.size() < promised)
    fail("{}: the header promises {} bytes of numbers, but the file has {}", path, promised,
         numbers.size());
  // Reading on also makes zlib compare its checksum.
  if (!file.read(1).empty())
    fail("{}: the header promises {} bytes of numbers, but the file has more", path, promised);
  return std::make_unique<LoadedArray>(path, axes, type, meaning, std::move(numbers));
}

std::unique_ptr<Array> open_npy(const std::string &path, BytesAre meaning) {
  InputFile file{path};
  const NpyHeader header = read_npy_header(file);
  if (header.axes.empty())
    fail("{}: the array is a single number; its first axis must count the samples", path);
  const bool is_tiny =
      file.size() <= largest_loaded_file &&
      array_bytes(std::span{header.axes}.subspan(1), header.type) <= largest_tiny_sample;
  if (!header.fortran_order && is_tiny)
    return std::make_unique<LoadedArray>(path, header.axes, header.type, meaning,
                                         std::move(file.read_all().erase(0, header.data_offset)));
  if (!header.fortran_order)
    return std::make_unique<StreamedArray>(std::move(file), header, meaning);

  if (file.size() > largest_fortran_array)
    fail("{}: an array in Fortran order may have up to 1G bytes; save numpy.ascontiguousarray(x)",
         path);
  return std::make_unique<LoadedArray>(path, header.axes, header.type, meaning,
                                       fortran_to_row_major(file, header));
}

} // namespace nntrainer
