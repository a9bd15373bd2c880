#include "api/capi/src/tensors.h"

#include <numeric>

using namespace capi;

namespace {

/// Calls `body` with an entry, and the place for the result.
template <class T, class Result, class Body>
int read_entry(void *handle, unsigned int index, Result *result, Body &&body) {
  return guarded([&] {
    use<T>(handle, [&](T &tensors) {
      if (index >= tensors.entries.size())
        refuse("there are {} tensors, so there is no tensor {}", tensors.entries.size(), index);
      body(tensors.entries[index], *given(result, "the place for the result"));
    });
  });
}

size_t bytes_of(const TensorsInfo::Entry &entry) {
  return std::reduce(entry.sizes.begin(), entry.sizes.end(), sizeof(float), std::multiplies{});
}

} // namespace

int ml_tensors_info_get_count(ml_tensors_info_h info, unsigned int *count) {
  return guarded([&] {
    use<TensorsInfo>(info, [&](const TensorsInfo &tensors) {
      *given(count, "the place for the count") = tensors.entries.size();
    });
  });
}

int ml_tensors_info_get_tensor_name(ml_tensors_info_h info, unsigned int index, char **name) {
  return read_entry<TensorsInfo>(
      info, index, name, [](const auto &entry, char *&copy) { copy = allocated_copy(entry.name); });
}

int ml_tensors_info_get_tensor_type(ml_tensors_info_h info, unsigned int index,
                                    ml_tensor_type_e *type) {
  return read_entry<TensorsInfo>(
      info, index, type, [](const auto &, auto &result) { result = ML_TENSOR_TYPE_FLOAT32; });
}

int ml_tensors_info_get_tensor_dimension(ml_tensors_info_h info, unsigned int index,
                                         ml_tensor_dimension dimension) {
  return read_entry<TensorsInfo>(info, index, dimension, [&](const auto &entry, unsigned int &) {
    std::fill(std::ranges::copy(entry.sizes, dimension).out, dimension + ML_TENSOR_RANK_LIMIT, 0);
  });
}

int ml_tensors_info_get_tensor_size(ml_tensors_info_h info, int index, size_t *size) {
  if (index >= 0)
    return read_entry<TensorsInfo>(
        info, index, size, [](const auto &entry, size_t &bytes) { bytes = bytes_of(entry); });
  return guarded([&] {
    use<TensorsInfo>(info, [&](const TensorsInfo &tensors) {
      *given(size, "the place for the result") = std::transform_reduce(
          tensors.entries.begin(), tensors.entries.end(), size_t{0}, std::plus{}, bytes_of);
    });
  });
}

int ml_tensors_info_destroy(ml_tensors_info_h info) { return destroy<TensorsInfo>(info); }

int ml_tensors_data_get_tensor_data(ml_tensors_data_h data, unsigned int index, void **values,
                                    size_t *size) {
  return read_entry<TensorsData>(data, index, values, [&](std::vector<float> &entry, void *&start) {
    *given(size, "the place for the size") = entry.size() * sizeof(float);
    start = entry.data();
  });
}

int ml_tensors_data_destroy(ml_tensors_data_h data) { return destroy<TensorsData>(data); }
