"""Graphs as exporters write them give ONNX Runtime's outputs, on fused layers, and train."""

import numpy as np
import pytest
from onnx_support import (
    SAMPLES,
    assert_same,
    build,
    layer_types,
    onnx,
    predict,
    random_feed,
    session_of,
    write_feed,
    write_model,
)
from support import json_result, run, write

safetensors = pytest.importorskip("safetensors.numpy")

# Inputs, nodes, and the layers that must stand for them.
GRAPHS = {
    "residual block": (
        "float[B,3,9,8] x, float[8,3,3,3] w1, float[8] wb, float[8,1,3,3] w2,"
        " float[5,8] w3, float[5] w4",
        """a = Conv<pads=[1,1,1,1], strides=[2,1]>(x, w1, wb)  b = Clip(a, #0.0, #6.0)
        c = Conv<group=8, dilations=[2,2], pads=[2,2,2,2]>(b, w2)  d = Add(b, c)
        e = MaxPool<kernel_shape=[2,3], strides=[2,2], ceil_mode=1>(d)
        f = GlobalAveragePool(e)  g = Reshape(f, #[B, 8])  y = Gemm<transB=1>(g, w3, w4)""",
        "conv2d conv2d activation addition pooling2d pooling2d reshape fully_connected",
    ),
    "squeeze and excitation": (
        "float[B,4,5,5] x, float[4,4,1,1] w",
        """a = ReduceMean<axes=[2,3]>(x)  b = Conv(a, w)  c = HardSigmoid<alpha=0.16666667>(b)
        d = Mul(c, x)  e = HardSigmoid<alpha=0.16666667>(d)  y = Mul(d, e)""",
        "pooling2d conv2d activation multiply activation",
    ),
    "layer norm": (
        "float[B,5,6] x, float[6] w1, float[6] w2, float[6,4] w3, float[4] w4",
        """m = ReduceMean<axes=[-1]>(x)  d = Sub(x, m)  p = Pow(d, #2.0)
        v = ReduceMean<axes=[-1]>(p)
        e = Add(v, #1.0e-5)  s = Sqrt(e)  n = Div(d, s)  g = Mul(n, w1)  h = Add(g, w2)
        i = MatMul(h, w3)  y = Add(w4, i)""",
        "layer_normalization fully_connected",
    ),
    "norm over channels": (
        "float[B,4,3,5] x, float[4] w1, float[4] w2, float[4,1,1] w3",
        """a = Transpose<perm=[0,2,3,1]>(x)  b = LayerNormalization(a, w1, w2)
        c = Transpose<perm=[0,3,1,2]>(b)  y = Mul(c, w3)""",
        "layer_normalization weight multiply",
    ),
    "rms norm": (
        "float[B,5,6] x, float[6] w",
        """p = Pow(x, #2.0)  v = ReduceMean<axes=[-1]>(p)  e = Add(v, #1.0e-6)  s = Sqrt(e)
        r = Reciprocal(s)  n = Mul(x, r)  y = Mul(w, n)""",
        "rms_norm",
    ),
    "group norm": (
        "float[B,4,3,3] x, float[4,1,1] w1, float[4,1,1] w2",
        """a = Reshape(x, #[0, 2, -1])  b = InstanceNormalization(a, #[1.0, 1.0], #[0.0, 0.0])
        s = Shape(x)  c = Reshape(b, s)  d = Mul(c, w1)  y = Add(d, w2)""",
        "group_normalization",
    ),
    "masked attention": (
        "int64[B,5] ids, int64[B,5] mask, float[9,8] w1, float[8,8] w2",
        """x = Gather(w1, ids)  u = MatMul(x, w2)
        m = Cast<to=1>(mask)  n = Unsqueeze(m, #[1, 2])  o = Sub(#1.0, n)  low = Mul(o, #-1.0e4)
        a = Reshape(x, #[B, 5, 2, 4])  b = Reshape(u, #[B, 5, 2, 4])
        q = Transpose<perm=[0,2,1,3]>(a)  k = Transpose<perm=[0,2,3,1]>(b)
        s = MatMul(q, k)  t = Div(s, #2.0)  r = Add(t, low)  p = Softmax(r)
        c = MatMul(p, q)  d = Transpose<perm=[0,2,1,3]>(c)  y = Reshape(d, #[B, 5, 8])""",
        "embedding fully_connected scale scale attention",
    ),
    "attention with the batch among its heads": (
        "float[B,5,8] x, float[8,8] w",
        """u = MatMul(x, w)  t = Transpose<perm=[1,0,2]>(u)  a = Reshape(t, #[5, -1, 4])
        q = Transpose<perm=[1,0,2]>(a)  k = Transpose<perm=[1,2,0]>(a)  h = Mul(q, #0.5)
        zero = Div(#0.0, #1.0)  low = Log(zero)  all = Expand(low, #[5, 5])  later = Trilu(all, #1)
        s = MatMul(h, k)  r = Add(s, later)  p = Softmax(r)  n = IsNaN(p)  g = Where(n, zero, p)
        c = MatMul(g, q)  d = Transpose<perm=[1,0,2]>(c)  e = Reshape(d, #[5, -1, 8])
        y = Transpose<perm=[1,0,2]>(e)""",
        "fully_connected attention",
    ),
    "a mask of minus infinity, picked by index": (
        "float[B,5,4] x, int64[B,5] mask, float[4,4] w",
        """size = Shape<end=1>(mask)  n = Squeeze(size)  i = Range(#0, n, #1)
        j = Unsqueeze(i, #[1, 2])
        k = Mul(j, #5)  at = Add(k, #[0, 1, 2, 3, 4])  flat = Reshape(mask, #[-1])
        m = Gather(flat, at)  seen = Cast<to=9>(m)  low = Log(#0.0)  bias = Where(seen, #0.0, low)
        q = MatMul(x, w)  t = Transpose<perm=[0,2,1]>(x)  s = MatMul(q, t)  r = Add(s, bias)
        p = Softmax(r)  y = MatMul(p, x)""",
        None,
    ),
    "class token": (
        "float[B,3,4,4] x, float[6,3,2,2] w1, float[1,1,6] w2, float[1,5,6] w3",
        """a = Conv<strides=[2,2]>(x, w1)  b = Reshape(a, #[0, 6, -1])
        c = Transpose<perm=[0,2,1]>(b)
        n = Shape<end=1>(x)  s = Concat<axis=0>(n, #[1, 1])  t = Expand(w2, s)
        d = Concat<axis=1>(t, c)  e = Add(d, w3)  y = Gather<axis=1>(e, #[0, -1, 2])""",
        None,
    ),
    "windows of six axes": (
        "float[B,4,6,3] x, float[3,3] w",
        """a = Reshape(x, #[B, 2, 2, 2, 3, 3])  b = Transpose<perm=[0,3,1,5,2,4]>(a)
        c = Reshape(b, #[-1, 6, 3])  d = MatMul(c, w)  y = Reshape(d, #[B, 72])""",
        None,
    ),
    "broadcast along every other axis": (
        "float[B,2,3,2,3] x, float[2,1,2,1] w",
        "y = Mul(x, w)",
        None,
    ),
    "bidirectional LSTM with states": (
        "float[B,4,3] x, float[2,B,5] h, float[2,20,3] w1, float[2,20,5] w2, float[2,40] w3",
        """t = Transpose<perm=[1,0,2]>(x)  c = Neg(h)
        a, b, d = LSTM<direction="bidirectional", hidden_size=5>(t, w1, w2, w3, "", h, c)
        e = Add(a, d)  f = Mul(e, b)  y = Transpose<perm=[2,0,1,3]>(f)""",
        None,
    ),
    "GRU with the batch second": (
        "float[4,B,3] x, float[1,15,3] w1, float[1,15,5] w2, float[1,30] w3",
        """a, b = GRU<hidden_size=5, linear_before_reset=1>(x, w1, w2, w3)  y = Squeeze(b, #[0])""",
        "gru identity",
    ),
    "a weight that is used twice": (
        "float[B,4] x, float[4,4] w",
        "a = MatMul(x, w)  b = Tanh(a)  y = MatMul(b, w)",
        "fully_connected activation fully_connected",
    ),
    "pooling that counts its padding": (
        "float[B,2,11] x, float[2,2,3] w",
        """a = ConvTranspose<strides=[2], pads=[1,0], output_padding=[1], group=2>(x, w)
        b = AveragePool<kernel_shape=[3], strides=[2], pads=[1,1], count_include_pad=1>(a)
        y = MaxPool<kernel_shape=[3], dilations=[2], pads=[1,1]>(b)""",
        None,
    ),
    "a column set to a number, and logsumexp": (
        "float[B,4] x, float[4,3] w",
        """a = MatMul(x, w)  t = Transpose(a)  n = Shape<end=1>(x)  s = Concat<axis=0>(#[1], n)
        u = Expand(#0.5, s)  i = Reshape(#[1], #[1, 1])  b = ScatterND(t, i, u)
        y = ReduceLogSumExp<axes=[0], keepdims=0>(b)""",
        None,
    ),
    "Einsum": (
        "float[B,3,2,4] x, float[2,4,5] w",
        """a = Einsum<equation="bihd,bjhd->bhij">(x, x)
        b = Einsum<equation="...hij,...jhd->...ihd">(a, x)
        c = Tanh(b)  y = Einsum<equation="bihd,hde->be">(c, w)""",
        None,
    ),
    "a branch that the shapes decide": (
        "float[B,1,4] x, float[4] w",
        """n = Shape<start=1, end=2>(x)  one = Equal(n, #[1])
        a = If<then_branch = t () => (u) {u = Squeeze(x, #[1])},
               else_branch = e () => (v) {v = Identity(x)}>(one)  y = Mul(a, w)""",
        "weight multiply",
    ),
}


