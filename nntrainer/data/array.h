#pragma once

#include <memory>
#include <string>
#include <vector>

namespace nntrainer {

/// The numbers of one input or label for every sample, as a file or the caller gives them.
class Array {
public:
  Array(std::string name, size_t samples, std::vector<size_t> axes)
      : name{std::move(name)}, samples{samples}, axes{std::move(axes)} {}
  virtual ~Array() = default;

  /// Writes the `values()` numbers of a sample, in row-major order.
  virtual void read(size_t index, float *into) const = 0;

  /// Whether they were bytes, and are scaled to between 0 and 1.
  virtual bool holds_pixels() const { return false; }

  virtual std::string place(size_t index) const {
    return name + ": sample " + std::to_string(index);
  }

  size_t values() const {
    size_t product = 1;
    for (size_t size : axes)
      product *= size;
    return product;
  }

  const std::string name;
  const size_t samples;
  const std::vector<size_t> axes;        ///< of one sample
  std::vector<std::string> column_names; ///< if it is from a table with a header
};

/// The arrays of a data set: each input's and then, if there are labels, each label's.
struct Arrays {
  std::vector<std::unique_ptr<Array>> fields;
  std::vector<std::string> class_names;
};

} // namespace nntrainer
