#pragma once

#include "nntrainer/data/batch_loader.h"
#include "nntrainer/graph/executor.h"

namespace nntrainer {

/// Sums over the samples of a pass, so that a short batch weighs what it should.
struct Score {
  uint64_t samples = 0;
  /// What the loss is a mean of: the samples, or the tokens that a label asks for.
  uint64_t terms = 0;
  double loss_sum = 0;
  /// Answers given and answers right: one a sample, or one a row for rows of classes.
  uint64_t answers = 0, right = 0;

  double loss() const { return loss_sum / static_cast<double>(terms); }
  std::optional<double> accuracy() const;
};

/// `[actual][predicted]`.
using Confusion = std::vector<std::vector<size_t>>;

/// Compares the first loss's prediction with its label.
class Scorer {
public:
  static constexpr size_t most_confusion_classes = 4096;

  explicit Scorer(const Graph &graph);

  /// Throws if the model has no classes, or too many.
  Confusion empty_confusion() const;

  /// Adds a batch whose forward pass has just given the mean `loss`, and returns its terms.
  size_t add(const Executor &executor, const Batch &batch, double loss, Score &score,
             Confusion *confusion = nullptr) const;

private:
  static size_t add_tokens(const Tensor &predictions, const Tensor &truth, Score &score);
  size_t class_of(std::span<const float> answer) const;

  const Graph &graph;
  size_t label = 0;
  /// The values that make one answer; 0 for a plain number, which is never right or wrong.
  size_t width = 0;
};

} // namespace nntrainer
