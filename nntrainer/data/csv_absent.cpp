#include "nntrainer/base/absent.h"
#include "nntrainer/data/csv_arrays.h"

namespace nntrainer {

Arrays open_csv(const std::string &path, const SampleFormat &, const DataOptions &) {
  fail_without("csv", path, "CSV", "save the data as .npy");
}

void add_csv(Arrays &, const std::string &path, const SampleFormat &format,
             const DataOptions &options) {
  open_csv(path, format, options);
}

} // namespace nntrainer