@pytest.mark.parametrize("batch", ["batch", 1, 7])
@pytest.mark.parametrize("name", GRAPHS)
def test_any_export_runs_with_any_batch(name, batch):
    inputs, nodes, layers = GRAPHS[name]
    session = session_of(build(inputs, nodes))
    feed = random_feed(session)
    write_model(inputs, nodes, batch=batch)
    assert_same(predict("model.onnx", write_feed(session, feed)), session.run(None, feed)[0])
    if layers:
        found = layer_types()
        del found["input"]
        assert sorted(found.elements()) == sorted(layers.split())


@pytest.mark.parametrize("name", GRAPHS)
def test_the_printed_description_trains(name):
    """A small step of SGD lowers the loss by the rate times the square of the gradient."""
    session = session_of(write_model(*GRAPHS[name][:2]))
    feed = random_feed(session)
    files = write_feed(session, feed)
    [y] = session.run(None, feed)
    target = np.random.default_rng(3).normal(size=y.shape).astype(np.float32)
    np.save("target.npy", target.reshape(SAMPLES, -1))

    rate = 1e-3
    settings = f"model.loss=mse model.batch_size={SAMPLES} optimizer.type=sgd"
    settings += f" optimizer.learning_rate={rate}"
    write(
        "model.ini",
        run("inspect model.onnx --ini", *(f"--set={s}" for s in settings.split())).stdout,
    )
    run("convert model.onnx old.safetensors")
    epoch = json_result(
        "train model.ini --weights old.safetensors --epochs 1 --out new.safetensors --train",
        *files,
        "target.npy",
    )
    assert epoch["loss"] == pytest.approx(np.mean((y - target) ** 2), rel=1e-4)

    old, new = (safetensors.load_file(f"{age}.safetensors") for age in ("old", "new"))
    trained = [name for name in old if not name.endswith(".values")]
    assert all((old[name] != new[name]).any() for name in trained)
    weights = sum(np.prod(tensor.dims) for tensor in onnx.load("model.onnx").graph.initializer)
    assert sum(old[name].size for name in trained) >= weights
    fall = epoch["loss"] - np.mean(
        (predict("model.ini", files, "--weights=new.safetensors").ravel() - target.ravel()) ** 2
    )
    assert fall == pytest.approx(sum(((old[k] - new[k]) ** 2).sum() for k in old) / rate, rel=0.1)


