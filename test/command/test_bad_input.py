"""Bad input gives status 1 and one message with the file, the place and the cause."""

import os
from pathlib import Path

import numpy as np
import pytest
from support import CLASSIFIER, CLASSIFIER_PARAMETERS, expect_failure, line_of, read, run, write

TRAIN = "train model.ini --train"


@pytest.mark.parametrize(
    ("good", "bad", "causes"),
    [
        ("unit = 8", "unti = 8", ["[hidden]", '"unti"', 'did you mean "unit"']),
        ("batch_size = 4", "batchsize = 4", ["[model]", 'did you mean "batch_size"']),
        ("type = fully_connected", "type = fuly_connected", ['did you mean "fully_connected"']),
        ("unit = 8", "unit = 8x", ["[hidden]", "8x", "whole number"]),
        ("unit = 8", "unit = -8", ["[hidden]", "-8"]),
        ("unit = 8", "input_layers = inn\nunit = 8", ["[hidden]", '"inn"', 'did you mean "in"']),
        ("unit = 8", "input_layers = out\nunit = 8", ["cycle", "hidden", "out"]),
        ("[out]", "[sum]\ntype = addition\ninput_layers = in, hidden\n[out]", ["1:1:4", "1:1:8"]),
    ],
)
@pytest.mark.parametrize("line", ["inspect model.ini", f"{TRAIN} data.csv"])
def test_a_bad_description(line, good, bad, causes):
    write("model.ini", CLASSIFIER.replace(good, bad, 1))
    expect_failure(line, f"model.ini:{line_of(CLASSIFIER, good)}:", *causes)


def test_a_bad_setting_on_the_command_line():
    expect_failure("inspect model.ini --set hiden.unit=2", "hiden", 'did you mean "hidden"')
    expect_failure("inspect model.ini --set hidden.unit=8x", "[hidden]", "8x")


@pytest.mark.parametrize(
    "line",
    [
        "inspect absent.ini",
        "inspect absent.gguf",
        "eval model.ini --data data.csv --weights absent.bin",
        "predict model.ini --data absent.npy",
        f"{TRAIN} absent.csv",
        f"{TRAIN} x.npy absent.npy",
        f"{TRAIN} data.csv --valid absent.csv",
        f"{TRAIN} data.csv --test absent.csv",
        f"{TRAIN} data.csv --out absent/m.gguf",
        f"{TRAIN} data.csv --profile absent/trace.json",
        "convert model.ini absent/m.gguf",
    ],
)
def test_a_missing_file_is_found_before_any_work(line):
    expect_failure(line, "absent", "No such file")


def test_a_folder_is_no_output():
    os.mkdir("taken.gguf")
    for flag in ["--out", "--profile"]:
        expect_failure(f"{TRAIN} data.csv {flag} taken.gguf", "taken.gguf", "not a regular file")


def test_an_unknown_output_format_is_found_before_any_work():
    expect_failure(f"{TRAIN} data.csv --out m.pt", "m.pt", ".gguf")


def test_no_training_data():
    expect_failure("train model.ini", "model.ini", "data")


def test_a_short_npy_file():
    Path("x.npy").write_bytes(read("x.npy")[:-20])
    expect_failure(f"{TRAIN} x.npy y.npy", "x.npy", "480", "460")


def test_fewer_labels_than_inputs():
    np.save("y.npy", np.load("y.npy")[:29])
    expect_failure(f"{TRAIN} x.npy y.npy", "x.npy", "y.npy", "30", "29")


def test_an_empty_csv_cell():
    write("data.csv", "a,b,c,d,kind\n1,2,3,4,0\n1,,3,4,1\n")
    expect_failure(f"{TRAIN} data.csv", "data.csv:3", "column", "empty")


def test_a_label_column_that_is_not_there():
    expect_failure(f"{TRAIN} data.csv --label kidn", "data.csv", "kidn", "kind")


@pytest.mark.parametrize("label", [3, -1])
def test_a_label_out_of_range(label):
    write("data.csv", f"1,2,3,4,0\n1,2,3,4,{label}\n")
    expect_failure(f"{TRAIN} data.csv", "data.csv:2", f"label {label} is out of range", "3 classes")


@pytest.mark.parametrize("extension", ["gguf", "safetensors"])
def test_weights_of_another_model(extension):
    run(f"convert model.ini other.{extension} --set hidden.unit=9")
    line = f"eval model.ini --data data.csv --weights other.{extension}"
    expect_failure(line, f"other.{extension}", "hidden.weight", "9", "8")


@pytest.mark.parametrize("unit", [7, 9])
def test_a_bin_of_another_model(unit):
    run(f"convert model.ini other.bin --set hidden.unit={unit}")
    sizes = [str(os.path.getsize("other.bin")), str(4 * CLASSIFIER_PARAMETERS)]
    expect_failure("eval model.ini --data data.csv --weights other.bin", "other.bin", *sizes)


@pytest.mark.usefixtures("trained")
def test_a_model_file_cut_short():
    Path("model.gguf").write_bytes(read("model.gguf")[:-100])
    expect_failure("eval model.gguf --data data.csv", "model.gguf")


@pytest.mark.usefixtures("trained")
def test_a_model_file_with_a_changed_weight():
    run("convert model.gguf weights.bin")
    damaged = bytearray(read("model.gguf"))
    damaged[damaged.index(read("weights.bin")[:16])] ^= 1
    Path("model.gguf").write_bytes(damaged)
    expect_failure("eval model.gguf --data data.csv", "model.gguf", "hidden.weight", "checksum")


def test_a_loss_that_diverges_keeps_the_last_good_file():
    write("model.ini", CLASSIFIER.replace("cross", "mse").replace("adam", "sgd"))
    line = f"{TRAIN} data.csv --set out.activation=none --set hidden.activation=none --out m.gguf"
    run(line, "--set", "optimizer.learning_rate=0.01")
    good = read("m.gguf")
    expect_failure(f"{line} --set optimizer.learning_rate=1e6", "loss", "epoch 1")
    assert read("m.gguf") == good
