#pragma once

#include "nntrainer/formats/named_tensor.h"
#include "nntrainer/graph/tensor_store.h"

namespace nntrainer {

/// The store's tensors as `<layer>.<weight><suffix>`.
std::vector<NamedTensor> named_tensors(const Graph &graph, const TensorStore &store,
                                       std::string_view suffix = "");

/// Whether a file has the weights that do not train.
enum class Frozen { Included, LeftOut };

using NamedWeight = std::pair<std::string_view, HeldTensor>;

/// Takes a file's tensors as the graph's weights, without a copy. It throws unless names and shapes
/// match one to one, except that an adapter may be absent, so that one can be added to a trained
/// model; its entries stay empty.
TensorStore weights_by_name(const Graph &graph, std::span<const NamedWeight> tensors,
                            Frozen frozen = Frozen::Included);

} // namespace nntrainer
