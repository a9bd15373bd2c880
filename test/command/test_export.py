"""Exported models pass ONNX's checker, and give our outputs in ONNX Runtime and imported."""

import re

import numpy as np
import pytest
from export_cases import CASES, KEYS_WITHOUT_EFFECT, NOT_IMPORTED
from support import ROOT, expect_failure, read, run, write

onnx = pytest.importorskip("onnx")
onnxruntime = pytest.importorskip("onnxruntime")
safetensors = pytest.importorskip("safetensors.numpy")

BENCHMARKS = sorted((ROOT / "benchmarks").glob("*.ini"))


def write_case(case):
    """Writes case.ini, and returns the limits of the inputs that hold whole numbers."""
    shapes, *sections = case.split(";")
    inputs = [shape.partition("<") for shape in shapes.split()]
    names = ",".join(f"x{k}" for k in range(len(inputs)))
    lines = ["[Model]", "batch_size=8", f"input_layers={names}"]
    for k, (shape, _, _) in enumerate(inputs):
        lines += [f"[x{k}]", "type=input", f"input_shape={shape}"]
    for k, section in enumerate(sections):
        lines += [f"[l{k}]", *f"type={section.strip()}".split()]
        if k == 0 and "input_layers" not in section:
            lines.append(f"input_layers={names}")
    write("case.ini", "\n".join(lines))
    return {k: int(limit) for k, (_, _, limit) in enumerate(inputs) if limit}


def with_random_weights(model, is_deep=False):
    """Makes case.gguf, in which no bias, gain or statistic has a value that would hide a fault."""
    run("convert", model, "case.safetensors")
    random = np.random.default_rng(1)
    weights = safetensors.load_file("case.safetensors")
    for name, old in weights.items():
        values = random.uniform(-0.7, 0.7, old.shape)
        if name.endswith("moving_variance"):
            values += 1
        elif name.endswith("num_samples"):
            values = np.arange(old.size)
        elif is_deep and name.endswith("filter"):
            values *= 3 / np.sqrt(old[0].size)  # keeps the signal's size from layer to layer
        elif is_deep:
            values = old if old.std() > 0 else old + values / 4
        weights[name] = values.astype(np.float32)
    safetensors.save_file(weights, "case.safetensors")
    run("convert", model, "case.gguf", "--weights", "case.safetensors")


def our_outputs(model, files):
    run(f"predict {model} --out outputs.npy --set model.batch_size=8 --data", *files)
    return np.load("outputs.npy")


def check_export(model, limits=None, samples=3):
    """Returns the files of the inputs that it tried, and the outputs."""
    run(f"convert {model} case.onnx")
    onnx.checker.check_model("case.onnx", full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession("case.onnx", options)

    random = np.random.default_rng(2)
    feed, files = {}, []
    for k, port in enumerate(session.get_inputs()):
        assert port.shape[0] == "batch"
        shape = [samples, *port.shape[1:]]
        limit = (limits or {}).get(k)
        values = random.integers(0, limit, shape) if limit else random.uniform(-2, 2, shape)
        feed[port.name] = values.astype(np.int64 if "int64" in port.type else np.float32)
        files.append(f"input{k}.npy")
        np.save(files[-1], values.astype(np.float32).reshape(samples, -1))

    ours = our_outputs(model, files)
    theirs = session.run(None, feed)
    if len(theirs) > 1:
        theirs = [np.hstack([output.reshape(samples, -1) for output in theirs])]
    assert np.isfinite(ours).all()
    assert_same(theirs[0], ours)
    return files, ours


def assert_same(actual, expected):
    assert actual.shape == expected.shape
    # The two sum in other orders, and approximate exp and tanh differently.
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-5)


def check_import(files, expected):
    assert_same(our_outputs("case.onnx", files).reshape(expected.shape), expected)


@pytest.mark.parametrize("case", CASES)
def test_layers(case):
    limits = write_case(case)
    with_random_weights("case.ini")
    files, outputs = check_export("case.gguf", limits)
    if not re.search(NOT_IMPORTED, case):
        check_import(files, outputs)