@pytest.mark.parametrize(
    ("function", "nodes"),
    [
        (
            "gelu",
            "a = Div(x, #1.4142135)  b = Erf(a)  c = Add(b, #1.0)  d = Mul(x, c)  y = Mul(d, #0.5)",
        ),
        (
            "gelu",
            "a = Mul(x, #0.70710677)  b = Erf(a)  c = Add(#1.0, b)  d = Mul(#0.5, c)"
            "  y = Mul(x, d)",
        ),
        (
            "tanh_gelu",
            """a = Pow(x, #3.0)  b = Mul(a, #0.044715)  c = Add(x, b)  d = Mul(c, #0.7978846)
            e = Tanh(d)  f = Add(e, #1.0)  g = Mul(x, #0.5)  y = Mul(g, f)""",
        ),
        ("sigmoid_gelu", "a = Mul(x, #1.702)  b = Sigmoid(a)  y = Mul(x, b)"),
        ("swish", "a = Sigmoid(x)  y = Mul(a, x)"),
        (
            "hard_swish",
            "a = Add(x, #3.0)  b = Clip(a, #0.0, #6.0)  c = Mul(x, b)  y = Div(c, #6.0)",
        ),
        ("mish", "a = Softplus(x)  b = Tanh(a)  y = Mul(x, b)"),
        ("relu6", "a = Relu(x)  y = Min(a, #6.0)"),
        (None, "a = Mul(x, #1.01)  b = Sigmoid(a)  y = Mul(x, b)"),
        (None, "y = Clip(x, #0.0, #1000.0)"),
        (None, "y = Clip(x, #1.0e-9)"),
    ],
)
def test_written_out_activations(function, nodes):
    session = session_of(write_model("float[B,20] x", nodes))
    feed = {"x": np.linspace(-4, 4, 60, dtype=np.float32).reshape(SAMPLES, 20) ** 5 * 2}
    assert_same(predict("model.onnx", write_feed(session, feed)), session.run(None, feed)[0])
    assert (layer_types() == {"input": 1, "activation": 1}) == bool(function)
    assert not function or f"activation = {function}\n" in run("inspect model.onnx --ini").stdout


