#include "nntrainer/formats/onnx/inputs.h"

#include "nntrainer/base/text.h"
#include "nntrainer/formats/onnx/terms/term.h"

#include <algorithm>
#include <set>

namespace nntrainer::onnx {
namespace {

/// The least at which an operation that mixes samples shows itself.
constexpr int64_t trial_batch = 2;
constexpr int64_t default_length = 128, default_image_size = 224;

bool is_named_batch(const Axis &axis) {
  return !axis.size && axis.name.find("batch") != std::string::npos;
}

/// The inputs that are no initializers. Their free axes all have names, in lower case, and those
/// that `options.axes` lists have sizes.
std::vector<Port> ports_of(const Graph &graph, const ImportOptions &options) {
  std::set<std::string_view> initialized;
  for (const Array &array : graph.initializers)
    initialized.insert(array.name);
  std::vector<Port> ports;
  std::set<std::string> free;
  for (Port port : graph.inputs) {
    if (initialized.contains(port.name))
      continue;
    if (element_bytes(port.type) == 0 || !port.axes || port.axes->size() > most_axes)
      fail("the input \"{}\" must be a tensor of numbers, with a shape of at most {} axes",
           port.name, most_axes);
    for (size_t index = 0; Axis & axis : *port.axes) {
      axis.name =
          lower_case(axis.name.empty() ? fmt::format("{}_{}", port.name, index) : axis.name);
      ++index;
      if (axis.size)
        continue;
      free.insert(axis.name);
      if (options.axes.contains(axis.name))
        axis.size = options.axes.at(axis.name);
    }
    ports.push_back(std::move(port));
  }
  if (ports.empty())
    fail("the model has no input");
  for (const auto &[name, size] : options.axes)
    if (!free.contains(name))
      fail("it has no free axis \"{}\"{}", name,
           free.empty() ? "" : ", only " + join(std::vector(free.begin(), free.end()), ", "));
  return ports;
}

/// Where a fixed batch has the size of another axis, as in the states of a bidirectional LSTM.
enum class Preference { SamePosition, Second };

/// The axis of `axes` that has the name or size of `batch`, axis `position` of the first input.
std::optional<size_t> same_axis(const std::vector<Axis> &axes, const Axis &batch, size_t position,
                                Preference preference) {
  std::vector<size_t> same;
  for (size_t k = 0; k < axes.size(); ++k)
    if (const Axis &axis = axes[k];
        is_named_batch(axis) || (axis.size == batch.size && (axis.size || axis.name == batch.name)))
      same.push_back(k);
  if (same.empty())
    return {};
  if (preference == Preference::Second)
    return same[std::min<size_t>(same.size() - 1, 1)];
  return std::ranges::count(same, position) > 0 ? position : same[0];
}

class Reader {
public:
  Reader(const Graph &graph, const ImportOptions &options)
      : ports{ports_of(graph, options)}, samples{options.samples} {
    for (const Port &port : ports)
      for (size_t k = 0; k < port.axes->size(); ++k)
        places[(*port.axes)[k].name].insert(k);
  }

  std::vector<Reading> readings() const {
    const std::vector<Axis> &axes = *ports[0].axes;
    std::vector<size_t> positions = natural_order(std::min<size_t>(axes.size(), 2));
    if (const auto named = std::ranges::find_if(axes, is_named_batch); named != axes.end())
      positions = {static_cast<size_t>(named - axes.begin())};
    // Only a sequence, of vectors or of ids, has its batch second.
    else if (positions.size() == 2 && axes.size() != 3 &&
             (axes.size() != 2 || is_float(ports[0].type)))
      positions.pop_back();

    std::vector<Reading> all;
    for (const size_t position : positions) {
      const Axis &batch = axes[position];
      const auto has_batch = [&](const Port &port) {
        return counterpart(port, position).has_value();
      };
      if (batch.size > 1 && !std::ranges::all_of(ports, has_batch))
        continue;
      all.emplace_back(reading(position, batch.size.value_or(trial_batch))).has_free_batch =
          !batch.size;
      const auto is_ambiguous = [&](const Port &port) {
        return counterpart(port, position) != counterpart(port, position, Preference::Second);
      };
      if (batch.size > 1 && std::ranges::any_of(ports, is_ambiguous))
        all.push_back(reading(position, *batch.size, Preference::Second));
      // Exports that call the batch free often have a 1 written into some shape.
      if (!batch.size && position == positions[0])
        all.emplace_back(reading(position, 1)).is_blind = true;
    }
    if (axes.empty() || (axes[positions[0]].size && axes[0].size != 1)) {
      all.push_back(reading({}, 1));
      all.back().assumptions.emplace_back(
          "no axis works as a batch, so each input as a whole is one sample");
    }
    return all;
  }

private:
  /// The axis of an input that goes with axis `position` of the first, which is the batch.
  std::optional<size_t> counterpart(const Port &port, size_t position,
                                    Preference preference = Preference::SamePosition) const {
    if (&port == ports.data())
      return position;
    const std::vector<Axis> &axes = *port.axes;
    const Axis &batch = (*ports[0].axes)[position];
    if (const auto same = same_axis(axes, batch, position, preference))
      return same;
    // Each input may have a name of its own for the batch, but not one that is a length elsewhere.
    if (position < axes.size() && !axes[position].size && !batch.size &&
        places.at(axes[position].name).size() == 1)
      return position;
    return {};
  }

  Reading reading(std::optional<size_t> position, int64_t batch,
                  Preference preference = Preference::SamePosition) const {
    if (batch < 1 || batch > most_values)
      fail("the input \"{}\" has an axis of {}", ports[0].name, batch);
    Reading result{.batch = batch};
    if (position > 0)
      result.assumptions.push_back(fmt::format(
          "its batch is axis {} of \"{}\", but data files still have their samples first",
          *position, ports[0].name));
    std::map<std::string, int64_t> sizes;
    for (size_t index = 0; index < ports.size(); ++index) {
      const Port &port = ports[index];
      Input &input = result.inputs.emplace_back(Input{port.name, port.type});
      if (position)
        input.batch_axis = counterpart(port, *position, preference);
      for (size_t k = 0; k < port.axes->size(); ++k) {
        const Axis &axis = (*port.axes)[k];
        if (!axis.size && k != input.batch_axis && !sizes.contains(axis.name))
          sizes[axis.name] = free_size(index, k, input.batch_axis, result);
        input.dims.push_back(k == input.batch_axis ? batch
                             : axis.size           ? *axis.size
                                                   : sizes[axis.name]);
      }
    }
    return result;
  }

  int64_t free_size(size_t input, size_t axis, std::optional<size_t> batch_axis,
                    Reading &result) const {
    const std::vector<Axis> &axes = *ports[input].axes;
    const size_t later = axes.size() - 1 - axis - (batch_axis > axis ? 1 : 0);
    if (input < samples.size() && later < 3)
      return static_cast<int64_t>(samples[input].padded_to(4)[3 - later]);
    const int64_t size = axes.size() < 4 ? default_length : axis == 1 ? 3 : default_image_size;
    result.assumptions.push_back(
        fmt::format("its free axis {0} is taken to be {1}; --set axes.{0}=N chooses another size",
                    axes[axis].name, size));
    return size;
  }

  std::vector<Port> ports;
  const std::vector<Shape> &samples;
  /// The positions that the axes of each name have in the inputs.
  std::map<std::string, std::set<size_t>> places;
};

} // namespace

std::vector<Reading> readings_of(const Graph &graph, const ImportOptions &options) {
  return Reader{graph, options}.readings();
}

} // namespace nntrainer::onnx
