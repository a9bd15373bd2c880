#include "nntrainer/formats/onnx/initializers.h"

#include "nntrainer/formats/onnx/terms/constants.h"
#include "nntrainer/formats/onnx/terms/views.h"

#include <cstring>

namespace nntrainer::onnx {
namespace {

constexpr size_t longest_origin = 200;

/// The exporter has made the name up, for something that it computed.
bool is_anonymous(const std::string &name) {
  return name.starts_with("onnx::") || name.find_first_not_of("0123456789") == name.npos;
}

bool is_computed(const Array &array) { return is_anonymous(array.name) || !array.made_of.empty(); }

bool is_matrix(const Array &array) {
  return array.type == ElementType::Float && array.dims.size() == 2 && !array.bytes.empty();
}

uint32_t bits_at(const Array &matrix, int64_t row, int64_t column) {
  uint32_t bits = 0;
  std::memcpy(&bits, &matrix.bytes[(row * matrix.dims[1] + column) * sizeof bits], sizeof bits);
  return bits;
}

bool is_transpose(Network &network, const Array &a, const Array &b) {
  network.spend(a.dims[0] * a.dims[1]);
  for (int64_t row = 0; row < a.dims[0]; ++row)
    for (int64_t column = 0; column < a.dims[1]; ++column)
      if (bits_at(a, row, column) != bits_at(b, column, row))
        return false;
  return true;
}

Term as_stored(Network &network, const Array &array) {
  Term x = constant(network, array);
  if (is_float(array.type)) {
    x.numbers->origin =
        (array.made_of.empty() ? array.name : array.made_of).substr(0, longest_origin);
    x.numbers->origin_count = static_cast<int64_t>(array.bytes.size() / element_bytes(array.type));
  }
  return x;
}

} // namespace

Initializers::Initializers(const Graph &graph) {
  for (const Array &array : graph.initializers)
    if (is_matrix(array) && !is_computed(array))
      named_matrices.emplace(Outline{array.dims[0], array.dims[1], bits_at(array, 0, 0)}, &array);
}

Term Initializers::term_of(Network &network, const Array &array) const {
  if (is_matrix(array) && is_computed(array))
    if (const auto found =
            named_matrices.find({array.dims[1], array.dims[0], bits_at(array, 0, 0)});
        found != named_matrices.end() && is_transpose(network, array, *found->second) &&
        !uniform_value(constant(network, array))) {
      Term view = transposed(as_stored(network, *found->second), {1, 0});
      view.numbers->may_be_copy = true;
      return view;
    }
  return as_stored(network, array);
}

Term alias_of(Term initializer, const std::string &name) {
  Numbers &numbers = *initializer.numbers;
  // Each use of one parameter is folded anew, so that this may be the same, or its clone.
  numbers.may_be_copy = is_anonymous(name);
  if (!numbers.may_be_copy && !numbers.origin.empty())
    numbers.origin = name.substr(0, longest_origin);
  return initializer;
}

} // namespace nntrainer::onnx
