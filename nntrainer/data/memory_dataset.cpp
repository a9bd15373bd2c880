#include "nntrainer/data/memory_dataset.h"

#include "nntrainer/base/text.h"
#include "nntrainer/data/array_dataset.h"

#include <algorithm>

namespace nntrainer {
namespace {

class BorrowedArray final : public Array {
public:
  BorrowedArray(const std::string &name, size_t samples, std::span<const float> numbers)
      : Array{name, samples, {numbers.size() / samples}}, numbers{numbers} {}

  void read(size_t index, float *into) const override {
    std::ranges::copy(numbers.subspan(index * values(), values()), into);
  }

private:
  std::span<const float> numbers;
};

} // namespace

std::unique_ptr<Dataset> memory_dataset(std::span<const std::span<const float>> arrays,
                                        const SampleFormat &format, const DataOptions &options) {
  const size_t count = arrays_to_read(arrays.size(), "array", format, options);
  Arrays borrowed;
  for (size_t i = 0; i < count; ++i) {
    const Field &first = format.inputs[0];
    const size_t samples = arrays[0].size() / first.shape.elements();
    if (arrays[0].empty())
      fail("array 0: there are no samples");
    if (arrays[0].size() % first.shape.elements() != 0)
      fail("array 0 has {}, which is no multiple of the {} ({}) that the input {} takes",
           count_of(arrays[0].size(), "value"), first.shape.elements(), first.shape.sample_text(),
           first.name);
    if (arrays[i].size() % samples != 0)
      fail("array {} has {}, which is no multiple of the {} samples of array 0", i,
           count_of(arrays[i].size(), "value"), samples);
    borrowed.fields.push_back(
        std::make_unique<BorrowedArray>(fmt::format("array {}", i), samples, arrays[i]));
  }
  return array_dataset(std::move(borrowed), format);
}

} // namespace nntrainer
