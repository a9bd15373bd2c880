#include "nntrainer/models/pretrained/file_tensors.h"

#include "nntrainer/formats/gguf.h"
#include "nntrainer/formats/safetensors.h"
#include "nntrainer/models/pretrained/weight_views.h"

#include <algorithm>

namespace nntrainer {

void FileTensors::add(const std::string &name, Entry entry) {
  if (const auto other = entries.find(name); other != entries.end())
    fail("{}: the tensor \"{}\" is also in {}", entry.file->path(), name,
         other->second.file->path());
  entries.emplace(name, std::move(entry));
}

void FileTensors::add(const GgufFile &file) {
  const auto input = std::make_shared<InputFile>(file.path());
  for (const auto &[name, tensor] : file.tensors())
    add(name, {input, file.offset_of(tensor), tensor.type(), tensor.shape()});
}

void FileTensors::add_safetensors(const std::string &file_path) {
  const auto input = std::make_shared<InputFile>(file_path);
  for (const SafetensorsEntry &entry : list_safetensors(file_path))
    add(entry.name, {input, entry.begin, entry.type, entry.shape});
}

const FileTensors::Entry &FileTensors::entry_of(std::string_view name) const {
  const auto found = entries.find(name);
  if (found == entries.end())
    fail("{}: the tensor \"{}\" is missing", path, name);
  return found->second;
}

const Shape &FileTensors::shape_of(std::string_view name) const { return entry_of(name).shape; }

StoredWeight FileTensors::take(std::string_view name, const Shape &shape, size_t row_length,
                               bool as_bytes) {
  const Entry &entry = entry_of(name);
  const TypeTraits &traits = traits_of(entry.type);
  if (as_bytes != (entry.type == DataType::U8) || entry.type == DataType::I32 ||
      row_length % traits.block_elements != 0)
    fail("{}: the tensor \"{}\" has the type {}; expected {}", entry.file->path(), name,
         traits.name, as_bytes ? "u8" : "a float type");
  // ggml leaves out outer axes of size 1.
  if (entry.shape.padded_to(max_rank) != shape.padded_to(max_rank))
    fail("{}: the tensor \"{}\" is {}, but the model's configuration makes it {}",
         entry.file->path(), name, entry.shape.text(), shape.text());
  entry.is_used = true;
  return stored_in(entry.file, entry.offset, entry.type, shape.elements() / row_length, row_length);
}

StoredWeight FileTensors::take(std::string_view name, const Shape &shape, size_t row_length) {
  return take(name, shape, row_length, false);
}

StoredWeight FileTensors::take_bytes(std::string_view name, const Shape &shape, size_t row_length) {
  return take(name, shape, row_length, true);
}

size_t FileTensors::ignore(std::string_view part) {
  size_t count = 0;
  for (auto &[name, entry] : entries)
    if (name.find(part) != std::string::npos) {
      entry.is_used = true;
      ++count;
    }
  return count;
}

void FileTensors::check_all_used() const {
  const auto is_unused = [](const auto &each) { return !each.second.is_used; };
  if (const auto first = std::ranges::find_if(entries, is_unused); first != entries.end()) {
    const auto others = std::ranges::count_if(entries, is_unused) - 1;
    fail("{}: the model's configuration has no place for the tensor \"{:.200}\"{}",
         first->second.file->path(), first->first,
         others ? fmt::format(" and {} more", others) : "");
  }
}

} // namespace nntrainer
