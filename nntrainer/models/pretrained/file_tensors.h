#pragma once

#include "nntrainer/base/file.h"
#include "nntrainer/models/pretrained/stored_weight.h"

#include <map>

namespace nntrainer {

class GgufFile;

/// The tensors in a model's files, by their names there. It notes which were asked for, so that
/// none is dropped unseen.
class FileTensors {
public:
  /// `path` is the model's, for messages.
  explicit FileTensors(std::string path) : path{std::move(path)} {}

  void add(const GgufFile &file);
  void add_safetensors(const std::string &file_path);

  size_t size() const { return entries.size(); }
  bool has(std::string_view name) const { return entries.contains(name); }
  /// Throws if it is missing, as do the next two.
  const Shape &shape_of(std::string_view name) const;

  /// The tensor, which must have this shape and a float or block type, in rows of `row_length`.
  StoredWeight take(std::string_view name, const Shape &shape, size_t row_length);
  /// The same for one of bytes.
  StoredWeight take_bytes(std::string_view name, const Shape &shape, size_t row_length);

  /// Passes over the tensors whose names hold `part`, and returns how many there are.
  size_t ignore(std::string_view part);
  /// Throws, naming the first, if a tensor was neither taken nor ignored.
  void check_all_used() const;

private:
  struct Entry {
    std::shared_ptr<const InputFile> file;
    size_t offset;
    DataType type;
    Shape shape;
    mutable bool is_used = false;
  };

  void add(const std::string &name, Entry entry);
  const Entry &entry_of(std::string_view name) const;
  StoredWeight take(std::string_view name, const Shape &shape, size_t row_length, bool as_bytes);

  std::string path;
  std::map<std::string, Entry, std::less<>> entries;
};

} // namespace nntrainer
