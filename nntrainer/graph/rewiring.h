#pragma once

#include "nntrainer/graph/graph.h"

#include <set>

// Cutting and joining models while they are still sections of text.
namespace nntrainer {

using LayerNames = std::set<std::string, std::less<>>;

/// Gives `input_layers` to each layer that reads the section before it, so that all may be moved.
void name_all_inputs(std::span<Section> layers);

/// As `input_layers` has them.
std::vector<Connection> inputs_of(const Section &layer);
void set_inputs(Section &layer, std::span<const Connection> inputs);

/// These layers, with all that they read, or all that read them, however indirectly.
LayerNames with_sources(std::span<const Section> layers, LayerNames names);
LayerNames with_readers(std::span<const Section> layers, LayerNames names);

/// The layers that these outputs need, and last an `identity` of this name that gives them.
std::vector<Section> ending_at(std::vector<Section> layers, std::span<const Connection> outputs,
                               std::string name);

/// The shape of one sample of each of these outputs.
std::vector<Shape> shapes_at(std::vector<Section> layers, std::span<const Connection> outputs,
                             const GraphOptions &options, const Cpu &cpu);

} // namespace nntrainer
