#include "nntrainer/base/sanitizers.h"
#include "nntrainer/tensor/cpu_backend/kernels.h"
#include "test/models/samples.h"

#include <atomic>

// Sanitizers bring an allocator of their own, which must not be replaced.
#if defined(__GLIBC__) && !NNTR_HAS_ASAN && !NNTR_HAS_TSAN

namespace {
std::atomic<size_t> allocations;
}

// These count every thread's calls, those made by operator new among them.
extern "C" {
void *__libc_malloc(size_t);
void *__libc_calloc(size_t, size_t);
void *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);

void *malloc(size_t size) noexcept { return ++allocations, __libc_malloc(size); }
void *calloc(size_t count, size_t size) noexcept {
  return ++allocations, __libc_calloc(count, size);
}
void *realloc(void *block, size_t size) noexcept {
  return ++allocations, __libc_realloc(block, size);
}
void *aligned_alloc(size_t alignment, size_t size) noexcept {
  return ++allocations, __libc_memalign(alignment, size);
}
}

namespace nntrainer::test {
namespace {

/// Counts from the end of an epoch's first batch to the end of its last, which is short.
void expect_no_allocation(const std::string &ini, const Samples &samples) {
  const size_t at_start = allocations;
  const auto model = model_of("[model]; loss=cross; batch_size=32;" + ini);
  ASSERT_GT(allocations, at_start) << "the counter does not count";
  if (model->cpu.kernels().name == std::string_view{"fallback"})
    GTEST_SKIP() << "Eigen allocates its panels";

  std::vector<size_t> counts;
  counts.reserve(100);
  train(*model,
        {.train = samples.source(), .epochs = 1, .on_batch = [&](const Progress &, const Batch &) {
           counts.push_back(allocations);
         }});
  ASSERT_EQ(counts.size(), 7);
  EXPECT_EQ(counts.back() - counts.front(), 0);
}

TEST(Allocation, NoneInTheStepsOfAConvolutionalModel) {
  expect_no_allocation(stateful_model, {200, 36});
}

TEST(Allocation, NoneWithClippingAndAccumulation) {
  expect_no_allocation("clip_grad_by_norm=0.1; accumulation_steps=3;" + stateful_model, {200, 36});
}

TEST(Allocation, NoneWithAQuantisedLayer) {
  expect_no_allocation("[optimizer]; type=adam; [a]; type=fully_connected; unit=32; input_shape=36;"
                       "[q]; type=fully_connected; unit=3; weight_dtype=q4_0; activation=softmax",
                       {200, 36});
}

TEST(Allocation, NoneInTheStepsOfASequenceModelLargeEnoughForThreads) {
  expect_no_allocation("[optimizer]; type=sgd; momentum=0.9;"
                       "[l]; type=lstm; unit=128; return_sequences=true; input_shape=1:16:4;"
                       "[n]; type=layer_normalization; axis=3;"
                       "[a]; type=multi_head_attention; num_heads=2; input_layers=n,n,n;"
                       "[s]; type=addition; input_layers=a,l; [m]; type=reduce_mean; axis=2;"
                       "[o]; type=fully_connected; unit=3; lora_rank=2; activation=softmax;"
                       "weight_regularizer=l2norm",
                       {200, 64});
}

} // namespace
} // namespace nntrainer::test

#endif
