"""ONNX models from text, and their outputs here and in ONNX Runtime."""

import re
from collections import Counter

import numpy as np
import pytest
from support import json_result, run

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")
parser = pytest.importorskip("onnx.parser")

SAMPLES = 3


def build(inputs, body, opset=17, batch="batch"):
    """A model in ONNX's text syntax, whose output is `y`. Inputs that start with w become random
    weights, and B stands for the batch. An operand such as #2.5 or #[0, -1] is a constant."""
    constants = []

    def named(match):
        kind = "float" if "." in match[1] else "int"
        constants.append(
            f"c{len(constants)} = Constant<value_{kind}{'s' * ('[' in match[1])} = {match[1]}>()"
        )
        return f"c{len(constants) - 1}"

    body = re.sub(
        r"#(\[.*?\]|[-\d.e]+)", named, body.replace("B,", f"{-1 if batch == 'batch' else batch},")
    )
    inputs = re.sub(r"\bB\b", str(batch), inputs)
    nodes = "\n".join([*constants, body])
    model = parser.parse_model(
        f'<ir_version: 9, opset_import: ["": {opset}]> g ({inputs}) => (y) {{{nodes}}}'
    )
    random = np.random.default_rng(1)
    for port in [port for port in model.graph.input if port.name.startswith("w")]:
        values = random.uniform(
            -0.7, 0.7, [axis.dim_value for axis in port.type.tensor_type.shape.dim]
        )
        model.graph.initializer.append(
            onnx.numpy_helper.from_array(values.astype(np.float32), port.name)
        )
        model.graph.input.remove(port)
    return model


def write_model(*arguments, **options):
    model = build(*arguments, **options)
    onnx.save(model, "model.onnx")
    return model


def session_of(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        model if isinstance(model, str) else model.SerializeToString(), options
    )


def random_feed(session):
    """Integers are ids below 9, or a mask."""
    random, feed = np.random.default_rng(2), {}
    for port in session.get_inputs():
        shape = [SAMPLES if size == "batch" else size for size in port.shape]
        if port.name == "mask":
            feed["mask"] = (np.arange(shape[1]) <= np.arange(SAMPLES)[:, None] + 1).astype(np.int64)
        elif "int64" in port.type:
            feed[port.name] = random.integers(0, 9, shape)
        else:
            feed[port.name] = random.normal(0, 2, shape).astype(np.float32)
    return feed


def write_feed(session, feed):
    for port in session.get_inputs():
        axis = port.shape.index("batch") if "batch" in port.shape else 0
        np.save(f"{port.name}.npy", np.moveaxis(feed[port.name], axis, 0))
    return [f"{name}.npy" for name in feed]


def predict(model, files, *flags):
    run("predict --out y.npy --set model.batch_size=2", model, *flags, "--data", *files)
    return np.load("y.npy")


def assert_same(ours, theirs):
    # The two sum in other orders, and approximate exp and tanh differently.
    np.testing.assert_allclose(ours.reshape(theirs.shape), theirs, rtol=1e-4, atol=2e-5)


def layer_types(model="model.onnx"):
    return Counter(layer["type"] for layer in json_result("inspect", model)["layers"])
