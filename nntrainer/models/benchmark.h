#pragma once

#include "nntrainer/models/model.h"

namespace nntrainer {

/// A full batch of seeded values that suit the graph: indices in range, and one-hot classes.
class RandomBatch {
public:
  RandomBatch(const Graph &graph, Random random);

  Batch view() const { return {inputs, labels, inputs.front().size(0)}; }

private:
  Tensor allocate(const Shape &shape);

  std::vector<AlignedBuffer> memory;
  std::vector<Tensor> inputs, labels;
};

/// The seconds of each of the steps that fit into `seconds`, at least three, after a warm-up.
/// They run on random data, and leave the model's own weights as they are.
std::vector<double> time_steps(Model &model, bool training, double seconds);

} // namespace nntrainer
