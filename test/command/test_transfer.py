"""Trained models as backbones, frozen layers, and their cached features."""

import json
import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from support import expect_failure, json_lines, json_result, read, run, write

safetensors = pytest.importorskip("safetensors.numpy")


def ini(text):
    return "\n".join(text.split()) + "\n"


SETTINGS = "[Model] loss=cross batch_size=8 epochs=3 [Optimizer] type=adam learning_rate=0.01"
BASE = f"""{SETTINGS}
    [image] type=input input_shape=2:6:6
    [stem] type=conv2d filters=32 kernel_size=3 padding=same
    [norm] type=batch_normalization momentum=0.5 activation=relu
    [block.conv] type=conv2d filters=32 kernel_size=3 padding=same activation=relu
    [block.sum] type=addition input_layers=norm,block.conv
    [pool] type=pooling2d pooling=global_average flatten=true
    [drop] type=dropout dropout_rate=0.3
    [features] type=fully_connected unit=32 activation=tanh
    [classes] type=fully_connected unit=3 activation=softmax"""
HEAD = """[head_drop] type=dropout dropout_rate=0.2
    [head_norm] type=batch_normalization
    [head] type=fully_connected unit=3 activation=softmax"""
DATA = "images.npy y.npy"


@pytest.fixture(autouse=True)
def base(folder):
    classes = np.load("y.npy")
    images = np.random.default_rng(0).normal(size=(30, 2, 6, 6)) + classes[:, None, None, None]
    np.save("images.npy", images.astype(np.float32))
    write("base.ini", ini(BASE))
    run(f"train base.ini --train {DATA} --out base.gguf")


def write_model(keys="", before="", backbone="base.gguf cut_at=features", head=HEAD):
    write("new.ini", ini(f"{SETTINGS} {before} [b] backbone={backbone} {keys} {head}"))


def train(flags="", model="new.ini"):
    return json_lines(f"train {model} --train {DATA} --valid {DATA} --out new.gguf {flags}")


def weights(model):
    run(f"convert {model} weights.safetensors")
    return safetensors.load(read("weights.safetensors"))


def outputs(model):
    run(f"predict {model} --data images.npy --out outputs.npy")
    return np.load("outputs.npy")


def changed_layers():
    """Those of the backbone in which a weight that it brought has another value now."""
    old, new = weights("base.gguf"), weights("new.gguf")
    kept = [name for name in old if f"b/{name}" in new]
    assert kept
    return {name.rpartition(".")[0] for name in kept if (old[name] != new[f"b/{name}"]).any()}


def forward_calls(flags=""):
    run(f"train new.ini --train {DATA} --profile trace.json {flags}")
    events = json.loads(read("trace.json"))["traceEvents"]
    return Counter(event["name"] for event in events if event.get("cat") == "forward")


def test_a_whole_backbone_is_its_model():
    write_model(backbone="base.gguf", head="")
    assert not run("convert new.ini new.gguf").stderr
    np.testing.assert_array_equal(outputs("new.gguf"), outputs("base.gguf"))


def test_a_cut_gives_that_layers_output():
    write("new.ini", ini("[Model] [b] backbone=base.gguf cut_at=Pool"))
    trained = weights("base.gguf")
    features = np.tanh(outputs("new.ini") @ trained["features.weight"] + trained["features.bias"])
    scores = np.exp(features @ trained["classes.weight"] + trained["classes.bias"])
    np.testing.assert_allclose(scores / scores.sum(1, keepdims=True), outputs("base.gguf"), 1e-4)


@pytest.mark.parametrize(
    ("keys", "changed"),
    [
        ("", {"stem", "norm", "block.conv", "features"}),
        ("trainable=false", set()),
        ("train_from=block", {"block.conv", "features"}),
        ("train_from=features", {"features"}),
        ("lora_rank=2", set()),
    ],
)
def test_what_trains(keys, changed):
    write_model(keys)
    epochs = train()
    assert epochs[-1]["loss"] < epochs[0]["loss"]
    assert changed_layers() == changed


