#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace nntrainer {

constexpr size_t max_rank = 6;

/// The sizes of a tensor's axes, outermost first. What flows between layers is b:c:h:w.
class Shape {
public:
  /// Far above any device's memory, and far enough below 2^64 for sums of byte sizes.
  static constexpr size_t most_elements = size_t{1} << 40;

  Shape() = default;
  Shape(std::initializer_list<size_t> sizes) : Shape{std::span{sizes.begin(), sizes.size()}} {}
  explicit Shape(std::span<const size_t> sizes);

  size_t rank() const { return axes; }
  size_t operator[](size_t axis) const { return sizes[axis]; }
  size_t &operator[](size_t axis) { return sizes[axis]; }
  size_t back() const { return sizes[axes - 1]; }
  const size_t *begin() const { return sizes.data(); }
  const size_t *end() const { return sizes.data() + axes; }

  size_t elements() const {
    size_t product = 1;
    for (size_t size : *this)
      product *= size;
    return product;
  }
  /// Throws if the shape has more than `most_elements`; use it on shapes that come from input.
  void check_size() const;

  Shape with(size_t axis, size_t size) const;
  /// The same sizes with ones in front, up to `rank` axes.
  Shape padded_to(size_t rank) const;

  /// "64:3:32:32".
  std::string text() const;
  /// "3:32:32": as users write shapes, without the batch axis.
  std::string sample_text() const;

  bool operator==(const Shape &) const = default;

private:
  std::array<size_t, max_rank> sizes{};
  size_t axes = 0;
};

template <class T> struct Value;
struct Rule;

/// One to four sizes joined by ":", right-aligned into b:c:h:w.
template <> struct Value<Shape> {
  static Shape parse(std::string_view text, const Rule &);
  static std::string print(const Shape &shape) { return shape.text(); }
  static std::string form() { return "c:h:w"; }
};

} // namespace nntrainer
