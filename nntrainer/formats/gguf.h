#pragma once

#include "nntrainer/base/file.h"
#include "nntrainer/base/function_ref.h"
#include "nntrainer/formats/named_tensor.h"

#include <map>
#include <memory>
#include <variant>
#include <vector>

namespace nntrainer {

template <class... T> using OneOrMany = std::variant<T..., std::vector<T>...>;

/// A metadata value. The types stand in the order of their numbers in the file.
using GgufValue = OneOrMany<uint8_t, int8_t, uint16_t, int16_t, uint32_t, int32_t, float, bool,
                            std::string, uint64_t, int64_t, double>;

/// A file in GGUF version 3. Its tensors are mapped, not read, and live as long as it does.
class GgufFile {
public:
  using Metadata = std::map<std::string, GgufValue, std::less<>>;

  explicit GgufFile(const std::string &path);

  const std::string &path() const { return name; }
  std::span<const std::byte> bytes() const { return file->bytes(); }
  const Metadata &metadata() const { return values; }
  const GgufValue *find(std::string_view key) const;

  /// Throws if the key is absent or of another type.
  template <class T> const T &get(std::string_view key) const {
    if (const T *value = std::get_if<T>(find(key)))
      return *value;
    reject(key, GgufValue{std::in_place_type<T>}.index());
  }

  /// In the file's order, with shapes outermost first (the file has them the other way round).
  const std::vector<NamedTensor> &tensors() const { return contents; }
  /// Where one of them starts in the file.
  size_t offset_of(const Tensor &tensor) const {
    return tensor.data<std::byte>() - file->bytes().data();
  }

private:
  void parse();
  [[noreturn]] void reject(std::string_view key, size_t wanted_index) const;

  std::string name;
  std::unique_ptr<MappedFile> file;
  Metadata values;
  std::vector<NamedTensor> contents;
};

/// Replaces `path` atomically. The tensors may have any strides.
void write_gguf(const std::string &path,
                std::span<const std::pair<std::string, GgufValue>> metadata,
                std::span<const NamedTensor> tensors);

/// The same for tensors that give only their type and shape: `write_data` appends each one's bytes.
void write_gguf(const std::string &path,
                std::span<const std::pair<std::string, GgufValue>> metadata,
                std::span<const NamedTensor> tensors,
                FunctionRef<void(size_t index, AtomicFile &)> write_data);

} // namespace nntrainer
