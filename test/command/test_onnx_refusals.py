"""What cannot be imported is refused with its reason, and external data stays in its folder."""

import os
from pathlib import Path

import numpy as np
import pytest
from onnx_support import (
    assert_same,
    build,
    onnx,
    predict,
    random_feed,
    session_of,
    write_feed,
    write_model,
)
from support import expect_failure, read, run, write

DENSE = ("float[B,4] x, float[4,3] w", "y = MatMul(x, w)")


def refusal():
    result = run("inspect model.onnx", status=1)
    assert result.stderr.startswith("nntr: model.onnx: ")
    return result.stderr


def test_one_message_lists_all_with_their_nodes():
    write_model(
        "float[B,2,4,4] x",
        """a = Cosh(x)  b = Cosh(a)  c = Relu<slope=2>(b)  d = com.example.Own(c)  unread = Sinh(x)
        e = Pad<mode="mirror", wide=1>(d, #[0])  f = Floor(x)  y = Add(e, f)""",
    )
    assert refusal().splitlines()[1:] == [
        '  Cosh ("a", "b"): this operator is not supported',
        '  Floor ("f"): its input must be constant',
        '  Pad ("e"): mode = mirror is not supported; the attribute wide is not supported',
        '  Relu ("c"): the attribute slope is not supported',
        '  com.example.Own ("d"): this operator is not supported',
    ]


def test_a_cut_leaves_out_what_cannot_be_imported():
    write_model(DENSE[0], "a = MatMul(x, w)  y = Cosh(a)")
    write("model.ini", "[Model]\nbatch_size=1\n[net]\nbackbone=model.onnx\ncut_at=a\n")
    assert "fully_connected" in run("inspect model.ini").stdout


@pytest.mark.parametrize(
    "nodes",
    [
        "y = Softmax<axis=0>(x)",
        "m = ReduceMean<axes=[0]>(x)  y = Sub(x, m)",
        "t = Transpose(x)  y = MatMul(x, t)",
        "y = Concat<axis=0>(x, x)",
        "y = Slice(x, #[0], #[1], #[0])",
        "y = Slice(x, #[-1], #[-100], #[0], #[-1])",
        "y = Gather(x, #[1, 0])",
        "n = Shape<end=1>(x)  f = Cast<to=1>(n)  y = Div(x, f)",
        "n = Size(x)  i = Range(#0, n, #1)  s = Shape(x)  r = Reshape(i, s)  f = Cast<to=1>(r)"
        "  y = Add(x, f)",
    ],
)
def test_samples_must_be_independent(nodes):
    write_model("float[B,4] x", nodes)
    assert "samples must be independent" in refusal()


@pytest.mark.parametrize(
    ("nodes", "reason"),
    [
        ("y = Relu(nothing)", 'it reads "nothing"'),
        ("y = Relu(y)", 'it reads "y"'),
        ("y = Relu(x)  y = Tanh(x)", 'two tensors are called "y"'),
        ("z = Relu(x)", 'nothing gives its output "y"'),
        ("y = Add(x)", "input 1 is missing"),
        ("y = Relu(x, x)", "it has 2 inputs"),
        ("y = Add(x, #[1.0, 2.0])", "do not fit"),
        ("y = Softmax<axis=4>(x)", "no axis 4"),
        ("y = Softmax<axis=1.0>(x)", "wrong type"),
        ("y = Softmax<axis=1, axis=2>(x)", "given twice"),
        ("y = Transpose<perm=[0,1,1,2]>(x)", "twice"),
        ("y = Reshape(x, #[0, -1, -1])", "is no shape"),
        ("y = Reshape(x, #[0, 1, 1, 1, 1, 1, 1, 1, -1])", "at most 8 axes"),
        ("y = Gather<axis=1>(x, #3)", "outside an axis of 3"),
        ("y = Slice(x, #[0], #[2], #[1], #[0])", "a step other than 0"),
        ("y = Slice(x, #[2], #[1], #[1])", "only constants may be empty"),
        ("y = MaxPool<kernel_shape=[9,9]>(x)", "window spans 9"),
        ("y = MaxPool<kernel_shape=[2,2], strides=[0,1]>(x)", "strides must be"),
        ("a, y = MaxPool<kernel_shape=[2,2]>(x)", "output 1 is not supported"),
        ("y = Conv(x, x)", "filter must be constant"),
        ("y = Expand(x, #[100000, 100000, 1, 1, 1, 1])", "more than the 2147483647 values"),
        ("n = Range(#0, #2000000000, #1)  y = Gather(x, n)", "values to compute"),
        ("a = ConstantOfShape(#[40000, 40000])  b = Exp(a)  y = Add(x, b)", "values to compute"),
        ("a = Div(#0.0, #0.0)  y = Add(x, a)", "NaN"),
    ],
)
def test_faulty_graphs(nodes, reason):
    write_model("float[B,3,4,4] x", nodes)
    assert reason in refusal()


