#pragma once

#include "nntrainer/tensor/cpu_backend/generic/vector.h"

#include <cstdint>

namespace nntrainer {
namespace {

/// What the quantised kernels need of an instruction set.
///
/// `Words` has an unsigned 32-bit lane for each lane of `Floats`. It is one of the compiler's own
/// vector types, or a plain `uint32_t`, so its operators come with it.
template <class I>
concept Integers =
    Vector<typename I::Floats> && sizeof(typename I::Words) == sizeof(typename I::Floats) &&
    requires(typename I::Words words, typename I::Floats floats, const void *from, void *to) {
      // A byte (loaded with its sign), an unsigned 16-bit number or a half for each lane. What is
      // stored fits.
      words = I::load_bytes(from), I::store_bytes(words, to);
      words = I::load_shorts(from), I::store_shorts(words, to);
      floats = I::load_halves(from), I::store_halves(floats, to);
      // Between floats and signed lanes; ties round to even.
      floats = I::to_floats(words), words = I::round(floats);
      // Each byte, which is below 16, replaced by that entry of a table of 16 bytes.
      words = I::look_up(from, words);
    };

template <class T> [[gnu::always_inline]] inline T load_as(const void *from) {
  T value;
  __builtin_memcpy(static_cast<void *>(&value), from, sizeof value);
  return value;
}

template <class T> [[gnu::always_inline]] inline void store_as(T value, void *to) {
  __builtin_memcpy(to, &value, sizeof value);
}

} // namespace
} // namespace nntrainer
