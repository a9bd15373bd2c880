"""Downloads timm's ResNet-18 and writes it as an ONNX file, without needing PyTorch."""

import argparse

import onnx
from huggingface_hub import hf_hub_download
from onnx import helper, numpy_helper
from safetensors.numpy import load_file


class ResNet18:
    """Nodes are named after timm's modules, and each tensor after its node."""

    def __init__(self, weights_path: str) -> None:
        self.weights = load_file(weights_path)
        self.nodes: list[onnx.NodeProto] = []

        x = self.convolve("conv1", "bn1", "image", stride=2)
        x = self.add("act1", "Relu", x)
        x = self.add("maxpool", "MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
        for stage in range(1, 5):
            x = self.block(f"layer{stage}.0", x, stride=min(stage, 2))
            x = self.block(f"layer{stage}.1", x, stride=1)
        x = self.add("features", "Flatten", self.add("global_pool", "GlobalAveragePool", x))
        self.add("fc", "Gemm", x, "fc.weight", "fc.bias", transB=1)

    def add(self, name: str, op: str, *inputs: str, **attributes: int | list[int]) -> str:
        node = helper.make_node(op, inputs, [name], name)
        node.attribute.extend(helper.make_attribute(*each) for each in attributes.items())
        self.nodes.append(node)
        return name

    def convolve(self, name: str, norm: str, x: str, stride: int) -> str:
        padding = self.weights[f"{name}.weight"].shape[-1] // 2
        x = self.add(name, "Conv", x, f"{name}.weight", strides=[stride] * 2, pads=[padding] * 4)
        parts = ["weight", "bias", "running_mean", "running_var"]
        return self.add(norm, "BatchNormalization", x, *(f"{norm}.{part}" for part in parts))

    def block(self, name: str, x: str, stride: int) -> str:
        y = self.convolve(f"{name}.conv1", f"{name}.bn1", x, stride)
        y = self.convolve(f"{name}.conv2", f"{name}.bn2", self.add(f"{name}.act1", "Relu", y), 1)
        if stride > 1:
            x = self.convolve(f"{name}.downsample.0", f"{name}.downsample.1", x, stride)
        return self.add(f"{name}.act2", "Relu", self.add(f"{name}.add", "Add", y, x))

    def model(self) -> onnx.ModelProto:
        used = {name for node in self.nodes for name in node.input}
        floats = onnx.TensorProto.FLOAT
        graph = helper.make_graph(
            self.nodes,
            "resnet18",
            [helper.make_tensor_value_info("image", floats, ["batch", 3, "height", "width"])],
            [helper.make_tensor_value_info("fc", floats, ["batch", 1000])],
            [numpy_helper.from_array(self.weights[k], k) for k in self.weights if k in used],
        )
        return helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", help="the .onnx file")
    out = parser.parse_args().out
    onnx.save(ResNet18(hf_hub_download("timm/resnet18.a1_in1k", "model.safetensors")).model(), out)
