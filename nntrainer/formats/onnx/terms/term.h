#pragma once

#include "nntrainer/base/error.h"
#include "nntrainer/formats/onnx/terms/dims.h"

#include <array>

namespace nntrainer::onnx {

class Network;

/// c:h:w.
using Sizes = std::array<int64_t, 3>;

/// One output of a layer.
struct Outlet {
  size_t layer = 0;
  Sizes sizes{};
  size_t output = 0;
};

/// The memory behind a constant.
struct Numbers {
  ElementType type;
  const std::byte *data;
  std::shared_ptr<const void> owner;
  int64_t offset = 0;
  /// The float initializer that they stem from, if any.
  std::string origin;
  /// How many values that has.
  int64_t origin_count = 0;
  Source source = Source::Literal;
  /// A hash of the views that they were computed from; 0 if they were not computed from any.
  size_t derivation = 0;
  /// Of a layer's weight: the exporter's name for it, where that tells equal parameters apart.
  std::string parameter;
  /// They may belong to another parameter than `origin`, which only has the same values.
  bool may_be_copy = false;
};

/// Position i of `axis` belongs to the sample i / inner mod batch. So an axis may join the batch
/// with others, as in [batch · heads, tokens, width].
struct BatchPlace {
  size_t axis;
  int64_t inner = 1;

  bool operator==(const BatchPlace &) const = default;
};

/// A tensor of the file, as far as it is known before the model runs: a strided view, either of
/// numbers or of what a layer gives for one sample. The second kind flows. It is always dense, but
/// its axes may lie in any order, so that reshaping and transposing add no layer until one needs
/// the values in their place, and often none at all.
struct Term {
  Network *network;
  ElementType type;
  /// As the file sees them, with the batch of the export.
  Integers dims;
  /// Of a flow: within a sample.
  Integers strides;
  std::optional<Numbers> numbers;
  Outlet outlet;
  /// Empty for a constant, and wherever the whole tensor belongs to one sample.
  std::optional<BatchPlace> batch;

  bool is_constant() const { return numbers.has_value(); }
  size_t rank() const { return dims.size(); }
  int64_t count() const { return element_count(dims); }
  bool has_batch_on(size_t axis) const { return batch && batch->axis == axis; }
  /// `dims`, with the batch divided out.
  Integers sample_dims() const;
};

using Terms = std::vector<Term>;

/// An operation would let one sample see another, or treat them differently.
class MixesSamples : public Error {
public:
  MixesSamples() : Error{"it works across the batch axis, but samples must be independent"} {}
};

inline bool is_float(ElementType type) {
  return type == ElementType::Float || type == ElementType::Double ||
         type == ElementType::Float16 || type == ElementType::BFloat16;
}

} // namespace nntrainer::onnx
