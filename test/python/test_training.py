"""Loading, training and saving, held to what the command does."""

import copy
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from support import CLASSES, CLASSIFIER, ROOT, STATEFUL, blobs, json_lines, read, run, write

import nntrainer

X, Y = blobs(30)

TWO_WAYS = """
[Model]
loss = mse
batch_size = 8
input_layers = left, right
label_layers = sum, pair
[Optimizer]
type = adam
learning_rate = 0.05
[left]
type = input
input_shape = 1
[right]
type = input
input_shape = 2
[both]
type = concat
input_layers = left, right
axis = 3
[sum]
type = fully_connected
unit = 1
[pair]
type = fully_connected
input_layers = both
unit = 2
"""


@pytest.mark.parametrize("data", [(X, Y), (X, np.eye(3)[Y]), ("x.npy", Path("y.npy"))])
@pytest.mark.parametrize("threads", [1, 2])
def test_fit_gives_the_bits_of_the_command(data, threads):
    write("model.ini", STATEFUL)
    lines = json_lines(
        f"train model.ini --train x.npy y.npy --valid x.npy y.npy --seed 7 --threads {threads}",
        "--out=command.gguf",
    )
    model = nntrainer.load(Path("model.ini"), seed=7, threads=threads)
    history = model.fit(*data, valid=data)
    model.save(Path("python.gguf"))

    assert read("python.gguf") == read("command.gguf")
    assert [epoch.epoch for epoch in history] == [1, 2, 3]
    for epoch, line in zip(history, lines, strict=True):
        assert epoch.train.loss == pytest.approx(line["loss"], rel=1e-5)
        assert epoch.valid.loss == pytest.approx(line["valid_loss"], rel=1e-5)


def test_predictions_are_those_of_the_command(model):
    model.save("model.gguf")
    run("predict model.gguf --data x.npy --out expected.npy")
    loaded = nntrainer.load("model.gguf")
    for data in (X, "x.npy", ["x.npy", "y.npy"]):
        np.testing.assert_array_equal(loaded.predict(data), np.load("expected.npy"), strict=True)
    assert loaded.class_names == CLASSES
    assert (loaded.inputs, list(loaded.labels.values())) == ({"in": (4,)}, [(3,)])


def test_evaluate_scores_every_sample(model):
    metrics = model.evaluate(X, Y)
    assert (metrics.accuracy, metrics.samples) == (1, 30)
    loss = -np.log(model.predict(X)[np.arange(30), Y]).mean()
    assert metrics.loss == pytest.approx(loss, abs=1e-6)
    assert model.evaluate("data.csv", label="kind") == metrics


def test_a_resumed_run_ends_like_an_unbroken_one():
    write("model.ini", STATEFUL)
    nntrainer.load("model.ini").fit(X, Y, epochs=4, out="whole.gguf")
    nntrainer.load("model.ini").fit(X, Y, epochs=2, out="parts.gguf")
    rest = nntrainer.load("model.ini").fit(X, Y, epochs=4, out="parts.gguf", resume=True)
    assert [epoch.epoch for epoch in rest] == [3, 4]
    assert read("parts.gguf") == read("whole.gguf")


def test_batch_size_is_that_of_the_description():
    given, overridden, plain = (
        nntrainer.from_ini(CLASSIFIER, overrides=settings)
        for settings in (None, {"model.batch_size": 10}, None)
    )
    loss = given.fit(X, Y, batch_size=10)[-1].train.loss
    assert loss == overridden.fit(X, Y)[-1].train.loss != plain.fit(X, Y)[-1].train.loss


def test_several_inputs_and_labels_go_by_order_or_by_name():
    left, right = X[:, 0], X[:, 1:3]
    total = left + right.sum(axis=1)
    model = nntrainer.from_ini(TWO_WAYS)
    history = model.fit([left, right], (total, -right), epochs=400)
    assert history[-1].train.loss < 1e-3

    named = {"right": right, "Left": left}
    outputs = model.predict_all(named)
    np.testing.assert_allclose(outputs[0], total[:, None], atol=0.1)
    np.testing.assert_allclose(outputs[1], -right, atol=0.1)
    np.testing.assert_array_equal(model.predict([left, right]), outputs[0])
    with pytest.raises(ValueError, match=r"an array for each of \['left', 'right'\]"):
        model.predict(X)
    with pytest.raises(ValueError, match=r"keys \['left'\], but the model takes \['left', 'right'"):
        model.predict({"left": left})


def test_weights_are_what_the_model_computes_with(model):
    weights = model.weights
    assert weights.trainable == list(weights)
    hidden = np.maximum(X @ weights["hidden.weight"] + weights["hidden.bias"], 0)
    odds = np.exp(hidden @ weights["out.weight"] + weights["out.bias"])
    np.testing.assert_allclose(model.predict(X), odds / odds.sum(1, keepdims=True), atol=1e-5)

    twin = nntrainer.load("model.ini", seed=1)
    twin.weights.update({name: np.asfortranarray(w, ">f8") for name, w in weights.items()})
    np.testing.assert_array_equal(twin.predict(X), model.predict(X))


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_weights_can_be_copied_but_a_model_cannot(model, clone):
    kept, before = clone(model.weights), model.predict(X)
    model.fit(X, 2 - Y)
    model.weights.update(kept)
    np.testing.assert_array_equal(model.predict(X), before)
    with pytest.raises(TypeError, match="save it, and load that file"):
        clone(model)


