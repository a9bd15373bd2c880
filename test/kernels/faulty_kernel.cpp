// Has both faults that check_objects.py looks for: it is shared, and its sums fit no register file.

namespace nntrainer::test {

using Four = float __attribute__((vector_size(16)));

template <int count> void multiply_too_many(const Four *a, const Four *b, int depth, Four *c) {
  Four sums[count]{};
  for (; depth > 0; --depth, ++a, b += count) {
#pragma GCC unroll 64
    for (int i = 0; i < count; ++i)
      sums[i] += *a * b[i];
  }
#pragma GCC unroll 64
  for (int i = 0; i < count; ++i)
    c[i] = sums[i];
}

template void multiply_too_many<40>(const Four *, const Four *, int, Four *);

} // namespace nntrainer::test
