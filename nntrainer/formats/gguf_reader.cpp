#include "nntrainer/base/aligned_buffer.h"
#include "nntrainer/base/error.h"
#include "nntrainer/formats/gguf_types.h"
#include "nntrainer/formats/tensor_file.h"

#include <cstring>

namespace nntrainer {
namespace {

/// It bounds every count and length, and so what a damaged one can make us allocate.
constexpr size_t most_header_bytes = size_t{128} << 20;

[[noreturn]] void fail_cut_short(size_t file_size) {
  fail("the file is cut short or damaged: it ends too early, after {} bytes", file_size);
}

/// Reads the header from front to back, and never past the end of the file.
class Cursor {
public:
  explicit Cursor(std::span<const std::byte> bytes) : bytes{bytes} {}

  size_t position() const { return offset; }

  template <class T> T read() {
    if constexpr (std::is_same_v<T, std::string>) {
      return std::string{as_text(take(read<uint64_t>()))};
    } else if constexpr (std::is_same_v<T, bool>) {
      return read<uint8_t>() != 0;
    } else {
      T value;
      std::memcpy(&value, take(sizeof value).data(), sizeof value);
      return value;
    }
  }

  /// A count of items that take `least_bytes` or more each.
  size_t read_count(size_t least_bytes) {
    const auto count = read<uint64_t>();
    expect(count, least_bytes);
    return count;
  }

  std::span<const std::byte> take(uint64_t size) {
    expect(size, 1);
    offset += size;
    return bytes.subspan(offset - size, size);
  }

private:
  void expect(uint64_t count, size_t bytes_each) const {
    if (count > (bytes.size() - offset) / bytes_each)
      fail_cut_short(bytes.size());
    if (count > (most_header_bytes - offset) / bytes_each)
      fail("the file is damaged, or its header is above the limit of {} MiB",
           most_header_bytes >> 20);
  }

  std::span<const std::byte> bytes;
  size_t offset = 0;
};

void read_signature(Cursor &cursor) {
  if (as_text(cursor.take(gguf::magic.size())) != gguf::magic)
    fail("this is not a GGUF file: it does not start with \"{}\"", gguf::magic);
  const auto version = cursor.read<uint32_t>();
  if (version == __builtin_bswap32(gguf::version))
    fail("this GGUF file is big-endian; only little-endian ones can be read");
  if (version != gguf::version)
    fail("this is GGUF version {}; only version {} can be read", version, gguf::version);
}

template <size_t Index = 0> GgufValue read_typed(Cursor &cursor, uint32_t code, bool is_array) {
  if constexpr (Index == gguf::element_types) {
    if (code == gguf::array_code)
      fail("arrays of arrays are not supported");
    fail("unknown value type {}", code);
  } else {
    if (code != gguf::element_code(Index))
      return read_typed<Index + 1>(cursor, code, is_array);
    using T = std::variant_alternative_t<Index, GgufValue>;
    if (!is_array)
      return GgufValue{std::in_place_index<Index>, cursor.read<T>()};
    std::vector<T> items(cursor.read_count(std::min(sizeof(T), sizeof(uint64_t))));
    for (auto &&item : items)
      item = cursor.read<T>();
    return items;
  }
}

GgufValue read_value(Cursor &cursor) {
  const auto code = cursor.read<uint32_t>();
  const bool is_array = code == gguf::array_code;
  return read_typed(cursor, is_array ? cursor.read<uint32_t>() : code, is_array);
}

struct TensorInfo {
  std::string name;
  Shape shape;
  DataType type;
  uint64_t offset; ///< from the start of the data, which follows the header
};

/// Names from a damaged file can be of any length.
std::string place_of(std::string_view kind, std::string_view name) {
  return fmt::format("{} \"{}\":", kind, name.substr(0, 200));
}

TensorInfo read_tensor_info(Cursor &cursor, size_t alignment) {
  TensorInfo info{.name = cursor.read<std::string>()};
  at_place(place_of("tensor", info.name), [&] {
    const auto rank = cursor.read<uint32_t>();
    if (rank > max_rank)
      fail("it has {} axes, but the limit is {}", rank, max_rank);
    info.shape = info.shape.padded_to(rank);
    for (size_t axis = rank; axis-- > 0;)
      info.shape[axis] = cursor.read<uint64_t>();
    info.shape.check_size();

    info.type = gguf::data_type_of(cursor.read<uint32_t>());
    const size_t block = traits_of(info.type).block_elements;
    if (const size_t row = info.shape.padded_to(1).back(); row % block != 0)
      fail("its rows of {} are not whole blocks of {}", row, block);

    info.offset = cursor.read<uint64_t>();
    if (info.offset % alignment != 0)
      fail("its offset, {}, is no multiple of the alignment, {}", info.offset, alignment);
  });
  return info;
}

} // namespace

GgufFile::GgufFile(const std::string &path) : name{path}, file{std::make_unique<MappedFile>(path)} {
  at_place(path + ":", [&] { parse(); });
}

void GgufFile::parse() {
  const std::span<std::byte> bytes = file->bytes();
  refuse_failed_download(bytes);
  Cursor cursor{bytes};
  read_signature(cursor);
  constexpr size_t least_tensor_bytes = 24, least_entry_bytes = 13;
  const size_t tensor_count = cursor.read_count(least_tensor_bytes);
  const size_t entry_count = cursor.read_count(least_entry_bytes);

  for (size_t i = 0; i < entry_count; ++i) {
    const auto key = cursor.read<std::string>();
    at_place(place_of("key", key), [&] {
      if (!values.emplace(key, read_value(cursor)).second)
        fail("it is given twice");
    });
  }

  const size_t alignment = gguf::alignment_from(find(gguf::alignment_key));
  std::vector<TensorInfo> infos;
  for (size_t i = 0; i < tensor_count; ++i)
    infos.push_back(read_tensor_info(cursor, alignment));

  const auto data = bytes.subspan(std::min(round_up(cursor.position(), alignment), bytes.size()));
  size_t unclaimed = data.size();
  for (TensorInfo &info : infos) {
    const size_t size = bytes_of(info.type, info.shape.elements());
    if (info.offset > data.size() || size > data.size() - info.offset)
      at_place(place_of("tensor", info.name), [&] { fail_cut_short(bytes.size()); });
    // Otherwise a small file could stand for weights of any size.
    if (size > unclaimed)
      fail("the file is damaged: its tensors overlap");
    unclaimed -= size;
    contents.push_back({std::move(info.name), {data.data() + info.offset, info.shape, info.type}});
  }
  check_unique_names(contents);
}

const GgufValue *GgufFile::find(std::string_view key) const {
  const auto found = values.find(key);
  return found == values.end() ? nullptr : &found->second;
}

void GgufFile::reject(std::string_view key, size_t wanted_index) const {
  const GgufValue *value = find(key);
  if (!value)
    fail("{}: the key \"{}\" is missing", name, key);
  fail("{}: the key \"{}\" has the type {}; expected {}", name, key,
       gguf::value_type_name(value->index()), gguf::value_type_name(wanted_index));
}

} // namespace nntrainer
