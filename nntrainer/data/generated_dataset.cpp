#include "nntrainer/data/generated_dataset.h"

#include <algorithm>

namespace nntrainer {
namespace {

class GeneratedDataset final : public Dataset {
public:
  GeneratedDataset(SampleGenerator generator, const SampleFormat &format, bool with_labels)
      : generator{std::move(generator)}, with_labels{with_labels} {
    for (const Field &input : format.inputs)
      sizes.push_back(input.shape.elements());
    for (size_t i = 0; with_labels && i < format.labels.size(); ++i)
      sizes.push_back(format.labels[i].shape.elements());
    sample.resize(sizes.size());
  }

  size_t size() const override { return 0; }
  bool has_ended() const override { return ended; }
  bool has_labels() const override { return with_labels; }
  std::string place(size_t index) const override {
    return fmt::format("generator: sample {}", index);
  }

  void read(size_t, std::span<float *const> fields) const override {
    for (size_t i = 0; i < sample.size(); ++i)
      std::ranges::fill(sample[i] = {fields[i], sizes[i]}, 0.f);
    ended = !generator(sample);
  }

private:
  SampleGenerator generator;
  bool with_labels;
  std::vector<size_t> sizes;
  mutable std::vector<std::span<float>> sample;
  mutable bool ended = false;
};

} // namespace

std::unique_ptr<Dataset> generated_dataset(SampleGenerator generator, const SampleFormat &format,
                                           bool with_labels) {
  return std::make_unique<GeneratedDataset>(std::move(generator), format, with_labels);
}

} // namespace nntrainer
