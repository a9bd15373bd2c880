#include "nntrainer/formats/safetensors.h"

#include "nntrainer/base/error.h"
#include "nntrainer/base/text.h"
#include "nntrainer/formats/json_nesting.h"
#include "nntrainer/formats/tensor_file.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstring>

namespace nntrainer {
namespace {

using Json = nlohmann::json;
using Entry = SafetensorsEntry;

constexpr std::string_view metadata_key = "__metadata__";

constexpr std::pair<DataType, std::string_view> dtypes[] = {
    {DataType::FP32, "F32"}, {DataType::FP16, "F16"}, {DataType::BF16, "BF16"},
    {DataType::I32, "I32"},  {DataType::U8, "U8"},
};

DataType data_type_of(const Json &dtype) {
  if (!dtype.is_string())
    fail("it has no dtype");
  const auto &wanted = dtype.get_ref<const std::string &>();
  std::vector<std::string_view> supported;
  for (const auto &[type, name] : dtypes) {
    if (name == wanted)
      return type;
    supported.push_back(name);
  }
  fail("its dtype, {}, is not supported; these are: {}", wanted, join(supported, ", "));
}

std::string_view dtype_of(DataType type) {
  for (const auto &[candidate, name] : dtypes)
    if (candidate == type)
      return name;
  fail("safetensors has no dtype for {}", traits_of(type).name);
}

std::vector<size_t> sizes_in(Json &fields, const char *key) {
  const Json &list = fields[key];
  if (!list.is_array() ||
      !std::all_of(list.begin(), list.end(), std::mem_fn(&Json::is_number_unsigned)))
    fail("its {} must be a list of whole numbers, none negative", key);
  return list.get<std::vector<size_t>>();
}

Entry read_entry(const std::string &name, Json &fields) {
  if (!fields.is_object())
    fail("expected an object with dtype, shape and data_offsets");
  const DataType type = data_type_of(fields["dtype"]);
  const Shape shape{sizes_in(fields, "shape")};
  shape.check_size();
  const auto offsets = sizes_in(fields, "data_offsets");
  const size_t size = bytes_of(type, shape.elements());
  if (offsets.size() != 2 || offsets[1] < offsets[0] || offsets[1] - offsets[0] != size)
    fail("its data_offsets must be {} bytes apart, to fit the shape {}", size, shape.text());
  return {name, type, shape, offsets[0], offsets[1]};
}

/// The offsets count from the end of the header.
std::vector<Entry> read_entries(std::string_view header) {
  check_json_nesting(header);
  Json root = Json::parse(header, nullptr, /*allow_exceptions=*/false);
  if (!root.is_object())
    fail("the file is damaged: its header is not valid JSON");
  std::vector<Entry> entries;
  for (auto item = root.begin(); item != root.end(); ++item)
    if (item.key() != metadata_key)
      at_place(fmt::format("tensor \"{}\":", item.key()),
               [&] { entries.push_back(read_entry(item.key(), item.value())); });
  std::ranges::stable_sort(entries, {}, [](const Entry &e) { return std::pair{e.begin, e.end}; });
  return entries;
}

std::string_view header_of(std::span<const std::byte> bytes) {
  refuse_failed_download(bytes);
  uint64_t size = 0;
  if (bytes.size() <= sizeof size || as_text(bytes)[sizeof size] != '{')
    fail("this is not a safetensors file: it has no JSON header after its first 8 bytes");
  std::memcpy(&size, bytes.data(), sizeof size);
  if (size > SafetensorsFile::most_header_bytes)
    fail("the header claims {} bytes, but the limit is {} MiB", size,
         SafetensorsFile::most_header_bytes >> 20);
  if (size > bytes.size() - sizeof size)
    fail("the file is cut short: it ends within its header, after {} bytes", bytes.size());
  return as_text(bytes.subspan(sizeof size, size));
}

std::string make_header(std::span<const NamedTensor> tensors) {
  check_unique_names(tensors);
  Json root = Json::object();
  size_t offset = 0;
  for (const auto &[name, tensor] : tensors) {
    if (name == metadata_key)
      fail("a tensor cannot be named {}", metadata_key);
    const size_t end = offset + tensor.bytes().size();
    root[name] = {{"dtype", dtype_of(tensor.type())},
                  {"shape", std::vector<size_t>(tensor.shape().begin(), tensor.shape().end())},
                  {"data_offsets", {offset, end}}};
    offset = end;
  }
  try {
    std::string header = root.dump();
    header.resize(round_up(header.size(), sizeof(uint64_t)), ' ');
    return header;
  } catch (const Json::type_error &) {
    fail("the names of tensors must be UTF-8");
  }
}

std::vector<Entry> checked_entries(std::span<const std::byte> bytes) {
  const std::string_view header = header_of(bytes);
  const size_t start = sizeof(uint64_t) + header.size(), size = bytes.size() - start;
  std::vector<Entry> entries = read_entries(header);
  size_t covered = 0;
  for (Entry &entry : entries) {
    if (entry.begin != covered)
      fail("tensor \"{}\": its data starts at {}, not at {}: tensors must neither overlap nor "
           "leave gaps",
           entry.name, entry.begin, covered);
    if (entry.end > size)
      fail("the file is cut short: it ends within tensor \"{}\", after {} bytes", entry.name,
           bytes.size());
    covered = entry.end;
    entry.begin += start;
    entry.end += start;
  }
  if (covered != size)
    fail("the file is damaged: it has {} after its last tensor", count_of(size - covered, "byte"));
  return entries;
}

} // namespace

SafetensorsFile::SafetensorsFile(const std::string &path)
    : file{std::make_unique<MappedFile>(path)} {
  for (Entry &entry : at_place(path + ":", [&] { return checked_entries(file->bytes()); })) {
    const auto data = file->bytes().subspan(entry.begin, entry.end - entry.begin);
    std::byte *start = data.data();
    if (!data.empty() && entry.begin % bytes_of(entry.type, 1) != 0) {
      start = aligned_copies.emplace_back(data.size()).data();
      std::memcpy(start, data.data(), data.size());
    }
    contents.push_back({std::move(entry.name), {start, entry.shape, entry.type}});
  }
}

std::vector<Entry> list_safetensors(const std::string &path) {
  const MappedFile file{path};
  return at_place(path + ":", [&] { return checked_entries(file.bytes()); });
}

void expect_safetensors(const std::string &) {}

void write_safetensors(const std::string &path, std::span<const NamedTensor> tensors) {
  const std::string header = at_place(path + ":", [&] { return make_header(tensors); });
  const uint64_t header_size = header.size();
  AtomicFile file{path};
  file.write(std::as_bytes(std::span{&header_size, 1}));
  file.write(header);
  for (const NamedTensor &each : tensors)
    write_row_major(file, each.tensor);
  file.commit();
}

} // namespace nntrainer
