#include "nntrainer/formats/onnx/export/exporters.h"

#include "nntrainer/layers/window.h"

namespace nntrainer::onnx::exporting {
namespace {

/// A layer that slides a window over h and w, or along w alone.
class Sliding {
public:
  Sliding(LayerExport &layer, std::string_view size_key)
      : layer{layer}, is_1d{layer.node.type.find("1d") != std::string::npos},
        window{extent(size_key), extent("stride"), extent("dilation"),
               is_1d ? along_width(layer.get<Padding<1>>("padding"))
                     : layer.get<Padding<2>>("padding")} {}

  Name input() const { return layer.input_as(0, dims_of(layer.input_sizes(0))); }
  void give(const Name &y) const { layer.give_as(y, dims_of(layer.output_sizes())); }

  Attributes attributes(bool transposed = false) const {
    const Integers sizes = layer.input_sizes(0);
    const Extent image{static_cast<size_t>(sizes[1]), static_cast<size_t>(sizes[2])};
    const Placement place = transposed ? window.place_transposed(image) : window.place(image);
    Integers pads = per_axis({place.top, place.left});
    for (int64_t after : per_axis({place.bottom, place.right}))
      pads.push_back(after);
    Attributes all{{"kernel_shape", per_axis(window.size)},
                   {"strides", per_axis(window.stride)},
                   {"pads", pads}};
    if (window.dilation != Extent{1, 1})
      all.push_back({"dilations", per_axis(window.dilation)});
    return all;
  }

  /// The input, the filter and any bias.
  Names operands(HeldTensor filter) const {
    if (is_1d)
      filter.tensor = filter.tensor.at(2, 0);
    Names names{input(), layer.weight_as("filter", filter)};
    if (layer.has_weight("bias"))
      names.push_back(layer.weight("bias", Integers{layer.output_sizes()[0]}));
    return names;
  }

private:
  Extent extent(std::string_view key) const {
    return is_1d ? Extent{1, layer.find<size_t>(key).value_or(1)}
                 : layer.find<Extent>(key).value_or(Extent{1, 1});
  }
  Integers per_axis(const Extent &pair) const { return {pair.begin() + is_1d, pair.end()}; }
  Integers dims_of(const Integers &sizes) const {
    return is_1d ? Integers{sizes[0], sizes[2]} : sizes;
  }

  LayerExport &layer;
  bool is_1d;
  Window window;
};

void convolution(LayerExport &layer) {
  const Sliding sliding{layer, "kernel_size"};
  const HeldTensor filter = adapted(layer, "filter", [](const Tensor &all) {
    return all.reshaped({all.size(0), all.elements() / all.size(0)}).transposed();
  });
  Attributes attributes = sliding.attributes();
  attributes.push_back(
      {"group", layer.input_sizes(0)[0] / static_cast<int64_t>(filter.tensor.size(1))});
  sliding.give(layer.out.op("Conv", sliding.operands(filter), attributes));
}

void transposed_convolution(LayerExport &layer) {
  const Sliding sliding{layer, "kernel_size"};
  const HeldTensor filter = layer.copy_of(layer.values("filter").tensor.swapped(0, 1));
  sliding.give(layer.out.op("ConvTranspose", sliding.operands(filter), sliding.attributes(true)));
}

void pooling(LayerExport &layer) {
  const Sliding sliding{layer, "pool_size"};
  const std::string kind = layer.choice("pooling");
  const std::string op = kind.ends_with("max") ? "MaxPool" : "AveragePool";
  sliding.give(kind.starts_with("global")
                   ? layer.out.op("Global" + op, {sliding.input()})
                   : layer.out.op(op, {sliding.input()}, sliding.attributes()));
}

void upsample(LayerExport &layer) {
  const auto [rows, columns] = layer.get<std::array<float, 2>>("kernel_size");
  const Attributes nearest{{"mode", "nearest"},
                           {"coordinate_transformation_mode", "asymmetric"},
                           {"nearest_mode", "floor"}};
  layer.give(layer.out.op(
                 "Resize", {layer.input(0, 3), "", layer.out.floats({1, 1, rows, columns}, {4})},
                 layer.choice("upsample") == "nearest" ? nearest : Attributes{{"mode", "linear"}}),
             3);
}

void pad(LayerExport &layer) {
  const auto sides = layer.get<Padding<2>>("padding").sides;
  const auto side = [&](size_t index) { return static_cast<int64_t>(sides[index]); };
  const Name pads = layer.out.integers({0, 0, side(0), side(2), 0, 0, side(1), side(3)});
  const char *mode = layer.choice("mode") == "reflect" ? "reflect" : "constant";
  layer.give(layer.out.op("Pad", {layer.input(0, 3), pads}, {{"mode", mode}}), 3);
}

constexpr Exporter exporters[] = {
    {"conv2d", convolution},
    {"conv1d", convolution},
    {"depthwiseconv2d", convolution},
    {"conv2dtranspose", transposed_convolution},
    {"conv1dtranspose", transposed_convolution},
    {"pooling2d", pooling},
    {"pooling1d", pooling},
    {"upsample2d", upsample},
    {"pad", pad},
};

} // namespace

std::span<const Exporter> window_exporters() { return exporters; }

} // namespace nntrainer::onnx::exporting
