#include "images.h"

#include <zlib.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <stdexcept>

namespace {

/// Up to `count` bytes that follow the header.
std::vector<uint8_t> read_bytes(const std::string &path, long header, size_t count) {
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file{gzopen(path.c_str(), "rb"), gzclose};
  std::vector<uint8_t> bytes(count);
  if (!file || gzseek(file.get(), header, SEEK_SET) != header)
    throw std::runtime_error{"cannot read " + path};
  bytes.resize(gzfread(bytes.data(), 1, count, file.get()));
  return bytes;
}

} // namespace

Images::Images(const std::string &stem, size_t most)
    : classes{read_bytes(stem + "-labels-idx1-ubyte.gz", 8, most)}, order(classes.size()) {
  greys = read_bytes(stem + "-images-idx3-ubyte.gz", 16, size() * pixels);
  if (size() == 0 || greys.size() != size() * pixels ||
      *std::max_element(classes.begin(), classes.end()) > 9)
    throw std::runtime_error{stem + ": these are not the files of Fashion-MNIST"};
  std::iota(order.begin(), order.end(), 0);
}

int Images::next(float **input, float **label, bool *last, void *images) {
  Images &self = *static_cast<Images *>(images);
  if (self.position == 0)
    std::shuffle(self.order.begin(), self.order.end(), self.random);
  const size_t index = self.order[self.position];
  for (size_t i = 0; i < pixels; ++i)
    input[0][i] = self.greys[index * pixels + i] / 255.f;
  std::fill_n(label[0], 10, 0.f);
  label[0][self.classes[index]] = 1;

  self.position = (self.position + 1) % self.size();
  *last = self.position == 0;
  return 0;
}