@pytest.mark.parametrize(
    ("keys", "adapted"),
    [
        ("", {"stem", "block.conv", "features"}),
        ("train_from=block weight_dtype=q8_0", {"block.conv", "features"}),
    ],
)
def test_adapters_start_without_effect_and_learn(keys, adapted):
    write_model(keys, backbone="base.gguf", head="")
    plain = outputs("new.ini")
    write_model(f"{keys} lora_rank=2 lora_alpha=4", backbone="base.gguf", head="")
    np.testing.assert_allclose(outputs("new.ini"), plain, atol=1e-2 if keys else 1e-6)
    train()
    learned = {name for name, values in weights("new.gguf").items() if values.any()}
    assert {name for name in learned if "loraA" in name} == {
        f"b/{layer}.loraA" for layer in [*adapted, "classes"]
    }


def test_only_what_is_frozen_is_quantised():
    write_model("weight_dtype=q8_0 train_from=features")
    layers = {layer["name"]: layer for layer in json_result("inspect new.ini")["layers"]}
    assert layers["b/block.conv"]["weight_bytes"] == 32 * 288 // 32 * 34 + 32 * 4
    assert layers["b/features"]["weight_bytes"] == 33 * 32 * 4
    epochs = train()
    assert epochs[-1]["loss"] < epochs[0]["loss"]


@pytest.mark.parametrize("keys", ["", "trainable=false", "lora_rank=2 weight_dtype=q8_0"])
def test_the_saved_file_stands_alone_and_resumes_exactly(keys):
    write_model(keys)
    epochs = train()
    unbroken = read("new.gguf")
    train("--epochs 1")
    train("--epochs 2 --resume")
    os.remove("base.gguf")
    train("--resume", model="new.gguf")
    assert read("new.gguf") == unbroken
    assert json_result(f"eval new.gguf --data {DATA}")["loss"] == pytest.approx(
        epochs[-1]["valid_loss"], rel=1e-5
    )


def test_frozen_features_are_computed_once():
    write_model("train_from=features")
    calls = forward_calls()
    assert (calls["b/stem"], calls["b/features"]) == (4, 12)


def test_nothing_is_cached_behind_a_random_layer():
    write_model("trainable=false", before="[flip] type=preprocess_flip input_shape=2:6:6")
    assert forward_calls()["b/stem"] == 12


def test_cached_features_train_as_fresh_ones_do():
    write_model("train_from=block")
    assert forward_calls()["b/stem"] == 4
    cached, cached_weights = train(), weights("new.gguf")
    # It moves nothing, but counts as random.
    first = "[first] type=preprocess_translate input_shape=2:6:6 random_translate=0"
    write_model("train_from=block", before=first)
    assert forward_calls()["b/stem"] == 12
    for fresh, other in zip(train(), cached, strict=True):
        for key in ["loss", "valid_loss"]:
            assert fresh[key] == pytest.approx(other[key], rel=1e-4)
    np.testing.assert_allclose(
        weights("new.gguf")["head.weight"], cached_weights["head.weight"], atol=1e-4
    )


def test_features_that_are_not_finite_are_not_kept():
    layers = """[in] type=input input_shape=4 [gate] type=fully_connected unit=3 activation=relu {}
        [mask] type=activation activation=log [scores] type=fully_connected unit=3 input_layers=in
        [masked] type=addition input_layers=mask,scores activation=sigmoid
        [head] type=fully_connected unit=3 activation=softmax"""
    line = "train new.ini --train x.npy y.npy --valid x.npy y.npy"
    write("new.ini", ini(f"{SETTINGS} {layers.format('trainable=false')}"))
    expected = [epoch["valid_loss"] for epoch in json_lines(line)]
    write("new.ini", ini(f"{SETTINGS} {layers.format('frozen=true')}"))
    assert "not finite" in run(line).stderr
    assert [epoch["valid_loss"] for epoch in json_lines(line)] == pytest.approx(expected)


