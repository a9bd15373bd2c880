#include "nntrainer/formats/npy.h"

#include "nntrainer/base/aligned_buffer.h"
#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"

#include <bit>
#include <charconv>

namespace nntrainer {
namespace {

// The magic is followed by a major and a minor version, the header's length, and the header: a
// Python dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }.
constexpr size_t length_offset = npy_magic.size() + 2;
constexpr size_t longest_header = 65535;
constexpr size_t most_axes = 64; // as in NumPy
constexpr size_t data_alignment = 64;

/// The rest of the dictionary, from the value of `key` on.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos)
    fail("the .npy header is damaged: it has no \"{}\"", key);
  return trim(dictionary.substr(colon + 1));
}

std::optional<size_t> whole_number(std::string_view text) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

NumberType parse_type(std::string_view value) {
  if (value.starts_with('['))
    fail("the array holds records; save a plain array of numbers");
  const std::string_view name = trim(value.substr(0, value.find_first_of(",}")), "'\" ");
  if (name.size() >= 3)
    if (const auto type =
            NumberType::find(name[1], whole_number(name.substr(2)).value_or(0), name[0] == '>'))
      return *type;
  fail("the array has the type \"{:.20}\"; save booleans, integers or floats of up to 64 bits",
       name);
}

std::vector<size_t> parse_axes(std::string_view value) {
  const size_t close = value.find(')');
  if (!value.starts_with('(') || close == std::string_view::npos)
    fail("the .npy header is damaged: its shape is not in brackets");
  std::vector<size_t> axes;
  for (std::string_view item : split(value.substr(1, close - 1), ',')) {
    if (item.empty())
      continue;
    const auto size = whole_number(trim(item, "L")); // Python 2 wrote 3L
    if (!size)
      fail("the .npy header is damaged: \"{:.30}\" is not a size", item);
    axes.push_back(*size);
  }
  if (axes.size() > most_axes)
    fail("the array has {} axes, but the limit is {}", axes.size(), most_axes);
  return axes;
}

bool parse_order(std::string_view value) {
  if (!value.starts_with("True") && !value.starts_with("False"))
    fail("the .npy header is damaged: its fortran_order is neither True nor False");
  return value.starts_with("True");
}

NpyHeader parse_header(std::string_view start, size_t file_bytes) {
  if (!start.starts_with(npy_magic) || start.size() < length_offset + 4)
    fail("this is not a .npy file; write one with numpy.save");
  const auto byte = [&](size_t at) -> size_t { return static_cast<unsigned char>(start[at]); };
  const size_t version = byte(npy_magic.size());
  if (version < 1 || version > 3)
    fail("this is version {} of .npy; versions 1 to 3 can be read", version);

  const size_t text_offset = length_offset + (version == 1 ? 2 : 4);
  size_t length = 0;
  for (size_t at = text_offset; at-- > length_offset;)
    length = length << 8 | byte(at);
  if (length > start.size() - text_offset)
    fail("the .npy header is damaged or cut short: it claims {} bytes", length);

  const std::string_view dictionary = start.substr(text_offset, length);
  NpyHeader header{parse_type(value_of(dictionary, "descr")),
                   parse_axes(value_of(dictionary, "shape")),
                   parse_order(value_of(dictionary, "fortran_order")), text_offset + length};
  const size_t promised = array_bytes(header.axes, header.type);
  if (promised != file_bytes - header.data_offset)
    fail("the header promises {} bytes of numbers, but the file has {}", promised,
         file_bytes - header.data_offset);
  return header;
}

} // namespace

NpyHeader read_npy_header(const InputFile &file) {
  const std::string start = file.read_start(length_offset + 4 + longest_header);
  return at_place(file.path() + ":", [&] { return parse_header(start, file.size()); });
}

NpyWriter::NpyWriter(const std::string &path, const Shape &shape)
    : path{path}, shape{shape}, file{path} {
  std::string axes;
  for (size_t size : shape)
    axes += fmt::format("{},", size);
  const std::string dictionary =
      fmt::format("{{'descr': '{}f4', 'fortran_order': False, 'shape': ({})}}",
                  std::endian::native == std::endian::big ? '>' : '<', axes);
  constexpr size_t text_offset = length_offset + 2;
  const size_t length = round_up(text_offset + dictionary.size() + 1, data_alignment) - text_offset;
  file.write(npy_magic);
  file.write(std::string{1, 0, static_cast<char>(length), static_cast<char>(length >> 8)});
  file.write(fmt::format("{:<{}}\n", dictionary, length - 1));
}

void NpyWriter::append(std::span<const float> values) {
  file.write(std::as_bytes(values));
  appended += values.size();
}

void NpyWriter::commit() {
  if (appended != shape.elements())
    fail("{}: an array of {} needs {}, but got {}", path, shape.text(),
         count_of(shape.elements(), "value"), appended);
  file.commit();
}

} // namespace nntrainer