def test_an_unknown_axis_and_a_newer_opset():
    write_model("float[B,time] x", "y = Relu(x)")
    expect_failure("inspect model.onnx --set axes.tiem=3", '"tiem"', "time")
    write_model(*DENSE, opset=21)
    expect_failure("inspect model.onnx", "opset 21", "opset_version=20")


def test_damaged_files():
    model = write_model(*DENSE)
    whole = read("model.onnx")
    for content in [b"", whole[: len(whole) // 2], b"[Model]\nloss = mse\n"]:
        Path("model.onnx").write_bytes(content)
        expect_failure("inspect model.onnx", "model.onnx")
    model.graph.initializer[0].dims[0] = 5
    onnx.save(model, "model.onnx")
    expect_failure("inspect model.onnx", '"w"', "48 bytes", "60")


def write_external(**place):
    """Makes folder/model.onnx, and beside the folder the data of its weight."""
    model = build(*DENSE)
    weight = model.graph.initializer[0]
    Path("outside.data").write_bytes(weight.raw_data)
    weight.ClearField("raw_data")
    weight.data_location = onnx.TensorProto.EXTERNAL
    for key, value in place.items():
        weight.external_data.add(key=key, value=str(value))
    Path("folder/inner").mkdir(parents=True)
    Path("folder/model.onnx").write_bytes(model.SerializeToString())


def test_external_data_is_read_and_never_written():
    write_external(location="inner/w.data", offset=3, length=48)
    Path("folder/inner/w.data").write_bytes(b"..." + read("outside.data"))
    session = session_of(build(*DENSE))
    feed = random_feed(session)
    assert_same(predict("folder/model.onnx", write_feed(session, feed)), session.run(None, feed)[0])

    np.save("y.npy", np.ones((3, 3)))
    run(
        "train folder/model.onnx --train x.npy y.npy --set model.loss=mse"
        " --set optimizer.type=sgd --set optimizer.learning_rate=0.1 --out new.gguf"
    )
    assert read("folder/inner/w.data")[3:] == read("outside.data")


@pytest.mark.parametrize(
    "location",
    ["../outside.data", "inner/../../outside.data", "absolute", "link", "up/outside.data"],
)
def test_external_data_outside_the_folder(location):
    write_external(location=Path("outside.data").absolute() if location == "absolute" else location)
    os.symlink("../outside.data", "folder/link")
    os.symlink("..", "folder/up")
    expect_failure("inspect folder/model.onnx", "outside the model's folder")


@pytest.mark.parametrize(
    ("place", "reason"),
    [
        ({"location": "absent.data"}, "missing"),
        ({"location": "inner"}, "inner"),
        ({"location": "w.data", "offset": 4}, "beyond the end"),
        ({"location": "w.data", "offset": -1}, "no size"),
        ({"location": "w.data", "length": 8}, "its shape needs 48"),
        ({}, "does not say where"),
    ],
)
def test_faulty_external_data(place, reason):
    write_external(**place)
    Path("folder/w.data").write_bytes(read("outside.data"))
    expect_failure("inspect folder/model.onnx", reason)


def write_two_external(first, second):
    """Two weights of 64 bytes at these offsets, in one file under two spellings of its name."""
    model = build(
        "float[B,4] x, float[4,4] w, float[4,4] w2", "a = MatMul(x, w)  y = MatMul(a, w2)"
    )
    places = [("data", first), ("./data", second)]
    for weight, (name, offset) in zip(model.graph.initializer, places, strict=True):
        weight.ClearField("raw_data")
        weight.data_location = onnx.TensorProto.EXTERNAL
        weight.external_data.add(key="location", value=name)
        weight.external_data.add(key="offset", value=str(offset))
    Path("model.onnx").write_bytes(model.SerializeToString())


@pytest.mark.parametrize(("first", "second"), [(0, 0), (1, 1), (0, 64), (64, 0)])
def test_external_tensors_may_touch_or_be_the_same(first, second):
    write_two_external(first, second)
    weights = np.arange(32, dtype=np.float32).reshape(2, 4, 4)
    Path("data").write_bytes(b"." * (first % 64) + weights.tobytes())
    np.save("x.npy", np.eye(4, dtype=np.float32))
    assert_same(predict("model.onnx", ["x.npy"]), weights[first // 64] @ weights[second // 64])


@pytest.mark.parametrize(("first", "second"), [(0, 60), (60, 0), (0, 1)])
def test_external_tensors_must_not_overlap(first, second):
    write_two_external(first, second)
    Path("data").write_bytes(bytes(128))
    expect_failure("inspect model.onnx", '"w2" overlaps another tensor')
