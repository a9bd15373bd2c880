#include "nntrainer/tensor/shape.h"

#include "nntrainer/base/value.h"

#include <algorithm>

namespace nntrainer {

Shape::Shape(std::span<const size_t> given) : axes{given.size()} {
  if (axes > max_rank)
    fail("a tensor has at most {} axes, not {}", max_rank, axes);
  std::ranges::copy(given, sizes.begin());
}

void Shape::check_size() const {
  // An empty axis does not excuse the others, which loops and strides still go by.
  size_t product = 1;
  for (size_t size : *this)
    if (__builtin_mul_overflow(product, std::max<size_t>(size, 1), &product) ||
        product > most_elements)
      fail("the shape {} is too large: a tensor has at most 2^40 elements", text());
}

Shape Shape::with(size_t axis, size_t size) const {
  Shape changed = *this;
  changed[axis] = size;
  return changed;
}

Shape Shape::padded_to(size_t rank) const {
  Shape padded;
  padded.axes = std::max(rank, axes);
  std::ranges::copy(*this, std::fill_n(padded.sizes.begin(), padded.axes - axes, 1));
  return padded;
}

std::string Shape::text() const {
  std::string text;
  for (size_t size : *this)
    text += (text.empty() ? "" : ":") + std::to_string(size);
  return text;
}

std::string Shape::sample_text() const {
  return axes < 2 ? text() : Shape{std::span{begin() + 1, end()}}.text();
}

Shape Value<Shape>::parse(std::string_view text, const Rule &) {
  const auto parts = split(text, ':');
  if (parts.size() > 4)
    fail("expected at most four sizes, as in b:c:h:w");
  std::vector<size_t> sizes;
  try {
    for (std::string_view part : parts)
      sizes.push_back(Value<size_t>::parse(part, at_least(1)));
  } catch (const Error &) {
    fail("expected sizes from 1 to {} joined by colons, such as 3:32:32", Value<size_t>::largest);
  }
  const Shape shape = Shape{sizes}.padded_to(4);
  shape.check_size();
  return shape;
}

} // namespace nntrainer
