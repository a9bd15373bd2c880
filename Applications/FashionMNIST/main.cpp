// Trains a classifier of Fashion-MNIST through the C++ API, saves it, and scores it.

#include <nntr/model.h>

#include <cstdio>
#include <exception>

namespace {

/// `part` is "train" or "t10k".
nntr::Data images_and_labels(const std::string &folder, const std::string &part) {
  const std::string stem = folder + "/" + part;
  return {.paths = {stem + "-images-idx3-ubyte.gz", stem + "-labels-idx1-ubyte.gz"}};
}

void show_step(const nntr::StepReport &step) {
  std::fprintf(stderr, "\repoch %zu/%zu: %zu of %zu samples", step.epoch, step.epochs,
               step.samples_done, step.samples);
}

void show_epoch(const nntr::EpochReport &epoch) {
  std::fprintf(stderr, ", loss %.4f, %.1f s\n", epoch.train.loss, epoch.seconds);
}

} // namespace

int main(int argc, char **argv) {
  if (argc != 4) {
    std::fprintf(stderr, "usage: %s MODEL.ini DATA_FOLDER OUT.gguf\n", argv[0]);
    return 2;
  }
  try {
    nntr::Model model = nntr::Model::load(argv[1]);
    model.train({.train = images_and_labels(argv[2], "train"),
                 .out = argv[3],
                 .on_step = show_step,
                 .on_epoch = show_epoch});

    const nntr::Metrics test = model.evaluate(images_and_labels(argv[2], "t10k"));
    std::printf("test accuracy %.2f%%\n", 100 * test.accuracy.value());
  } catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
