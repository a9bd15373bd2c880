#pragma once

#include "nntrainer/formats/onnx/export/layer_export.h"
#include "nntrainer/tensor/ops/activation.h"

// Where PyTorch has the same layer, an exporter writes the operators that PyTorch's does, since
// runtimes look for those patterns to fuse them.
namespace nntrainer::onnx::exporting {

struct Exporter {
  std::string_view type;
  /// It throws for a setting that ONNX cannot express.
  void (*write)(LayerExport &);
};

std::span<const Exporter> attention_exporters();
std::span<const Exporter> dense_exporters();
std::span<const Exporter> elementwise_exporters();
std::span<const Exporter> norm_exporters();
std::span<const Exporter> position_exporters();
std::span<const Exporter> recurrent_exporters();
std::span<const Exporter> shape_exporters();
std::span<const Exporter> window_exporters();

/// For a layer that in inference changes no value, and not their order.
void pass_on(LayerExport &layer);

/// Softmax works along the last axis.
Name activated(GraphWriter &out, const Name &x, Activation kind);

/// x·W + b along the last axis of an x of this rank, without b if the layer lacks it.
Name linear(LayerExport &layer, const Name &x, int64_t rank, const Name &matrix,
            std::string_view bias);

/// The weight `name`, with the update of the layer's adapter if it has one. `as_product` gives a
/// view of it as [inputs, outputs].
HeldTensor adapted(LayerExport &layer, std::string_view name, Tensor as_product(const Tensor &));

} // namespace nntrainer::onnx::exporting
