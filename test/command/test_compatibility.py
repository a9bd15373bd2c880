"""Files that earlier releases wrote open whole, and damaged or later ones are refused by name."""

import shutil
import struct
from pathlib import Path

import numpy as np
import pytest
from support import CLASSES, RELEASED, expect_failure, json_lines, json_result, read, run

EXPECTED = np.load(RELEASED / "expected.npz")
TUNE = (
    "finetune base.gguf --train samples.jsonl --context 16 --rank 2 --projections q,down "
    "--learning-rate 0.02 --set model.mixed_precision=false --out adapter.gguf --resume"
)
# Back ends sum in different orders. Before a quantised product that can move an input to the next
# of its 8-bit levels.
ROUNDING, QUANTIZED_ROUNDING = 1e-4, 1e-2


@pytest.fixture(autouse=True)
def released(folder):
    shutil.copytree(RELEASED, folder, dirs_exist_ok=True)


def predictions(line):
    run(f"predict {line} --out predictions.npy")
    return np.load("predictions.npy")


def error(values, name):
    assert np.shape(values) == EXPECTED[name].shape
    return np.linalg.norm(values - EXPECTED[name]) / np.linalg.norm(EXPECTED[name])


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [("model", ROUNDING), ("checkpoint", ROUNDING), ("quantized", QUANTIZED_ROUNDING)],
)
def test_a_model_predicts_what_it_did(name, tolerance):
    assert error(predictions(f"{name}.gguf --data data.csv"), name) < tolerance
    assert json_result(f"inspect {name}.gguf")["class_names"] == CLASSES


def test_a_checkpoint_ends_as_the_unbroken_run_did():
    epochs = json_lines("train checkpoint.gguf --train data.csv --epochs 10 --resume")
    assert error([epoch["loss"] for epoch in epochs], "losses") < ROUNDING
    run("train model.gguf --train data.csv --epochs 10 --out checkpoint.gguf --resume")
    assert error(predictions("checkpoint.gguf --data data.csv"), "resumed") < ROUNDING


@pytest.mark.parametrize(
    ("flags", "name"),
    [("", "base"), ("--adapter adapter.gguf", "adapted"), ("--adapter peft", "adapted")],
)
def test_a_language_model_and_its_adapters_give_the_logits_that_they_did(flags, name):
    logits = predictions(f"base.gguf --data ids.npy {flags}")[0, -1]
    assert error(logits, name) < 3 * QUANTIZED_ROUNDING  # it adds up over the blocks


def test_fine_tuning_goes_on_as_the_unbroken_run_did():
    steps = json_lines(f"{TUNE} --steps 7")
    assert [step["step"] for step in steps] == [4, 5, 6, 7]
    assert error([step["loss"] for step in steps], "tuning_losses") < QUANTIZED_ROUNDING / 5


def change(name, old, new):
    assert read(name).count(old) == 1
    Path(name).write_bytes(read(name).replace(old, new))


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("model.gguf", "predict model.gguf --data data.csv"),
        ("model.gguf", "inspect checkpoint.gguf --weights model.gguf"),
        ("checkpoint.gguf", "train model.gguf --train data.csv --out checkpoint.gguf --resume"),
        ("adapter.gguf.state", TUNE),
    ],
)
def test_a_later_version_is_refused_with_both_numbers_and_left_alone(name, line):
    key = b"nntrainer.format_version" + struct.pack("<I", 4)
    change(name, key + struct.pack("<I", 1), key + struct.pack("<I", 37))
    later = read(name)
    expect_failure(line, name, "format version 37", "reads version 1")
    assert read(name) == later


def entry(name=b"out.weight", shape=(3, 32), kind=0):
    """A tensor's part of the header, without its offset."""
    return name + struct.pack("<I2QI", 2, *shape, kind)


@pytest.mark.parametrize(
    ("damaged", "name"),
    [
        (entry(name=b"out.height"), "out.height"),
        (entry(shape=(32, 3)), "out.weight"),
        (entry(kind=26), "out.weight"),  # integers of the same size
    ],
    ids=["name", "shape", "type"],
)
def test_the_checksum_of_a_tensor_covers_its(damaged, name):
    change("model.gguf", entry(), damaged)
    expect_failure("inspect model.gguf", "model.gguf", f"the checksum of {name} does not match")