def test_features_that_exceed_the_memory_limit_are_not_kept():
    np.save("images.npy", np.tile(np.load("images.npy"), (20, 1, 1, 1)))
    np.save("y.npy", np.tile(np.load("y.npy"), 20))
    write_model("train_from=block")
    plan = json_result("inspect new.ini")["training_bytes"]
    features = 600 * 32 * 6 * 6 * 4
    tight, roomy = (f"--epochs 2 --memory-limit {plan + features * k // 2}" for k in [1, 3])
    assert "no room" in run(f"train new.ini --train {DATA} {tight}").stderr
    assert forward_calls(tight)["b/stem"] == 150
    assert forward_calls(roomy)["b/stem"] == 75


@pytest.mark.parametrize(
    "layer",
    [
        "type=dropout dropout_rate={}",
        "type=lstm unit=4 dropout_rate={}",
        "type=fully_connected unit=4 lora_rank=2 lora_dropout={}",
        "type=multi_head_attention input_layers=first,first,first dropout_rate={}",
        "type=preprocess_translate random_translate={}",
    ],
)
def test_a_frozen_layer_draws_nothing_in_either_direction(layer):
    def trained(keys):
        first = "[first] type=fully_connected unit=4 input_shape=12:6"
        last = "[last] type=fully_connected unit=3 activation=softmax"
        write("new.ini", ini(f"{SETTINGS} {first} [middle] {keys} flatten=true {last}"))
        train()
        return weights("new.gguf")["first.weight"]

    frozen = trained(layer.format(0.5) + " frozen=true")
    np.testing.assert_allclose(frozen, trained(layer.format(0) + " trainable=false"), atol=1e-5)


# The first norm is folded into its convolution, and the second is not.
@pytest.mark.parametrize("between", ["", "[between] type=permute direction=2,3,1"])
def test_a_convolution_learns_through_a_frozen_norm(between):
    write(
        "new.ini",
        ini(f"""[Model] loss=mse batch_size=30 [Optimizer] type=sgd learning_rate=1
        [conv] type=conv2d filters=3 kernel_size=1 input_shape=4:1:1 {between}
        [norm] type=batch_normalization frozen=true activation=relu flatten=true"""),
    )
    random = np.random.default_rng(3)
    start = {k: random.uniform(0.2, 1, v.shape).astype("f") for k, v in weights("new.ini").items()}
    safetensors.save_file(start, "start.safetensors")
    x, targets = random.normal(size=(30, 4)), random.normal(size=(30, 3))
    np.save("x.npy", x)
    np.save("y.npy", targets)
    run("train new.ini --weights start.safetensors --train x.npy y.npy --out new.gguf")

    w = {name.split(".")[1]: values.squeeze() for name, values in start.items()}
    gain = w["gamma"] / np.sqrt(w["moving_variance"] + 0.001)
    y = (x @ w["filter"].T + w["bias"] - w["moving_mean"]) * gain + w["beta"]
    gradient = 2 * (y - targets) * (y > 0) * gain / y.size
    expected = start | {
        "conv.filter": w["filter"] - gradient.T @ x,
        "conv.bias": w["bias"] - gradient.sum(0),
    }
    for name, values in weights("new.gguf").items():
        np.testing.assert_allclose(values.squeeze(), expected[name].squeeze(), atol=1e-5)


def test_an_onnx_backbone_learns_as_its_gguf_does():
    run("convert base.gguf base.onnx")
    write_model("trainable=false")
    expected = [epoch["valid_loss"] for epoch in train()]
    write_model("trainable=false", backbone="base.onnx cut_at=features")
    assert [epoch["valid_loss"] for epoch in train()] == pytest.approx(expected, rel=1e-3)
    assert forward_calls()["b/stem"] == 4


@pytest.mark.parametrize("keys", ["", "train_from=features", "lora_rank=2 weight_dtype=q8_0"])
def test_an_onnx_backbone_trains_on_inputs_of_another_size(keys):
    run("convert base.gguf base.onnx")
    np.save("images.npy", np.load("images.npy")[:, :, :5, :4])
    write_model(f"{keys} input_shape=2:5:4", backbone="base.onnx cut_at=features")
    epochs = train()
    assert epochs[-1]["loss"] < epochs[0]["loss"]


