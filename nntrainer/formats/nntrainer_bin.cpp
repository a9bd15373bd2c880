#include "nntrainer/formats/nntrainer_bin.h"

#include "nntrainer/base/file.h"

#include <algorithm>

namespace nntrainer {
namespace {

constexpr std::string_view adam_tag = "adam";
using Counters = std::array<uint32_t, 2>;

/// nntrainer keeps moments for the base of an adapter too, although it has no gradient.
bool has_moments(const Graph &graph, const Weight &weight) {
  return weight.trains ||
         (weight.spec.role == WeightRole::Adapted && graph.nodes[weight.users.front()].trainable);
}

/// A shared weight stands at its first user, or at its last if it is being trained.
std::vector<size_t> file_order(const Graph &graph, bool in_training) {
  std::vector<size_t> order;
  for (size_t node = 0; node < graph.nodes.size(); ++node)
    for (size_t index : graph.nodes[node].weights) {
      const Weight &weight = graph.weights[index];
      if (node == (in_training && weight.trains ? weight.users.back() : weight.users.front()))
        order.push_back(index);
    }
  return order;
}

size_t float_bytes(const Weight &weight) { return weight.spec.shape.elements() * sizeof(float); }

bool has_unsure_moments(const Graph &graph) {
  return std::ranges::any_of(graph.weights, [&](const Weight &weight) {
    return weight.users.size() > 1 || !graph.nodes[weight.users.front()].trainable;
  });
}

struct Parts {
  bool tag = false, moments = false, counters = false;
};

/// Tells from the file's size what follows the weights.
Parts parts_of(const InputFile &file, const Graph &graph) {
  size_t weights = 0, moments = 0;
  for (const Weight &weight : graph.weights) {
    weights += float_bytes(weight);
    moments += has_moments(graph, weight) ? 2 * float_bytes(weight) : 0;
  }

  std::string next(adam_tag.size(), '\0');
  if (file.size() >= weights + next.size())
    file.read(weights, std::as_writable_bytes(std::span{next}));
  const bool tag = lower_case(next) == adam_tag;
  const size_t known = weights + (tag ? adam_tag.size() : 0);

  if (file.size() == known)
    return {tag, false, false};
  if (file.size() >= known + sizeof(Counters)) {
    const size_t state = file.size() - known - sizeof(Counters);
    if (state == 0 || (tag && state == moments))
      return {tag, state > 0, true};
    // The tag shows that the weights fit, but these moments cannot be told apart: nntrainer leaves
    // out those of shared weights, and other layers may have been frozen when it saved.
    if (tag && has_unsure_moments(graph) && state % 8 == 0 && state <= 2 * weights)
      return {tag, false, true};
  }
  fail("{}: the file has {} bytes, but this model's weights take {} ({} with the counters, {} with "
       "Adam's state too); it is cut short or belongs to another model",
       file.path(), file.size(), weights, weights + sizeof(Counters),
       weights + adam_tag.size() + moments + sizeof(Counters));
}

} // namespace

BinContent read_bin(const std::string &path, const Graph &graph) {
  const InputFile file{path};
  const Parts parts = parts_of(file, graph);
  const std::vector<size_t> order = file_order(graph, parts.counters);

  size_t offset = 0;
  const auto read_into = [&](TensorStore &store, size_t index) {
    const Tensor &tensor = store.allocate(index, graph.weights[index].spec.shape);
    file.read(offset, tensor.bytes());
    offset += tensor.bytes().size();
  };

  BinContent content{TensorStore{graph.weights.size()}};
  for (size_t index : order)
    read_into(content.weights, index);
  if (!parts.counters)
    return content;

  BinTraining &training = content.training.emplace(BinTraining{parts.tag});
  if (parts.moments) {
    offset += adam_tag.size();
    training.moments.assign(2, TensorStore{graph.weights.size()});
    for (size_t index : order)
      for (TensorStore &moment : training.moments) {
        if (graph.weights[index].trains)
          read_into(moment, index);
        else if (has_moments(graph, graph.weights[index]))
          offset += float_bytes(graph.weights[index]);
      }
  }
  Counters counters{};
  file.read(file.size() - sizeof counters, std::as_writable_bytes(std::span{counters}));
  training.epoch = counters[0];
  training.step = counters[1];
  return content;
}

void write_bin(const std::string &path, const Graph &graph, const BinContent &content) {
  AtomicFile file{path};
  const std::vector<size_t> order = file_order(graph, content.training.has_value());
  for (size_t index : order)
    file.write(content.weights[index].bytes());

  if (const auto &training = content.training) {
    if (training->has_adam_tag)
      file.write(adam_tag);
    for (size_t index : order)
      for (const TensorStore &moment : training->moments) {
        if (moment[index])
          file.write(moment[index].bytes());
        else if (has_moments(graph, graph.weights[index]))
          file.write(std::string(float_bytes(graph.weights[index]), '\0'));
      }
    const Counters counters{training->epoch, training->step};
    file.write(std::as_bytes(std::span{counters}));
  }
  file.commit();
}

} // namespace nntrainer