def test_label_names_the_column_of_validation_files_beside_arrays(model):
    [epoch] = model.fit(X, Y, epochs=1, valid="data.csv", label="kind")
    assert epoch.valid == model.evaluate("data.csv")


def test_bad_weights_change_nothing(model):
    before = model.predict(X)
    good = {"out.bias": [9, 0, 0]}
    with pytest.raises(ValueError, match=r"hidden.weight has the shape \(4, 8\), but got \(8, 4\)"):
        model.weights.update(good | {"hidden.weight": model.weights["hidden.weight"].T})
    with pytest.raises(nntrainer.Error, match=r"out\.weight: the given values hold NaN"):
        model.weights.update(good | {"out.weight": np.full((8, 3), np.nan)})
    with pytest.raises(KeyError, match=r"hidden\.wieght"):
        model.weights["hidden.wieght"] = 0
    with pytest.raises(ValueError, match="read-only"):
        model.weights["out.bias"][0] = 9
    np.testing.assert_array_equal(model.predict(X), before)


def test_an_onnx_model_predicts_and_trains():
    matrix = np.arange(12, dtype=np.float32).reshape(4, 3) / 10
    source = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]>'
        "net (float[N, 4] x) => (float[N, 3] y) { y = MatMul(x, matrix) }"
    )
    source.graph.initializer.append(onnx.numpy_helper.from_array(matrix, "matrix"))
    onnx.save(source, "net.onnx")
    np.testing.assert_allclose(nntrainer.load("net.onnx").predict(X), X @ matrix, atol=1e-5)

    settings = {"model.loss": "cross", "optimizer.type": "adam", "optimizer.learning_rate": 0.1}
    model = nntrainer.load("net.onnx", overrides=settings)
    assert model.fit(X, Y, epochs=20, batch_size=10)[-1].train.accuracy == 1


def test_an_onnx_input_of_five_axes_takes_its_own_shape():
    source = onnx.parser.parse_model(
        '<ir_version: 8, opset_import: ["" : 17]>'
        "net (float[N, 2, 3, 4, 5] x) => (float[N, 2, 3, 4, 5] y) { y = Relu(x) }"
    )
    onnx.save(source, "net.onnx")
    x = np.arange(-120, 120).reshape(2, 2, 3, 4, 5)
    expected = np.maximum(x, 0).reshape(2, 6, 4, 5)
    np.testing.assert_array_equal(nntrainer.load("net.onnx").predict(x), expected)


def test_a_saved_type_is_kept(model):
    model.save("half.gguf", type="f16", weights_only=True)
    exact = model.weights["out.weight"]
    half = nntrainer.load("half.gguf").weights["out.weight"]
    np.testing.assert_array_equal(half, exact.astype(np.float16))


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: nntrainer.load("absent.ini"), nntrainer.Error, "absent.ini"),
        (lambda m: nntrainer.load("caf\udce9.ini"), nntrainer.Error, r"caf\xe9.ini"),
        (lambda m: nntrainer.load("model.ini\0.gguf"), ValueError, "is not a path"),
        (lambda m: nntrainer.load("model.ini", weights=""), ValueError, "is not a path"),
        (lambda m: nntrainer.load("model.ini", sead=1), TypeError, "no option 'sead'"),
        (lambda m: nntrainer.load("model.ini", threads=-1), ValueError, "threads cannot be -1"),
        (lambda m: m.fit(X, Y, epochs=1.5), ValueError, "epochs cannot be 1.5"),
        (lambda m: m.fit(X, Y, batch_size=0), nntrainer.Error, "batch_size"),
        (lambda m: m.fit(X), TypeError, "y is missing"),
        (lambda m: m.predict(None), TypeError, "x is missing"),
        (lambda m: m.fit(X, Y, label="kind"), TypeError, "x is no file"),
        (lambda m: nntrainer.Model("model.ini"), TypeError, "nntrainer.load"),
        (lambda m: m.fit("x.npy", Y), TypeError, "both arrays or both files"),
        (lambda m: m.fit(X, Y, valid=X), TypeError, "valid is a pair"),
        (lambda m: m.fit(), nntrainer.Error, "there is no training data"),
        (lambda m: m.finetune(["a"]), nntrainer.Error, "only a pretrained language model"),
        (lambda m: m.save("absent/model.gguf"), nntrainer.Error, "absent/model.gguf"),
    ],
)
def test_errors_are_exceptions_and_leave_the_model_usable(model, call, error, message):
    with pytest.raises(error, match=re.escape(message)):
        call(model)
    assert model.evaluate(X, Y).accuracy == 1


def test_warnings_point_at_the_callers_line():
    with pytest.warns(UserWarning, match="unit") as at_load:
        model = nntrainer.from_ini(CLASSIFIER + "unit = 3\n")
    with pytest.warns(UserWarning, match="no weights were loaded") as at_call:
        model.predict(X)
    assert {warning.filename for warning in [*at_load, *at_call]} == {__file__}


def test_the_example_of_the_readme_trains():
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    scope = {}
    exec(example, scope)
    assert scope["model"].evaluate(scope["x"], scope["y"]).accuracy > 0.95


def test_the_source_folder_does_not_hide_the_package():
    code = "import nntrainer; print(nntrainer.__version__)"
    version = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True)
    assert version.strip() in run("--version").stdout.split()
