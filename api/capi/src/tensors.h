#pragma once

#include "api/capi/src/handles.h"

#include <array>

namespace capi {

struct TensorsInfo : Object {
  static constexpr auto kind = "tensors' information";

  struct Entry {
    std::string name;
    std::array<size_t, 4> sizes;
  };

  std::vector<Entry> entries;
};

struct TensorsData : Object {
  static constexpr auto kind = "tensors' data";

  std::vector<std::vector<float>> entries;
};

} // namespace capi
