#pragma once

#include "nntrainer/base/function_ref.h"
#include "nntrainer/formats/onnx/terms/network.h"

// Making and reading constants. All of it counts against the network's allowance.
namespace nntrainer::onnx {

/// Shares the array's memory.
Term constant(Network &network, const Array &array);
/// The values are rounded, or cut, to the type.
Term constant(Network &network, ElementType type, const Integers &dims, std::vector<double> values);
Term constant(Network &network, const Integers &list);
/// It takes the memory of one value.
Term filled(Network &network, const Integers &dims, double value,
            ElementType type = ElementType::Float);

/// A constant that is computed from `sources`, and so stems from any initializer that they do.
Term derived(std::span<const Term> sources, ElementType type, const Integers &dims,
             std::vector<double> values);

/// In row-major order.
std::vector<double> values_of(const Term &x);
Integers integers_of(const Term &x);
void copy_as_floats(const Term &x, float *out);

/// The value of all elements, if it is a constant that has but one.
std::optional<double> uniform_value(const Term &x);
bool is_finite(const Term &x);
bool equal_values(const Term &a, const Term &b);

size_t hash_with(size_t hash, size_t more);
/// A hash of which part of which initializer a constant is, or is computed from.
size_t identity_of(const Term &x);

/// Where a file does not say what was trained, it is taken to be any float initializer, or what is
/// computed from one, that is not a mask or a table of sines. A single number does not count.
bool is_parameter(const Term &x);
/// The number that a constant stands for, unless it is a parameter.
std::optional<double> plain_number(const Term &x);

} // namespace nntrainer::onnx
