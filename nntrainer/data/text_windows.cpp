#include "nntrainer/data/text_windows.h"

#include "nntrainer/base/file.h"
#include "nntrainer/base/utf8.h"
#include "nntrainer/data/array_dataset.h"

#include <algorithm>

namespace nntrainer {
namespace {

class Windows final : public Array {
public:
  Windows(const std::shared_ptr<const std::string> &text, const std::string &path, size_t length,
          size_t shift)
      : Array{path, divide_up(text->size() - 1, length), {length}}, text{text}, shift{shift} {}

  void read(size_t index, float *into) const override {
    const size_t length = axes[0], first = std::min(index * length, text->size() - 1 - length);
    std::ranges::transform(std::string_view{*text}.substr(first + shift, length), into,
                           [](unsigned char byte) { return byte; });
  }

private:
  std::shared_ptr<const std::string> text;
  size_t shift;
};

} // namespace

bool predicts_bytes(const SampleFormat &format) {
  return format.inputs.size() == 1 && format.labels.size() == 1 && format.inputs[0].holds_indices &&
         format.labels[0].shape == Shape{1, 1, format.inputs[0].shape.elements(), 256};
}

std::unique_ptr<Dataset> open_text_windows(const std::string &path, const SampleFormat &format,
                                           const DataOptions &options) {
  const auto text = std::make_shared<const std::string>(read_text(path));
  if (const std::string fault = encoding_fault(*text, path); !fault.empty() && options.warn)
    options.warn(fault);
  const size_t length = format.inputs[0].shape.elements();
  if (text->size() <= length)
    fail("{}: the text has {} bytes, and one sample takes {}", path, text->size(), length + 1);
  Arrays arrays;
  arrays.fields.push_back(std::make_unique<Windows>(text, path, length, 0));
  if (reads_labels(format, options))
    arrays.fields.push_back(std::make_unique<Windows>(text, path, length, 1));
  return array_dataset(std::move(arrays), format);
}

} // namespace nntrainer
