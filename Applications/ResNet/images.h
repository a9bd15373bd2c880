#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

/// One part of Fashion-MNIST, as a generator of samples.
class Images {
public:
  static constexpr size_t pixels = 28 * 28;

  /// `stem` is the files' path without "-images-idx3-ubyte.gz".
  Images(const std::string &stem, size_t most);

  size_t size() const { return order.size(); }

  /// An ml_train_datagen_cb, whose user data is an Images. Each epoch has a new order.
  static int next(float **input, float **label, bool *last, void *images);

private:
  std::vector<uint8_t> greys, classes;
  std::vector<size_t> order;
  size_t position = 0;
  std::mt19937 random;
};
