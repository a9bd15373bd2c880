#include "nntrainer/base/aligned_buffer.h"
#include "nntrainer/base/error.h"
#include "nntrainer/formats/gguf_types.h"
#include "nntrainer/formats/tensor_file.h"

#include <algorithm>
#include <unordered_set>

namespace nntrainer {
namespace {

using Entry = std::pair<std::string, GgufValue>;

template <class T> void append(std::string &header, const T &number) {
  header += as_text(std::as_bytes(std::span{&number, 1}));
}

void append(std::string &header, const std::string &text) {
  append<uint64_t>(header, text.size());
  header += text;
}

template <class T> void append(std::string &header, const std::vector<T> &items) {
  append<uint64_t>(header, items.size());
  for (const T &item : items)
    append(header, item);
}

void append_entry(std::string &header, const std::string &key, const GgufValue &value) {
  append(header, key);
  if (value.index() >= gguf::element_types)
    append(header, gguf::array_code);
  append(header, gguf::element_code(value.index()));
  std::visit([&](const auto &content) { append(header, content); }, value);
}

std::string make_header(std::span<const Entry> metadata, std::span<const NamedTensor> tensors,
                        size_t alignment) {
  std::string header{gguf::magic};
  append(header, gguf::version);
  append<uint64_t>(header, tensors.size());
  append<uint64_t>(header, metadata.size());

  std::unordered_set<std::string_view> keys;
  for (const auto &[key, value] : metadata) {
    if (!keys.insert(key).second)
      fail("the key \"{}\" is given twice", key);
    append_entry(header, key, value);
  }

  check_unique_names(tensors);
  uint64_t offset = 0;
  for (const auto &[name, tensor] : tensors) {
    append(header, name);
    append(header, static_cast<uint32_t>(tensor.rank()));
    for (size_t axis = tensor.rank(); axis-- > 0;)
      append<uint64_t>(header, tensor.size(axis));
    append(header, gguf::ggml_type_of(tensor.type()));
    append(header, offset);
    offset += round_up(tensor.bytes().size(), alignment);
  }
  return header;
}

} // namespace

void write_gguf(const std::string &path, std::span<const Entry> metadata,
                std::span<const NamedTensor> tensors) {
  write_gguf(path, metadata, tensors,
             [&](size_t index, AtomicFile &file) { write_row_major(file, tensors[index].tensor); });
}

void write_gguf(const std::string &path, std::span<const Entry> metadata,
                std::span<const NamedTensor> tensors,
                FunctionRef<void(size_t, AtomicFile &)> write_data) {
  size_t alignment = 0;
  const std::string header = at_place(path + ":", [&] {
    const auto given = std::ranges::find(metadata, gguf::alignment_key, &Entry::first);
    alignment = gguf::alignment_from(given == metadata.end() ? nullptr : &given->second);
    return make_header(metadata, tensors, alignment);
  });

  AtomicFile file{path};
  const auto pad = [&] {
    file.write(std::string(round_up(file.size(), alignment) - file.size(), '\0'));
  };
  file.write(header);
  pad();
  for (size_t index = 0; index < tensors.size(); ++index) {
    write_data(index, file);
    pad();
  }
  file.commit();
}

} // namespace nntrainer
