"""What trained in the exported model trains here, and what was shared is shared, and no more."""

import configparser

import numpy as np
import pytest
from onnx_support import assert_same, build, onnx, predict, random_feed, session_of, write_feed
from support import run

ONES, ZEROS = np.ones(4), np.zeros(4)
TIED, COPIED = "share their weights", "a copy of their own"


def random(*dims):
    return np.random.default_rng(5).normal(size=dims)


def model_of(inputs, nodes, batch="batch", **initializers):
    """A name that starts with "anon" gets the form that TorchScript's exporter makes up."""
    model = build(inputs, nodes, batch=batch)
    for name, values in initializers.items():
        typed = values.astype(np.float32) if values.dtype.kind == "f" else values
        model.graph.initializer.append(onnx.numpy_helper.from_array(typed, name))
    for tensor in model.graph.initializer:
        tensor.name = tensor.name.replace("anon", "onnx::")
    for node in model.graph.node:
        for names in (node.input, node.output):
            names[:] = [name.replace("anon", "onnx::") for name in names]
    return model


def with_notes(model, parameters, reads=None, folded=None):
    """As dynamo writes them. `reads` has the parameters of nodes, by their outputs."""
    signature = "".join(f"p_{name}: PARAMETER target='{name}'\n" for name in parameters.split())
    model.graph.metadata_props.add(
        key="pkg.torch.export.ExportedProgram.graph_signature", value=signature
    )
    for node in model.graph.node:
        arguments = "".join(f", %p_{n}" for n in (reads or {}).get(node.output[0], "").split())
        node.metadata_props.add(key="pkg.torch.onnx.fx_node", value=f"(args = (%x{arguments}))")
    for name, parts in (folded or {}).items():
        model.graph.value_info.add(name=name).metadata_props.add(
            key="pkg.onnxscript.optimizer.folded_from", value=repr(parts.split())
        )
    return model


class Imported:
    """The model's layers, once its outputs have been found to be right."""

    def __init__(self, model):
        onnx.save(model, "model.onnx")
        session = session_of(model)
        feed = random_feed(session)
        assert_same(predict("model.onnx", write_feed(session, feed)), session.run(None, feed)[0])
        result = run("inspect model.onnx --ini")
        ini = configparser.ConfigParser()
        ini.read_string(result.stdout)
        layers = [layer for layer in ini.values() if "type" in layer]
        self.warnings = result.stderr
        self.sharing = [layer["type"] for layer in layers if "shared_from" in layer]
        self.fixed = [layer["type"] for layer in layers if layer.get("trainable") == "false"]
        self.types = [layer["type"] for layer in layers]


def test_clones_behind_an_identity_stay_apart():
    nodes = """anon2 = Identity(anon1)  b2 = Identity(b1)  m2 = Identity(m1)
    a = MatMul(x, anon1)  b = Add(a, b1)  c = MatMul(b, anon2)  d = Add(c, b2)
    e = MatMul(d, m1)  y = MatMul(e, m2)"""
    square = random(4, 4)
    found = Imported(model_of("float[B,4] x", nodes, anon1=square, b1=random(4), m1=square * 2))
    assert found.sharing == []
    assert found.types == ["input"] + ["fully_connected"] * 4


@pytest.mark.parametrize(("values", "tied"), [(random(4, 4), True), (np.zeros((4, 4)), False)])
def test_an_anonymous_identity_is_ambiguous_and_warned_of(values, tied):
    nodes = "anon2 = Identity(anon1)  a = MatMul(x, anon1)  y = MatMul(a, anon2)"
    found = Imported(model_of("float[B,4] x", nodes, anon1=values))
    assert bool(found.sharing) == tied
    assert (TIED if tied else COPIED) in found.warnings


@pytest.mark.parametrize(("second", "tied"), [("m bias", True), ("m2 bias2", False)])
def test_notes_tell_clones_from_shared_layers(second, tied):
    nodes = "a = Gemm(x, m, bias)  y = Gemm(a, m, bias)"
    model = model_of("float[B,4] x", nodes, m=random(4, 4), bias=random(4))
    found = Imported(with_notes(model, "m bias m2 bias2", {"a": "m bias", "y": second}))
    assert found.sharing == ["fully_connected"] * tied
    assert TIED in found.warnings if tied else not found.warnings


