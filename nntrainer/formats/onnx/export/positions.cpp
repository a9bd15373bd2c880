#include "nntrainer/formats/onnx/export/exporters.h"

#include "nntrainer/layers/language/rotary_frequencies.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace nntrainer::onnx::exporting {
namespace {

void positional_encoding(LayerExport &layer) {
  const int64_t rows = layer.input_sizes(0)[1], width = layer.input_sizes(0)[2];
  std::vector<float> waves;
  for (int64_t row = 0; row < rows; ++row)
    for (int64_t column = 0; column < width; ++column) {
      const double share = static_cast<double>(column - column % 2) / static_cast<double>(width);
      const double angle = static_cast<double>(row) / std::pow(10000., share);
      waves.push_back(static_cast<float>(column % 2 == 0 ? std::sin(angle) : std::cos(angle)));
    }
  const int64_t rank = layer.rank(2);
  layer.give(layer.out.op("Add", {layer.input(0, rank), layer.out.floats(waves, {rows, width})}),
             rank);
}

void position_embedding(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const int64_t tokens = layer.input_sizes(0)[1];
  const Name table = layer.weight("weight");
  const Name rows = layer.inputs.size() > 1
                        ? out.op("Gather", {table, layer.indices_as(1, {tokens})})
                        : out.slice(table, 0, 0, tokens);
  layer.give(out.op("Add", {layer.input(0, 2), rows}), 2);
}

RotaryFrequencies frequencies_of(const LayerExport &layer) {
  return {layer.get<float>("theta"),
          layer.get<RotaryScaling>("scaling"),
          layer.find<float>("factor"),
          layer.find<size_t>("original_context"),
          layer.get<float>("low_freq_factor"),
          layer.get<float>("high_freq_factor"),
          layer.get<float>("beta_fast"),
          layer.get<float>("beta_slow"),
          layer.get<bool>("truncate"),
          layer.find<float>("attention_factor"),
          layer.find<std::vector<float>>("frequency_divisors").value_or(std::vector<float>{})};
}

/// Each value becomes a multiple of itself plus one of its partner.
void rotary(LayerExport &layer) {
  GraphWriter &out = layer.out;
  const int64_t tokens = layer.input_sizes(0)[1];
  const int head = layer.get<int>("head_dim");
  const int pairs = layer.find<int>("rotary_dim").value_or(head) / 2;
  const bool is_interleaved = layer.get<bool>("interleaved");
  const RotaryFrequencies settings = frequencies_of(layer);
  const std::vector<double> frequencies = settings.of_pairs(pairs);

  Integers partners(head);
  std::iota(partners.begin(), partners.end(), 0);
  const auto tables = HeldTensor::allocate({2, static_cast<size_t>(tokens), partners.size()});
  const Tensor own = tables.tensor.at(0, 0), other = tables.tensor.at(0, 1);
  std::ranges::fill(own.values(), 1.f);
  for (int pair = 0; pair < pairs; ++pair) {
    const int first = is_interleaved ? 2 * pair : pair;
    const int second = first + (is_interleaved ? 1 : pairs);
    std::swap(partners[first], partners[second]);
    for (int64_t token = 0; token < tokens; ++token) {
      const double angle = static_cast<double>(token) * frequencies[pair];
      own(token, first) = own(token, second) =
          settings.gain() * static_cast<float>(std::cos(angle));
      other(token, second) = settings.gain() * static_cast<float>(std::sin(angle));
      other(token, first) = -other(token, second);
    }
  }

  const Integers dims{tokens, layer.input_sizes(0)[2] / head, head};
  const auto times = [&](const Name &x, const char *name, const Tensor &table) {
    return out.op("Mul", {x, out.initializer(name, {table, tables.owner}, {tokens, 1, head})});
  };
  const Name x = layer.input_as(0, dims);
  const Name swapped = out.op("Gather", {x, out.integers(partners)}, {{"axis", 3}});
  layer.give_as(out.op("Add", {times(x, "rotary_cos", own), times(swapped, "rotary_sin", other)}),
                dims);
}

constexpr Exporter exporters[] = {
    {"positional_encoding", positional_encoding},
    {"position_embedding", position_embedding},
    {"rotary", rotary},
};

} // namespace

std::span<const Exporter> position_exporters() { return exporters; }

} // namespace nntrainer::onnx::exporting
