#include "nntrainer/formats/onnx/terms/constants.h"

#include "nntrainer/tensor/cpu_backend/blocks/half.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace nntrainer::onnx {
namespace {

/// Calls `visit` with each value, in row-major order.
void for_each_value(const Term &x, const auto &visit) {
  x.network->spend(x.count());
  const auto read = [&]<class T>(T, const auto &decode) {
    const auto *data = reinterpret_cast<const T *>(x.numbers->data);
    for_each_offset(x.dims, x.strides, x.numbers->offset,
                    [&](int64_t offset) { visit(static_cast<double>(decode(data[offset]))); });
  };
  switch (x.numbers->type) {
  case ElementType::Float:
    return read(float{}, std::identity{});
  case ElementType::Double:
    return read(double{}, std::identity{});
  case ElementType::Float16:
    return read(uint16_t{}, from_half);
  case ElementType::BFloat16:
    return read(uint16_t{}, [](uint32_t bits) { return std::bit_cast<float>(bits << 16); });
  case ElementType::Int64:
    return read(int64_t{}, std::identity{});
  case ElementType::Int32:
    return read(int32_t{}, std::identity{});
  case ElementType::Int8:
    return read(int8_t{}, std::identity{});
  default:
    return read(uint8_t{}, std::identity{});
  }
}

template <class T> Numbers held(ElementType type, std::vector<T> values) {
  const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
  return {type, reinterpret_cast<const std::byte *>(owner->data()), owner};
}

/// Without the repetitions that broadcasting has added.
Term distinct(Term x) {
  for (size_t axis = 0; axis < x.rank(); ++axis)
    if (x.strides[axis] == 0)
      x.dims[axis] = std::min<int64_t>(x.dims[axis], 1);
  return x;
}

} // namespace

Term constant(Network &network, const Array &array) {
  using enum ElementType;
  constexpr std::array others{Int64, Int32, Int8, UInt8, Bool};
  if (!is_float(array.type) && std::ranges::count(others, array.type) == 0)
    fail("constants of {} are not supported", name_of(array.type));
  Numbers numbers{array.type, array.bytes.data(), array.owner};
  numbers.source = is_float(array.type) ? array.source : Source::Fixed;
  return {&network, array.type, array.dims, row_major_strides(array.dims), numbers};
}

Term constant(Network &network, ElementType type, const Integers &dims,
              std::vector<double> values) {
  Term x{&network, type, dims, row_major_strides(dims)};
  network.spend(x.count());
  if (!is_float(type))
    for (double &value : values)
      value = type == ElementType::Bool ? value != 0 : std::trunc(value);
  if (type == ElementType::Float || type == ElementType::Bool)
    x.numbers = held(ElementType::Float, std::vector<float>(values.begin(), values.end()));
  else
    x.numbers = held(ElementType::Double, std::move(values));
  return x;
}

Term constant(Network &network, const Integers &list) {
  return constant(network, ElementType::Int64, {std::ssize(list)}, {list.begin(), list.end()});
}

Term filled(Network &network, const Integers &dims, double value, ElementType type) {
  element_count(dims);
  Term x = constant(network, type, {}, {value});
  x.dims = dims;
  x.strides.assign(dims.size(), 0);
  return x;
}

Term derived(std::span<const Term> sources, ElementType type, const Integers &dims,
             std::vector<double> values) {
  Term x = constant(*sources[0].network, type, dims, std::move(values));
  Numbers &numbers = *x.numbers;
  for (const Term &term : sources) {
    const Numbers &from = *term.numbers;
    if (!is_float(type) || from.source == Source::Literal || distinct(term).count() < 2)
      continue;
    if (from.source > numbers.source) {
      numbers.source = from.source;
      numbers.origin = from.origin;
    }
    numbers.origin_count = std::min(numbers.origin_count + from.origin_count, most_values);
    numbers.derivation = hash_with(numbers.derivation, identity_of(term));
    numbers.may_be_copy |= from.may_be_copy;
  }
  return x;
}

std::vector<double> values_of(const Term &x) {
  std::vector<double> values;
  for_each_value(x, [&](double value) { values.push_back(value); });
  return values;
}

Integers integers_of(const Term &x) {
  // Exporters write "to the end" as the largest integer. This is as good, and safe to add to.
  constexpr double far = 0x1p60;
  Integers values;
  for_each_value(x, [&](double value) {
    if (value != std::trunc(value))
      fail("{} is not a whole number", value);
    values.push_back(static_cast<int64_t>(std::clamp(value, -far, far)));
  });
  return values;
}

void copy_as_floats(const Term &x, float *out) {
  for_each_value(x, [&](double value) { *out++ = static_cast<float>(value); });
}

std::optional<double> uniform_value(const Term &x) {
  if (!x.is_constant() || x.count() == 0)
    return {};
  std::optional<double> first;
  bool differs = false;
  for_each_value(distinct(x), [&](double value) {
    differs |= first && value != *first;
    first = first.value_or(value);
  });
  return differs ? std::nullopt : first;
}

bool is_finite(const Term &x) {
  bool all = true;
  for_each_value(distinct(x),
                 [&](double value) { all &= std::isfinite(static_cast<float>(value)); });
  return all;
}

bool equal_values(const Term &a, const Term &b) {
  if (a.dims != b.dims)
    return false;
  const Numbers &left = *a.numbers, &right = *b.numbers;
  const bool is_same_view = left.data == right.data && left.type == right.type &&
                            left.offset == right.offset && a.strides == b.strides;
  return is_same_view || values_of(a) == values_of(b);
}

size_t hash_with(size_t hash, size_t more) {
  const std::array both{hash, more};
  return std::hash<std::string_view>{}({reinterpret_cast<const char *>(both.data()), sizeof both});
}

size_t identity_of(const Term &x) {
  size_t hash = hash_with(std::hash<std::string>{}(x.numbers->origin), x.numbers->derivation);
  hash = hash_with(hash, x.numbers->offset);
  for (size_t axis = 0; axis < x.rank(); ++axis)
    if (x.dims[axis] > 1)
      hash = hash_with(hash_with(hash, x.dims[axis]), x.strides[axis]);
  return hash;
}

bool is_parameter(const Term &x) {
  if (!x.is_constant() || x.numbers->source < Source::Initializer ||
      distinct(x).count() < (x.numbers->source == Source::Slope ? 1 : 2))
    return false;
  if (x.numbers->source > Source::Initializer || uniform_value(x))
    return true;
  const std::vector<double> values = values_of(distinct(x));
  const auto [low, high] = std::ranges::minmax(values);
  const auto is_extreme = [&, low = low, high = high](double v) { return v == low || v == high; };
  const bool is_mask = (low == 0 || high == 0) && std::ranges::all_of(values, is_extreme);
  const bool are_sines = (values[0] == 0 || values[0] == 1) && low >= -1 && high <= 1;
  return !is_mask && !are_sines;
}

std::optional<double> plain_number(const Term &x) {
  return is_parameter(x) ? std::nullopt : uniform_value(x);
}

} // namespace nntrainer::onnx
