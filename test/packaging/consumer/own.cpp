#include <nntr/model.h>

#include <cmath>
#include <iostream>

namespace {

/// An exception must keep its type on its way out of the library.
bool refuses_a_missing_file() {
  try {
    nntr::Model::load("absent.ini");
  } catch (const std::runtime_error &) {
    return true;
  }
  return false;
}

} // namespace

int main(int, char **argv) {
  const std::vector<float> inputs{0, 0, 0, 1, 1, 0, 1, 1}, labels{0, -1, 2, 1}, question{3, 2};
  nntr::Model model = nntr::Model::load(argv[1]);
  model.train({.train = {.arrays = {inputs, labels}}});

  const float answer = model.predict({.arrays = {question}})[0];
  std::cout << "nntr: 2 * 3 - 2 = " << answer << '\n';
  return std::abs(answer - 4) < 0.01 && refuses_a_missing_file() ? 0 : 1;
}
