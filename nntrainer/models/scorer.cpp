#include "nntrainer/models/scorer.h"

#include <algorithm>

namespace nntrainer {

std::optional<double> Score::accuracy() const {
  if (answers == 0)
    return std::nullopt;
  return static_cast<double>(right) / static_cast<double>(answers);
}

Scorer::Scorer(const Graph &graph) : graph{graph} {
  while (graph.has_loss() && !graph.nodes[graph.labels[label].node].spec.is_loss)
    ++label;
  const Terminal &first = graph.labels[label];
  width = first.kind == LabelKind::Classes ? first.shape[3] : first.shape.with(0, 1).elements();
  if (width == 1 && first.kind != LabelKind::Binary)
    width = 0;
}

Confusion Scorer::empty_confusion() const {
  if (width == 0)
    fail("a confusion matrix needs classes, and this model predicts a single number");
  if (width > most_confusion_classes)
    fail("a confusion matrix has at most {} classes, not {}", most_confusion_classes, width);
  const size_t classes = std::max<size_t>(width, 2);
  return Confusion(classes, std::vector<size_t>(classes));
}

size_t Scorer::class_of(std::span<const float> answer) const {
  if (width == 1)
    return answer[0] >= 0.5f ? 1 : 0;
  return static_cast<size_t>(std::ranges::max_element(answer) - answer.begin());
}

void Scorer::add(const Executor &executor, const Batch &batch, double loss, Score &score,
                 Confusion *confusion) const {
  score.samples += batch.size;
  score.loss_sum += loss * static_cast<double>(batch.size);

  const Tensor predictions = executor.result(graph.labels[label]);
  for (size_t sample = 0; sample < batch.size && width > 0; ++sample) {
    const auto ours = predictions.at(0, sample).values();
    const auto truth = batch.labels[label].at(0, sample).values();
    for (size_t first = 0; first < truth.size(); first += width) {
      const size_t predicted = class_of(ours.subspan(first, width));
      const size_t actual = class_of(truth.subspan(first, width));
      ++score.answers;
      score.right += predicted == actual;
      if (confusion)
        ++(*confusion)[actual][predicted];
    }
  }
}

} // namespace nntrainer
