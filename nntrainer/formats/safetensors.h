#pragma once

#include "nntrainer/base/aligned_buffer.h"
#include "nntrainer/base/file.h"
#include "nntrainer/formats/named_tensor.h"

#include <vector>

namespace nntrainer {

/// A safetensors file. Its tensors are mapped, not read, and live as long as it does.
class SafetensorsFile {
public:
  /// Room for some 100,000 tensors.
  static constexpr size_t most_header_bytes = size_t{16} << 20;

  explicit SafetensorsFile(const std::string &path);

  /// In the order in which their data lies.
  const std::vector<NamedTensor> &tensors() const { return contents; }

private:
  std::unique_ptr<MappedFile> file;
  /// The format has no padding, so a tensor may lie at an address that does not suit its type.
  std::vector<AlignedBuffer> aligned_copies;
  std::vector<NamedTensor> contents;
};

struct SafetensorsEntry {
  std::string name;
  DataType type;
  Shape shape;
  /// Offsets in the file, which need not suit the type.
  size_t begin, end;
};

/// Checks the file as SafetensorsFile does, but touches only its header.
std::vector<SafetensorsEntry> list_safetensors(const std::string &path);

/// Throws in a build without the format, so that a run can find that out before it trains.
void expect_safetensors(const std::string &path);

/// Replaces `path` atomically. The tensors may have any strides.
void write_safetensors(const std::string &path, std::span<const NamedTensor> tensors);

} // namespace nntrainer
