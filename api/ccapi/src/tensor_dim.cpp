#include "tensor_dim.h"

#include "api/ccapi/src/properties.h"

#include <charconv>
#include <span>

namespace ml::train {

using ccapi::refuse;

namespace {

struct TypeFacts {
  const char *name;
  unsigned int bytes;
};

/// In the order of TensorDim::DataType.
constexpr std::array<TypeFacts, 13> types{{{"QINT4", 1},
                                           {"QINT8", 1},
                                           {"QINT16", 2},
                                           {"BCQ", 4},
                                           {"Q4_K", 1},
                                           {"Q6_K", 1},
                                           {"Q4_0", 1},
                                           {"UINT4", 1},
                                           {"UINT8", 1},
                                           {"UINT16", 2},
                                           {"UINT32", 4},
                                           {"FP16", 2},
                                           {"FP32", 4}}};

std::vector<size_t> numbers_in(const std::string &text) {
  std::vector<size_t> numbers;
  for (const std::string &part : ccapi::split(ccapi::tidied(text), ':')) {
    const char *end = part.data() + part.size();
    if (const auto [stop, error] = std::from_chars(part.data(), end, numbers.emplace_back());
        stop != end || error != std::errc{})
      refuse("\"{}\" is not whole numbers joined by colons", text);
  }
  return numbers;
}

std::array<size_t, TensorDim::MAXDIM> from_the_right(std::span<const size_t> given) {
  if (given.empty() || given.size() > TensorDim::MAXDIM || std::ranges::count(given, 0) > 0)
    refuse("a shape is 1 to 4 sizes above 0");
  std::array<size_t, TensorDim::MAXDIM> sizes{1, 1, 1, 1};
  std::ranges::copy_backward(given, sizes.end());
  return sizes;
}

} // namespace

TensorDim::TensorDim(size_t b, size_t c, size_t h, size_t w, TensorType type, const Axes &effective,
                     const Axes &dynamic)
    : sizes{from_the_right(std::array{b, c, h, w})}, type{type}, effective{effective},
      dynamic{dynamic} {}

TensorDim::TensorDim(std::initializer_list<size_t> last_sizes, TensorType type)
    : sizes{from_the_right({last_sizes.begin(), last_sizes.size()})}, type{type} {}

void TensorDim::setTensorDim(unsigned int axis, size_t size) {
  if (axis >= MAXDIM)
    throw std::out_of_range{fmt::format("a shape has no axis {}", axis)};
  if (size == 0)
    refuse("a size must be above 0");
  if (isEmpty())
    sizes.fill(1);
  sizes[axis] = size;
}

int TensorDim::setTensorDim(const std::string &shape, TensorType value) {
  sizes = from_the_right(numbers_in(shape));
  type = value;
  return 0;
}

unsigned int TensorDim::rank() const {
  return std::ranges::count_if(sizes, [](size_t size) { return size > 1; });
}

std::array<size_t, TensorDim::MAXDIM> TensorDim::computeStrides() const {
  if (getFormat() == Format::NHWC)
    return {getFeatureLen(), width() * channel(), channel(), 1};
  return {getFeatureLen(), height() * width(), width(), 1};
}

unsigned int TensorDim::getDataTypeSize() const {
  return types.at(static_cast<size_t>(getDataType())).bytes;
}

TensorDim TensorDim::transpose(const std::string &direction) const {
  const std::vector<size_t> axes = numbers_in(direction);
  if (axes.size() != 3)
    refuse("a direction orders three axes, as \"1:0:2\" does; \"{}\" does not", direction);
  return transpose(std::array<size_t, MAXDIM>{0, axes[0] + 1, axes[1] + 1, axes[2] + 1});
}

TensorDim TensorDim::transpose(const std::array<size_t, MAXDIM> &axes) const {
  if (!std::ranges::is_permutation(axes, std::array<size_t, MAXDIM>{0, 1, 2, 3}))
    refuse("a transposition names each axis once");
  TensorDim result = *this;
  std::ranges::transform(axes, result.sizes.begin(), [&](size_t axis) { return sizes[axis]; });
  return result;
}

void TensorDim::reverse() { std::ranges::reverse(sizes); }

std::vector<int> TensorDim::getEffectiveDimension(bool mark_dynamic) const {
  std::vector<int> result;
  for (size_t axis = 0; axis < MAXDIM; ++axis)
    if (const size_t bit = MAXDIM - 1 - axis; effective[bit])
      result.push_back(mark_dynamic && dynamic[bit] ? -1 : static_cast<int>(sizes[axis]));
  return result;
}

std::ostream &operator<<(std::ostream &out, const TensorDim &d) {
  return out << fmt::format("Shape: {}:{}:{}:{} [ {} : {} ]\n", d.batch(), d.channel(), d.height(),
                            d.width(), types.at(static_cast<size_t>(d.getDataType())).name,
                            d.getFormat() == TensorDim::Format::NCHW ? "NCHW" : "NHWC");
}

} // namespace ml::train