@pytest.mark.parametrize(("units", "last"), [(3, "softmax"), (3, "none"), (1, "none")])
def test_an_onnx_file_trains_as_it_is(units, last):
    np.save("y.npy", np.load("y.npy") % max(units, 2))
    run(
        f"convert model.ini start.gguf --set out.unit={units} --set model.loss=none"
        f" --set out.activation={last}"
    )
    run("convert start.gguf start.onnx")
    line = "--train x.npy y.npy --epochs 3 --set model.batch_size=4 --set model.loss=cross"
    expect_failure(f"train start.onnx {line}", "start.onnx", "optimizer.type=adam")

    imported = json_lines(f"train start.onnx {line} --set optimizer.learning_rate=0.05")
    own = json_lines(
        f"train start.gguf {line} --set out.activation={'softmax' if units > 1 else 'sigmoid'}"
    )
    assert [e["loss"] for e in imported] == pytest.approx([e["loss"] for e in own], rel=1e-4)


def write_convolution(*ending, side=1):
    """Of four values, to three channels."""
    onnx = pytest.importorskip("onnx")
    make = onnx.helper
    nodes = [make.make_node("Conv", ["x", "w"], ["t0"])]
    for op in ending:
        axis = {"axis": 1} if op == "Softmax" else {}
        nodes.append(make.make_node(op, nodes[-1].output, [f"t{len(nodes)}"], **axis))
    channels = 4 // side**2
    filters = np.linspace(-1, 1, 3 * channels, dtype="f").reshape(3, channels, 1, 1)
    graph = make.make_graph(
        nodes,
        "g",
        [make.make_tensor_value_info("x", 1, ["batch", channels, side, side])],
        [make.make_tensor_value_info(nodes[-1].output[0], 1, None)],
        [onnx.numpy_helper.from_array(filters, "w")],
    )
    onnx.save(make.make_model(graph, opset_imports=[make.make_opsetid("", 17)]), "conv.onnx")
    return filters.reshape(3, -1)


@pytest.mark.parametrize(
    "ending", ["", "Flatten", "Softmax", "Softmax Flatten", "Sigmoid", "Sigmoid Flatten"]
)
def test_cross_entropy_sees_one_function_over_the_classes(ending):
    odds = np.exp(np.load("x.npy") @ write_convolution(*ending.split()).T)
    expected = odds / (1 + odds if "Sigmoid" in ending else odds.sum(1, keepdims=True))
    run("predict conv.onnx --set model.loss=cross --data x.npy --out p.npy")
    np.testing.assert_allclose(np.load("p.npy").reshape(-1, 3), expected, atol=1e-5)


def test_the_axis_of_an_images_classes_is_not_guessed():
    write_convolution(side=2)
    expect_failure("inspect conv.onnx --set model.loss=cross", "conv.onnx", "3:2:2", "channels")


@pytest.mark.parametrize("kind", ["gguf", "onnx"])
@pytest.mark.parametrize("mean", ["0.5", "0.4,0.6"])
def test_a_mean_before_a_backbones_own_gets_a_warning(kind, mean):
    run(f"convert base.gguf centred.{kind} --set image.mean={mean}")
    run(f"convert base.gguf plain.{kind}")
    for file, own, warns in [
        ("centred", mean, True),
        ("centred", "", False),
        ("plain", mean, False),
    ]:
        first = "[first] type=input input_shape=2:6:6" + (f" mean={own}" if own else "")
        write_model(before=first, backbone=f"{file}.{kind} cut_at=features")
        assert ("mean and deviation of its own" in run("inspect new.ini").stderr) == warns


def write_twins():
    write(
        "twins.ini",
        ini("""[Model] [left] type=fully_connected unit=4 input_shape=4
        [middle] type=fully_connected unit=4 shared_from=left input_shape=4
        [right] type=fully_connected unit=4 shared_from=middle"""),
    )
    run("convert twins.ini twins.gguf")
    return weights("twins.gguf")


def test_a_cut_keeps_shared_weights_without_their_owner():
    matrix = write_twins()["left.weight"]
    write("new.ini", ini("[Model] [b] backbone=twins.gguf cut_at=right"))
    run("predict new.ini --data x.npy --out p.npy")
    np.testing.assert_allclose(np.load("p.npy"), np.load("x.npy") @ matrix @ matrix, atol=1e-4)


