#pragma once

#include "nntrainer/base/file.h"
#include "nntrainer/formats/number_type.h"
#include "nntrainer/tensor/shape.h"

#include <vector>

namespace nntrainer {

constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  NumberType type;
  std::vector<size_t> axes;
  bool fortran_order;
  size_t data_offset;
};

/// Also checks that the file holds exactly the numbers that the header promises.
NpyHeader read_npy_header(const InputFile &file);

/// Writes a float32 array piece by piece. The file appears only on `commit`.
class NpyWriter {
public:
  NpyWriter(const std::string &path, const Shape &shape);

  void append(std::span<const float> values);
  /// Throws unless the values appended fill the shape exactly.
  void commit();

private:
  std::string path;
  Shape shape;
  size_t appended = 0;
  AtomicFile file;
};

} // namespace nntrainer