def test_a_free_axis_has_a_default_and_may_be_set():
    write_model("float[B,Time,2] x", "y = Relu(x)")
    result = run("inspect model.onnx --ini")
    assert "1:128:2" in result.stdout
    assert "--set axes.time=N" in result.stderr
    result = run("inspect model.onnx --ini --set axes.Time=7")
    assert "1:7:2" in result.stdout
    assert not result.stderr


def test_a_free_batch_with_a_1_written_into_a_shape():
    nodes = "a = Reshape(x, #[1, -1])  y = MatMul(a, w)"
    model = write_model("float[B,2,2] x, float[4,3] w", nodes)
    session = session_of(model)
    feed = random_feed(session)
    weight = onnx.numpy_helper.to_array(model.graph.initializer[0])
    assert_same(predict("model.onnx", write_feed(session, feed)), feed["x"].reshape(-1, 4) @ weight)


def test_outputs_keep_their_order_and_names():
    model = build("float[B,2] x", "y = Relu(x)  z = Neg(y)")
    model.graph.output.insert(0, onnx.ValueInfoProto(name="z"))
    onnx.save(model, "model.onnx")
    np.save("x.npy", [[-1.0, 2.0]])
    outputs = json_result("predict model.onnx --data x.npy")["outputs"]
    assert [output["output"] for output in outputs] == [[0, -2], [0, 2]]
    assert [output["name"][0] for output in outputs] == ["z", "y"]


def test_minilm():
    hub = pytest.importorskip("huggingface_hub")
    try:
        path = hub.hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    except OSError as error:
        pytest.skip(f"the model cannot be downloaded: {error}")
    session = session_of(path)
    ids = np.random.default_rng(4).integers(0, 30522, (SAMPLES, 20))
    mask = (np.arange(20) < np.array([[20], [7], [1]])).astype(np.int64)
    feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids % 2}
    ours = predict(path, write_feed(session, feed), "--set=axes.sequence_length=20")
    np.testing.assert_allclose(ours, session.run(None, feed)[0], rtol=0, atol=1e-4)
    layers = layer_types(path)
    assert (layers["attention"], layers["layer_normalization"], layers["activation"]) == (6, 13, 6)
