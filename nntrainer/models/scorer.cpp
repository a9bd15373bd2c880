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
  if ((width == 1 && first.kind != LabelKind::Binary) || first.kind == LabelKind::Tokens ||
      first.shape.sample_text() != graph.edges[first.edge].shape.sample_text())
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

size_t Scorer::add_tokens(const Tensor &predictions, const Tensor &truth, Score &score) {
  const uint64_t before = score.answers;
  for (size_t i = 0; i < truth.elements(); ++i)
    if (const float token = truth.data()[i]; token >= 0) {
      ++score.answers;
      score.right += predictions.data()[i] == token;
    }
  return std::max<size_t>(score.answers - before, 1);
}

size_t Scorer::add(const Executor &executor, const Batch &batch, double loss, Score &score,
                   Confusion *confusion) const {
  const Tensor predictions = executor.result(graph.labels[label]);
  const size_t terms = graph.labels[label].kind == LabelKind::Tokens
                           ? add_tokens(predictions, batch.labels[label], score)
                           : batch.size;
  score.samples += batch.size;
  score.terms += terms;
  score.loss_sum += loss * static_cast<double>(terms);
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
  return terms;
}

} // namespace nntrainer
