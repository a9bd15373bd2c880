#include "nntrainer/tensor/cpu_backend/generic/gemm.h"
#include "nntrainer/tensor/cpu_backend/x86/avx512_gemm.h"

namespace nntrainer {
namespace {

/// As an operand of a tile, each lane holds two BF16 numbers. As a sum it holds a float.
struct Pairs : Avx512 {
  using Avx512::Avx512;
  Pairs(Avx512 lanes) : Avx512{lanes} {}

  friend Pairs add_products(Pairs sum, Pairs a, Pairs b) {
#ifdef __clang__ // version 16 crashes on the intrinsic
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum.raw) : "v"(a.raw), "v"(b.raw));
    return sum;
#else
    return _mm512_dpbf16_ps(sum.raw, __m512bh(a.raw), __m512bh(b.raw));
#endif
  }
};

template <> struct GemmTraits<Pairs> : GemmTraits<Avx512> {};

constexpr size_t width = Avx512::width;

/// The numbers of `first`, and then those of `second`.
Avx512 rounded(Avx512 first, Avx512 second) {
  return __m512(_mm512_cvtne2ps_pbh(second.raw, first.raw));
}

/// Lane i holds lane i of both.
Avx512 interleaved(Avx512 even, Avx512 odd) {
  using Shorts = uint16_t __attribute__((vector_size(64)));
  const auto all = Shorts(rounded(even, odd).raw);
  return __m512(__builtin_shufflevector(all, all, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22,
                                        7, 23, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30,
                                        15, 31));
}

/// The start of a run that has `left` floats, as a vector of pairs.
Avx512 load_pairs(const float *from, size_t left) {
  if (left >= 2 * width)
    return rounded(Avx512::load(from), Avx512::load(from + width));
  return rounded(Avx512::load(from, Partial{smaller(left, width)}),
                 left > width ? Avx512::load(from + width, Partial{left - width}) : Avx512{0.f});
}

[[gnu::flatten]] void pair_columns(MatrixView from, size_t rows, size_t columns, float *to,
                                   size_t to_step) {
  for (; rows > 0; --rows, from.data += from.row_step, to += to_step)
    for (size_t j = 0; j < columns; j += 2 * width)
      load_pairs(from.data + j, columns - j).store(to + j / 2);
}

/// For a matrix whose columns are contiguous.
[[gnu::flatten]] void pair_and_transpose(MatrixView from, size_t rows, size_t columns, float *to,
                                         size_t to_step) {
  for (size_t j = 0; j < columns; j += width)
    for (size_t i = 0; i < rows; i += 2 * width) {
      Avx512 square[width];
      unrolled<width>([&](size_t k) {
        square[k] = j + k < columns
                        ? load_pairs(from.data + (j + k) * from.column_step + i, rows - i)
                        : Avx512{0.f};
      });
      GemmTraits<Avx512>::transpose(square);
      unrolled<width>([&](size_t k) {
        if (i + 2 * k < rows)
          square[k].store(to + (i / 2 + k) * to_step + j);
      });
    }
}

void pair_rows(MatrixView from, size_t rows, size_t columns, float *to, size_t to_step) {
  if (from.column_step != 1)
    return pair_and_transpose(from, rows, columns, to, to_step);
  for (size_t i = 0; i < rows; i += 2, to += to_step) {
    const float *even = from.data + i * from.row_step;
    for_each_vector<Avx512>(columns, [&](size_t j, auto lanes) {
      const Avx512 odd = i + 1 < rows ? Avx512::load(even + from.row_step + j, lanes) : Avx512{0.f};
      interleaved(Avx512::load(even + j, lanes), odd).store(to + j);
    });
  }
}

void multiply_pairs(const GemmBlock &block) { multiply_rows<Pairs>(block, 0); }

} // namespace

extern constinit const Bf16GemmKernels avx512_bf16_gemm{
    .pair_rows = pair_rows, .pair_columns = pair_columns, .multiply = multiply_pairs};

} // namespace nntrainer