@pytest.mark.parametrize(
    ("inputs", "nodes", "values"),
    [
        (
            "float[B,2,3,3] x",
            "y = ConvTranspose<group=2>(x, m)",
            np.tile(random(2, 2), (2, 1, 1, 1)),
        ),
        (
            "float[B,4] x",
            """p, q = Split(m)  r = Neg(p)  s = Neg(q)  a = MatMul(x, r)  y = MatMul(a, s)""",
            np.tile(random(4, 4), (2, 1)),
        ),
    ],
)
def test_equal_parts_of_an_initializer_stay_apart(inputs, nodes, values):
    found = Imported(model_of(inputs, nodes, m=values))
    assert (found.sharing, found.warnings) == ([], "")


@pytest.mark.parametrize(
    "head",
    [
        "t = Transpose(table)  y = MatMul(e, t)",
        "y = MatMul(e, anon)",
        "a = MatMul(e, anon)  y = Add(a, bias)",
    ],
)
def test_a_table_that_also_scores_tokens_is_shared(head):
    table = random(9, 4)
    nodes = f"e = Gather(table, ids)  {head}"
    found = Imported(model_of("int64[B,3] ids", nodes, table=table, anon=table.T, bias=random(9)))
    assert found.sharing == ["unembedding"]


@pytest.mark.parametrize(
    ("node", "layer"),
    [
        ("LayerNormalization({}, g, b)", "layer_normalization"),
        ("BatchNormalization({}, g, b, m, v)", "batch_normalization"),
        ("MatMul({}, z)", "fully_connected"),
    ],
)
def test_untrained_layers_are_shared_too(node, layer):
    nodes = f"a = {node.format('x')}  y = {node.format('a')}"
    values = {"g": ONES, "b": ZEROS, "m": ZEROS, "v": ONES, "z": np.zeros((4, 4))}
    found = Imported(model_of("float[B,4] x", nodes, **values))
    assert found.sharing == [layer]
    assert TIED in found.warnings


@pytest.mark.parametrize(
    ("inputs", "op", "layer"),
    [
        ("float[B,4] x, float[4,4] w", "Gemm", "fully_connected"),
        ("float[B,4,3,3] x, float[4,4,1,1] w", "Conv", "conv2d"),
    ],
)
def test_one_weight_with_several_biases(inputs, op, layer):
    nodes = f"a = {op}(x, w, b1)  b = {op}(a, w, b2)  c = {op}(b, w, b1)  y = {op}(c, w, b2)"
    found = Imported(model_of(inputs, nodes, b1=random(4), b2=-random(4)))
    assert sorted(found.sharing) == [layer] * 3 + ["weight"] * 2
    assert COPIED not in found.warnings


def test_copies_that_cannot_be_shared_are_warned_of():
    nodes = "a = MatMul(x, w)  t = Transpose(w)  y = MatMul(a, t)"
    found = Imported(model_of("float[B,4] x, float[4,4] w", nodes))
    assert found.sharing == []
    assert f'{COPIED} of "w"' in found.warnings


def test_only_what_is_folded_from_a_parameter_trains():
    nodes = "a = Mul(x, ramp)  b = Add(a, view)  c = MatMul(b, dft)  y = LayerNormalization(c, g)"
    values = {"ramp": np.arange(2.0, 6), "view": np.array([0.0, 1, 0, 1]), "dft": random(4, 4)}
    folded = {"ramp": "val_1 val_2", "view": "shift val_3", "dft": "val_4", "g": "val_5"}
    model = model_of("float[B,4] x", nodes, g=ONES, **values)
    found = Imported(with_notes(model, "shift", folded=folded))
    assert [kind for kind in found.types if kind in ("constant", "weight")] == [
        "constant",
        "weight",
    ]
    assert found.fixed == ["fully_connected", "layer_normalization"]


def test_a_norm_without_parameters_may_read_those_of_another():
    nodes = (
        "a = LayerNormalization(x, g)  b = LayerNormalization(a, g)  y = LayerNormalization(b, g)"
    )
    found = Imported(with_notes(model_of("float[B,4] x", nodes, g=ONES), "g", {"b": "g"}))
    assert (found.fixed, found.warnings) == (["layer_normalization"] * 2, "")


