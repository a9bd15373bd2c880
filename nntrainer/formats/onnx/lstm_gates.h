#pragma once

#include <array>
#include <cstdint>

namespace nntrainer::onnx {

/// For each block of columns in the weights of an `lstm` layer, its place in ONNX's. The blocks of
/// a GRU have the same order in both.
constexpr std::array<int64_t, 4> lstm_gates{0, 2, 3, 1};

} // namespace nntrainer::onnx
