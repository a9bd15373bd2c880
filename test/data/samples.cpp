#include "test/data/samples.h"

#include <cmath>

namespace nntrainer::test {

Samples all_samples(const Dataset &data, const SampleFormat &format) {
  std::vector<Field> fields = format.inputs;
  if (data.has_labels())
    fields.insert(fields.end(), format.labels.begin(), format.labels.end());
  Samples samples(data.size());
  for (size_t index = 0; index < samples.size(); ++index) {
    for (const Field &field : fields)
      samples[index].resize(samples[index].size() + field.shape.elements(), NAN);
    std::vector<float *> starts{samples[index].data()};
    for (size_t i = 0; i + 1 < fields.size(); ++i)
      starts.push_back(starts.back() + fields[i].shape.elements());
    data.read(index, starts);
  }
  return samples;
}

std::string npy_file(std::string_view type, std::string_view shape, std::string_view numbers,
                     bool fortran_order) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n",
                                         type, fortran_order ? "True" : "False", shape);
  return "\x93NUMPY" + std::string{1, 0, static_cast<char>(header.size()), 0} + header +
         std::string{numbers};
}

std::unique_ptr<Dataset> DataTest::open(const Names &files) {
  Names paths;
  for (const std::string &file : files)
    paths.push_back(folder.path(file));
  return open_dataset(paths, format, options);
}

} // namespace nntrainer::test