@pytest.mark.parametrize("is_parameter", [True, False])
@pytest.mark.parametrize(
    ("inputs", "nodes", "dims"),
    [
        (
            "float[B,3,4] x",
            """t = Transpose<perm=[0,2,1]>(x)  s = MatMul(x, t)  r = Add(s, z)  p = Softmax(r)
            y = MatMul(p, x)""",
            (3, 3),
        ),
        (
            "float[B,3,4] x, float[1,6,4] w1, float[1,6,2] w2",
            """n = Shape<end=1>(x)  s = Concat<axis=0>(#[1], n, #[2])  h = Expand(z, s)
            t = Transpose<perm=[1,0,2]>(x)  a, b = GRU<hidden_size=2>(t, w1, w2, "", "", h)
            y = Squeeze(b, #[0])""",
            (1, 1, 2),
        ),
    ],
)
def test_a_parameter_of_zeros_stays(inputs, nodes, dims, is_parameter):
    model = model_of(inputs, nodes, z=np.zeros(dims))
    found = Imported(model if is_parameter else with_notes(model, "w1 w2", folded={"z": "val_1"}))
    assert ("weight" in found.types) == is_parameter
    assert "constant" not in found.types


@pytest.mark.parametrize(
    "norm",
    [
        "InstanceNormalization(x, one, zero)",
        "LayerNormalization(x, one, zero)",
        "BatchNormalization(x, one, zero, m, v)",
    ],
)
def test_a_norm_without_parameters_is_fixed_and_a_single_slope_trains(norm):
    nodes = f"one = Expand(#1.0, #[4])  zero = Expand(#0.0, #[4])  a = {norm}  y = PRelu(a, s)"
    found = Imported(model_of("float[B,4,4] x", nodes, m=random(4), v=ONES, s=np.array([0.25])))
    assert [kind.split("_")[1] for kind in found.fixed] == ["normalization"]
    assert "weight" in found.types


@pytest.mark.parametrize(
    "nodes", ["a = Gather(t, ids)  y = Cast<to=1>(a)", "a = Cast<to=1>(t)  y = Gather(a, ids)"]
)
def test_a_table_of_integers_is_fixed(nodes):
    assert Imported(model_of("int64[B,3] ids", nodes, t=np.arange(9) * 2)).fixed == ["embedding"]


@pytest.mark.parametrize(("other", "shape"), [("T,T", "1:128:128"), ("T", "1:1:128")])
def test_a_length_is_not_taken_for_the_batch(other, shape):
    onnx.save(build(f"float[B,T,T] x, float[{other}] m", "y = Add(x, m)"), "model.onnx")
    text = run("inspect model.onnx --ini").stdout
    assert text.split("[m]")[1].split("input_shape = ")[1].startswith(shape)


@pytest.mark.parametrize("values", ["w", "#[1.0, 2.0, 4.0]"])
def test_the_size_of_the_batch_in_a_constant_is_refused(values):
    nodes = f"n = Shape<end=1>(x)  f = Cast<to=1>(n)  c = Div({values}, f)  y = Mul(x, c)"
    onnx.save(build("float[B,3] x, float[3] w", nodes), "model.onnx")
    assert "the size of its batch" in run("inspect model.onnx", status=1).stderr


def test_a_softmax_of_two_equal_weights_trains():
    nodes = "p = Softmax(z)  y = Mul(x, p)"
    assert "weight" in Imported(model_of("float[B,5,2] x", nodes, z=np.zeros(2))).types


@pytest.mark.parametrize(
    ("inputs", "nodes", "batch"),
    [
        (
            "int64[5,B] ids, float[9,4] w, float[1,12,4] w1, float[1,12,3] w2",
            "e = Gather(w, ids)  a, b = LSTM<hidden_size=3>(e, w1, w2)  y = Squeeze(b, #[0])",
            4,
        ),
        (
            "float[B,5,4] x, float[2,B,3] h, float[2,9,4] w1, float[2,9,3] w2",
            """t = Transpose<perm=[1,0,2]>(x)
            a = GRU<hidden_size=3, direction="bidirectional">(t, w1, w2, "", "", h)
            y = Transpose<perm=[2,0,1,3]>(a)""",
            2,
        ),
    ],
)
def test_a_fixed_batch_is_found_on_the_second_axis(inputs, nodes, batch):
    session = session_of(build(inputs, nodes))
    feed = random_feed(session)
    onnx.save(build(inputs, nodes, batch=batch), "model.onnx")
    assert_same(predict("model.onnx", write_feed(session, feed)), session.run(None, feed)[0])
