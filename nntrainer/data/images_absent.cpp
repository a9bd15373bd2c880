#include "nntrainer/base/absent.h"
#include "nntrainer/data/images.h"

namespace nntrainer {

Arrays open_images(std::span<const std::string> paths, const SampleFormat &, const DataOptions &) {
  fail_without("images", paths[0], "image files", "save the pixels as .npy");
}

} // namespace nntrainer