@pytest.mark.parametrize(("keys", "trained"), [("lora_rank=2", "loraB"), ("", "weight")])
def test_layers_that_share_weights_train_together(keys, trained):
    write_twins()
    write_model(f"{keys} train_from=right", backbone="twins.gguf cut_at=right")
    start = weights("new.ini")[f"b/middle.{trained}"]
    run("train new.ini --train x.npy y.npy --out new.gguf")
    assert (weights("new.gguf")[f"b/middle.{trained}"] != start).any()


def test_an_onnx_files_description_takes_its_weights():
    run("convert base.gguf base.onnx")
    write("edited.ini", run("inspect --ini base.onnx").stdout)
    np.testing.assert_allclose(
        outputs("edited.ini --weights base.onnx"), outputs("base.gguf"), rtol=1e-4
    )


def test_free_axes_are_sized_by_a_setting_or_by_a_backbones_input():
    onnx = pytest.importorskip("onnx")
    free = [[onnx.helper.make_tensor_value_info(n, 1, ["batch", "Length"])] for n in "xy"]
    graph = onnx.helper.make_graph([onnx.helper.make_node("Relu", ["x"], ["y"])], "g", *free)
    opsets = [onnx.helper.make_opsetid("", 17)]
    onnx.save(onnx.helper.make_model(graph, opset_imports=opsets), "free.onnx")
    assert json_result("inspect free.onnx --set axes.length=7")["inputs"][0]["shape"] == [1, 1, 7]
    expect_failure("inspect free.onnx --set axes.length=0", "axes.length=0")

    write("new.ini", ini("[Model] [b] backbone=free.onnx"))
    assert "input_shape chooses" in run("inspect new.ini").stderr
    assert json_result("inspect new.ini --set b.input_shape=5")["outputs"][0]["shape"] == [1, 1, 5]


def test_overrides_reach_the_section_and_its_layers():
    write_model(backbone="elsewhere.gguf cut_at=features")
    train("--set b.backbone=base.gguf --set b.trainable=false --set b/stem.frozen=false")
    assert changed_layers() == {"stem"}


def test_the_path_is_relative_to_the_ini_file():
    write_model(backbone="../base.gguf cut_at=features")
    Path("models").mkdir()
    os.rename("new.ini", "models/new.ini")
    assert "head" in run("predict models/new.ini --data images.npy").stderr, "it is untrained"


def test_backbones_may_read_each_other_in_any_order():
    write("tail.ini", ini("[Model] [fc] type=fully_connected unit=2 input_shape=32"))
    run("convert tail.ini tail.gguf")
    write(
        "new.ini",
        ini("""[Model] input_layers=b [tail] backbone=tail.gguf input_layers=b
        [b] backbone=base.gguf cut_at=pool input_shape=2:9:9"""),
    )
    summary = json_result("inspect new.ini")
    assert summary["inputs"] == [{"name": "b/image", "shape": [2, 9, 9]}]
    assert summary["outputs"] == [{"name": "tail/fc", "shape": [1, 1, 2]}]


@pytest.mark.parametrize(
    ("keys", "parts"),
    [
        ("base.gguf cut_at=featurs", ['did you mean "features"']),
        ("base.gguf cut_at=pool train_from=features", ["train_from", "no layer"]),
        ("base.gguf lora_alpha=2", ["needs lora_rank"]),
        ("base.gguf cut_at=image lora_rank=2", ["no dense or convolution layer"]),
        ("base.gguf input_shape=3:6:6", ["was trained as 32:2:3:3", "32:3:3:3"]),
        ("base.gguf input_shape=2:6:6,4", ["takes 1 input", "given 2"]),
        ("base.gguf unit=3", ['no property "unit"']),
        ("base.gguf input_layers=b", ["cycle"]),
        ("missing.gguf", ["missing.gguf"]),
        ("base.pt", [".onnx, .gguf or .ini"]),
    ],
)
def test_mistakes_are_named(keys, parts):
    write_model(backbone=keys)
    expect_failure("inspect new.ini", "new.ini:", "[b", *parts)
