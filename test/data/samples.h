#pragma once

#include "nntrainer/data/dataset.h"
#include "test/support/errors.h"
#include "test/support/files.h"

#include <gmock/gmock.h>

namespace nntrainer::test {

using Floats = std::vector<float>;
using Names = std::vector<std::string>;
/// For each sample, its inputs and then its labels, end to end.
using Samples = std::vector<Floats>;

inline Field input_of(size_t c, size_t h, size_t w) { return {"in", {1, c, h, w}}; }
inline Field label_of(size_t width, LabelKind kind = LabelKind::Classes, size_t rows = 1) {
  return {"out", {1, 1, rows, width}, kind};
}
inline SampleFormat classifier(size_t features, size_t classes) {
  return {{input_of(1, 1, features)}, {label_of(classes)}};
}

Samples all_samples(const Dataset &data, const SampleFormat &format);

/// The bytes of a .npy file of version 1, written without the library.
std::string npy_file(std::string_view type, std::string_view shape, std::string_view numbers,
                     bool fortran_order = false);

template <class T> std::string bytes_of(const std::vector<T> &numbers) {
  return {reinterpret_cast<const char *>(numbers.data()), numbers.size() * sizeof(T)};
}

/// Opens files of a temporary folder, and collects the warnings.
class DataTest : public testing::Test {
protected:
  std::unique_ptr<Dataset> open(const Names &files);
  Samples read(const Names &files) { return all_samples(*open(files), format); }
  testing::AssertionResult refuses(const Names &files,
                                   std::initializer_list<std::string_view> parts) {
    return fails_with([&] { open(files); }, parts);
  }

  TempFolder folder;
  SampleFormat format = classifier(2, 3);
  Names warnings;
  DataOptions options{.warn = [this](const std::string &text) { warnings.push_back(text); }};
};

} // namespace nntrainer::test
