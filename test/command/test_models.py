"""Whole models: the benchmarks', the example, and nntrainer's files and recorded runs."""

import math
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import transposed_run
from support import ROOT, expect_failure, json_lines, json_result, run

SHARED = Path(os.environ.get("NNTR_SHARED_DIR", ROOT / "../shared")).resolve() / "nntrainer"

BENCHMARKS = {
    "mlp": 535_818,
    "cnn": 421_738,
    "lstm": 1_564_170,
    "transformer": 3_161_610,
    "mobilenet": 811_850,
    "resnet18": 11_173_962,
}

REFUSALS = {
    "cifar_classification_func.ini": "mobilenetv2.tflite",
    "cifar_classification_new.ini": 'unknown layer type "inputlayer"',
    "custom_layer_client.ini": "custom_pow",
    "draw_classification.ini": "ssd_mobilenet_v2_coco_feature.tflite",
    "simple_fc.ini": "no [Model] section",
    "simple_fc_backbone.ini": "no [Model] section",
}


def for_each_shared(pattern: str):
    absent = pytest.param(None, marks=pytest.mark.skip(reason=f"no shared data in {SHARED}"))
    paths = sorted(SHARED.glob(pattern))
    cases = [pytest.param(path, id=str(path.relative_to(SHARED))) for path in paths]
    return pytest.mark.parametrize("path", cases or [absent])


def write_two_samples(summary: dict, name: str) -> None:
    """Inputs of 0 and 1 are token ids as well as pixels."""
    random = np.random.default_rng(0)
    inputs = [random.integers(2, size=(2, math.prod(port["shape"]))) for port in summary["inputs"]]
    labels = [np.eye(2, math.prod(port["shape"])) for port in summary["labels"]]
    np.hstack(inputs + labels).astype(np.float32).tofile(name)


def expect_training_steps(model: Path) -> None:
    write_two_samples(json_result("inspect", model), "trainingSet.dat")
    line = "train --train trainingSet.dat --epochs 2 --set model.batch_size=2"
    first, second = (epoch["loss"] for epoch in json_lines(line, model))
    assert first > 0
    assert 0 <= second != first


@pytest.mark.parametrize(("name", "parameters"), BENCHMARKS.items())
def test_a_benchmark_model_trains(name, parameters):
    model = ROOT / "benchmarks" / f"{name}.ini"
    assert json_result("inspect", model)["parameters"] == parameters
    expect_training_steps(model)


def test_the_example_trains():
    expect_training_steps(ROOT / "Applications/FashionMNIST/model.ini")


def recorded_run(folder: Path) -> list[np.ndarray]:
    """The first outputs, the losses, and the last weights."""
    tagged = (folder / "trained.bin").read_bytes()[-12:-8] == b"adam"
    return [
        np.fromfile(folder / "output.f32", np.float32),
        np.loadtxt(folder / "losses.txt"),
        np.fromfile(folder / "trained.bin", np.float32)[: -3 if tagged else -2],
    ]


def expect_same_run(actual: list[np.ndarray], expected: list[np.ndarray]) -> None:
    # Sums in another order differ by a few roundings, and Adam enlarges that for tiny gradients.
    np.testing.assert_allclose(actual[0], expected[0], atol=1e-5)
    np.testing.assert_allclose(actual[1], expected[1], rtol=1e-5)
    np.testing.assert_allclose(actual[2], expected[2], atol=1e-5)


@for_each_shared("runs/*/model.ini")
def test_a_run_of_nntrainer_is_repeated(path):
    expected = recorded_run(path.parent)
    if path.parent.name == "conv2dtranspose":
        # nntrainer dropped 7 of the 16 input cells. Doing the same, the reference gives the record.
        expect_same_run(transposed_run.replay(path.parent, faulty=True), expected)
        expected = transposed_run.replay(path.parent, faulty=False)

    start = [path, "--weights", path.parent / "initial.bin"]
    data = path.parent / "train.dat"
    run("predict --out output.npy", *start, "--data", data)
    losses = [epoch["loss"] for epoch in json_lines("train --out x.bin", *start, "--train", data)]
    weights = np.fromfile("x.bin", np.float32, len(expected[2]))
    expect_same_run([np.load("output.npy").ravel(), np.array(losses), weights], expected)


@for_each_shared("ini/*.ini")
def test_a_description_of_nntrainer_trains_or_is_refused(path):
    # A copy, since save_path and the data sets lie beside the file.
    for original in path.parent.glob("*.ini"):
        shutil.copyfile(original, original.name)

    if path.name in REFUSALS:
        expect_failure(f"inspect {path.name}", path.name, REFUSALS[path.name])
    elif path.name == "mnist_inf.ini":
        assert json_result("inspect", path.name)["training_bytes"] is None
        np.save("x.npy", np.ones((2, 1, 28, 28), np.float32))
        assert len(json_lines("predict --data x.npy", path.name)) == 2
        warning, error = run(f"train {path.name} --train data.dat", status=1).stderr.splitlines()
        assert "input_shape is ignored" in warning
        assert "add an [Optimizer]" in error
    else:
        expect_training_steps(Path(path.name))
