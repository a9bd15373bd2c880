#include "nntrainer/data/dat_dataset.h"

#include "nntrainer/base/file.h"
#include "nntrainer/base/text.h"
#include "nntrainer/data/array_dataset.h"
#include "nntrainer/data/labels.h"

#include <algorithm>
#include <bit>

namespace nntrainer {
namespace {

static_assert(std::endian::native == std::endian::little, ".dat files are read as they lie");

/// "784 floats for the input in (1:28:28) + 10 floats for the label of fc (1:1:10)".
std::string record_text(const SampleFormat &format) {
  std::vector<std::string> parts;
  const auto add = [&](std::span<const Field> fields, std::string_view role) {
    for (const Field &field : fields)
      parts.push_back(fmt::format("{} for the {} {} ({})",
                                  count_of(field.shape.elements(), "float"), role, field.name,
                                  field.shape.sample_text()));
  };
  add(format.inputs, "input");
  add(format.labels, "label of");
  std::string text = join(parts, " + ");
  for (const Field &label : format.labels)
    text += flatten_hint(label);
  return text;
}

/// Small integers and the letters of wide text are subnormal as floats, which real data is not.
void refuse_other_numbers(const InputFile &file) {
  constexpr size_t most_looked_at = 256;
  std::vector<uint32_t> start(std::min(file.size() / sizeof(float), most_looked_at));
  file.read(0, std::as_writable_bytes(std::span{start}));
  const auto is_subnormal = [](uint32_t bits) { return bits > 0 && bits < 1u << 23; };
  if (2 * std::ranges::count_if(start, is_subnormal) > std::ssize(start))
    fail("{}: this is neither float32 numbers nor UTF-8 text; save a .dat as float32, or a table "
         "as CSV in UTF-8",
         file.path());
}

class DatDataset final : public Dataset {
public:
  DatDataset(const std::string &path, const SampleFormat &format, bool labelled)
      : file{path}, labelled{labelled} {
    refuse_other_numbers(file);
    for (const auto *fields : {&format.inputs, &format.labels})
      for (const Field &field : *fields) {
        field_bytes.push_back(field.shape.elements() * sizeof(float));
        record_bytes += field_bytes.back();
      }
    if (!labelled)
      field_bytes.resize(format.inputs.size());
    if (file.size() % record_bytes != 0)
      fail("{}: the file has {} bytes, which is no multiple of the {} bytes of a .dat sample: {}",
           path, file.size(), record_bytes, record_text(format));
  }

  size_t size() const override { return file.size() / record_bytes; }
  bool has_labels() const override { return labelled; }

  void read(size_t index, std::span<float *const> fields) const override {
    size_t offset = index * record_bytes;
    for (size_t i = 0; i < std::min(field_bytes.size(), fields.size()); ++i) {
      file.read(offset, {reinterpret_cast<std::byte *>(fields[i]), field_bytes[i]});
      offset += field_bytes[i];
    }
  }

  std::string place(size_t index) const override {
    return fmt::format("{}: sample {}", file.path(), index);
  }

private:
  InputFile file;
  bool labelled;
  std::vector<size_t> field_bytes;
  size_t record_bytes = 0;
};

} // namespace

std::unique_ptr<Dataset> open_dat(const std::string &path, const SampleFormat &format,
                                  const DataOptions &options) {
  return std::make_unique<DatDataset>(path, format, reads_labels(format, options));
}

} // namespace nntrainer
