#include "nntrainer/formats/onnx/file.h"

#include <fmt/core.h>

#include <array>

namespace nntrainer::onnx {
namespace {

struct ElementTraits {
  const char *name;
  size_t bytes;
};

constexpr std::array<ElementTraits, 17> element_traits{{{"no tensor", 0},
                                                        {"float", 4},
                                                        {"uint8", 1},
                                                        {"int8", 1},
                                                        {"uint16", 2},
                                                        {"int16", 2},
                                                        {"int32", 4},
                                                        {"int64", 8},
                                                        {"string", 0},
                                                        {"bool", 1},
                                                        {"float16", 2},
                                                        {"double", 8},
                                                        {"uint32", 4},
                                                        {"uint64", 8},
                                                        {"complex64", 0},
                                                        {"complex128", 0},
                                                        {"bfloat16", 2}}};

} // namespace

size_t element_bytes(ElementType type) {
  const auto number = static_cast<size_t>(type);
  return number < element_traits.size() ? element_traits[number].bytes : 0;
}

std::string name_of(ElementType type) {
  const auto number = static_cast<size_t>(type);
  return number < element_traits.size() ? element_traits[number].name
                                        : fmt::format("type {}", static_cast<int>(type));
}

} // namespace nntrainer::onnx
