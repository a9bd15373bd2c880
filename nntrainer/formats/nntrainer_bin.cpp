#include "nntrainer/formats/nntrainer_bin.h"

#include "nntrainer/formats/bin_tensor.h"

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

struct Sizes {
  Sizes(const Graph &graph, bool all_floats) {
    for (const Weight &weight : graph.weights) {
      weights += BinTensor{graph, weight, all_floats}.bytes();
      moments += has_moments(graph, weight) ? 2 * float_bytes(weight) : 0;
      most_moments += 2 * float_bytes(weight);
    }
  }

  size_t weights = 0, moments = 0, most_moments = 0;
};

struct Parts {
  bool all_floats, tag, moments, counters;
};

/// Tells from the file's size what follows the weights, if that size is possible.
std::optional<Parts> parts_of(const InputFile &file, const Graph &graph, bool all_floats) {
  const Sizes sizes{graph, all_floats};
  std::string next(adam_tag.size(), '\0');
  if (file.size() >= sizes.weights + next.size())
    file.read(sizes.weights, std::as_writable_bytes(std::span{next}));
  const bool tag = lower_case(next) == adam_tag;
  const size_t known = sizes.weights + (tag ? adam_tag.size() : 0);

  if (file.size() == known)
    return Parts{all_floats, tag, false, false};
  if (file.size() < known + sizeof(Counters))
    return std::nullopt;
  const size_t state = file.size() - known - sizeof(Counters);
  if (state == 0 || (tag && state == sizes.moments))
    return Parts{all_floats, tag, state > 0, true};
  // The tag shows that the weights fit, but these moments cannot be told apart: nntrainer leaves
  // out those of shared weights, and other layers may have been frozen when it saved.
  if (tag && has_unsure_moments(graph) && state % 8 == 0 && state <= sizes.most_moments)
    return Parts{all_floats, tag, false, true};
  return std::nullopt;
}

Parts parts_of(const InputFile &file, const Graph &graph) {
  for (bool all_floats : {false, true})
    if (const auto parts = parts_of(file, graph, all_floats))
      return *parts;
  const Sizes sizes{graph, false};
  fail("{}: the file has {} bytes, but this model's weights take {} ({} with the counters, {} with "
       "Adam's state too); it is cut short or belongs to another model",
       file.path(), file.size(), sizes.weights, sizes.weights + sizeof(Counters),
       sizes.weights + adam_tag.size() + sizes.moments + sizeof(Counters));
}

} // namespace

BinContent read_bin(Cpu &cpu, const std::string &path, const Graph &graph,
                    std::optional<BinLayout> layout, const LeaveInFile &leave) {
  const InputFile file{path};
  const Parts parts = parts_of(file, graph);
  const std::vector<size_t> order = file_order(graph, parts.counters);

  size_t offset = 0;
  const auto read_into = [&](TensorStore &store, size_t index, bool all_floats,
                             const LeaveInFile &may_leave) {
    const BinTensor tensor{graph, graph.weights[index], all_floats};
    store[index] = tensor.read(cpu, file, offset, layout, may_leave);
    offset += tensor.bytes();
  };

  BinContent content{TensorStore(graph.weights.size())};
  for (size_t index : order)
    read_into(content.weights, index, parts.all_floats, leave);
  if (!parts.counters)
    return content;

  BinTraining &training = content.training.emplace(BinTraining{parts.tag});
  if (parts.moments) {
    offset += adam_tag.size();
    training.moments.assign(2, TensorStore(graph.weights.size()));
    for (size_t index : order)
      for (TensorStore &moment : training.moments) {
        if (graph.weights[index].trains)
          read_into(moment, index, true, {});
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

void write_bin(Cpu &cpu, const std::string &path, const Graph &graph, const BinContent &content) {
  check_bin_can_hold(path, graph);
  AtomicFile file{path};
  const std::vector<size_t> order = file_order(graph, content.training.has_value());
  for (size_t index : order)
    BinTensor{graph, graph.weights[index], false}.write(cpu, file, content.weights[index]);

  if (const auto &training = content.training) {
    if (training->has_adam_tag)
      file.write(adam_tag);
    for (size_t index : order)
      for (const TensorStore &moment : training->moments) {
        if (moment[index] && graph.weights[index].trains)
          file.write(moment[index].tensor.bytes());
        else if (has_moments(graph, graph.weights[index]))
          file.write(std::string(float_bytes(graph.weights[index]), '\0'));
      }
    const Counters counters{training->epoch, training->step};
    file.write(std::as_bytes(std::span{counters}));
  }
  file.commit();
}

} // namespace nntrainer