def test_the_cases_have_every_type_and_key():
    tried = {}
    for case in CASES:
        for section in case.split(";")[1:]:
            kind, *settings = section.split()
            tried.setdefault(kind, set()).update(setting.split("=")[0] for setting in settings)

    page = (ROOT / "docs/layers.md").read_text()
    types = re.findall(r"^### `(\w+)`$(.*?)(?=^#|\Z)", page, re.MULTILINE | re.DOTALL)
    assert len(types) > 50
    for kind, text in types:
        assert kind in tried
        keys = set(re.findall(r"^\| `(\w+)`", text, re.MULTILINE))
        assert keys - KEYS_WITHOUT_EFFECT <= tried[kind], kind


@pytest.mark.parametrize(
    "model", [*BENCHMARKS, ROOT / "Applications/TinyGPT/model.ini"], ids=lambda path: path.stem
)
def test_whole_models(model):
    with_random_weights(model, is_deep=True)
    vocabulary = re.search(r"in_dim = (\d+)", model.read_text())
    files, outputs = check_export(
        "case.gguf", {0: int(vocabulary[1])} if vocabulary else {}, samples=2
    )
    assert not np.allclose(outputs[0], outputs[1], rtol=1e-4, atol=1e-5), "the input has no effect"
    check_import(files, outputs)


def test_there_are_six_benchmarks():
    assert len(BENCHMARKS) == 6


def test_ports_have_the_layers_names_and_ids_are_integers():
    write_case("6<9 2:3:3; embedding in_dim=9 out_dim=4 input_layers=x0; flatten input_layers=x1")
    run("convert case.ini case.onnx")
    session = onnxruntime.InferenceSession("case.onnx")
    ports = [(p.name, p.type, p.shape) for p in session.get_inputs() + session.get_outputs()]
    assert ports == [
        ("x0", "tensor(int64)", ["batch", 6]),
        ("x1", "tensor(float)", ["batch", 2, 3, 3]),
        ("l0", "tensor(float)", ["batch", 6, 4]),
        ("l1", "tensor(float)", ["batch", 18]),
    ]


def test_a_shared_weight_is_stored_once():
    write_case("4 4; rnncell unit=4; rnncell unit=4 shared_from=l0 input_layers=x0,l0")
    run("convert case.ini case.onnx")
    assert len(onnx.load("case.onnx").graph.initializer) == 3


def test_quantised_weights_are_expanded():
    write_case("64; fully_connected unit=8")
    run("convert case.ini case.gguf --type q4_0")
    assert "fp32" in run("convert case.gguf case.onnx").stderr
    run("convert case.gguf case.safetensors")
    stored = {t.name: t for t in onnx.load("case.onnx").graph.initializer}["l0.weight"]
    expected = safetensors.load_file("case.safetensors")["l0.weight"]
    np.testing.assert_array_equal(onnx.numpy_helper.to_array(stored), expected)


def test_one_message_lists_all_that_cannot_be_exported():
    write_case(
        "3:4; lstm unit=2 hidden_state_activation=gelu return_sequences=true; fully_connected"
        " unit=2; gru unit=2 recurrent_activation=mish"
    )
    write("case.onnx", "old")
    expect_failure("convert case.ini case.onnx", "[l0] lstm", "gelu", "[l2] gru", "mish")
    assert read("case.onnx") == b"old"
    # There is no such data, so the refusal comes before any training.
    expect_failure(
        "train case.ini --set model.loss=mse --set optimizer.type=sgd --train no.csv --out a.onnx",
        "[l0] lstm",
    )


def test_a_model_too_large_for_onnx_is_refused_before_training():
    write_case(
        "24000; fully_connected unit=24000 weight_dtype=q4_0 trainable=false;"
        " fully_connected unit=1"
    )
    expect_failure(
        "train case.ini --set model.loss=mse --set optimizer.type=sgd --train no.csv --out a.onnx",
        "a.onnx",
        "at most 2 GiB",
        "2197 MiB",
    )


def test_training_writes_onnx_but_cannot_resume_from_it(trained):
    run("train model.ini --train data.csv --epochs 5 --out trained.onnx")
    run("convert model.gguf converted.onnx")
    assert read("trained.onnx") == read("converted.onnx")
    expect_failure("train model.ini --train data.csv --out trained.onnx --resume", ".gguf")
