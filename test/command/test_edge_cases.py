"""Kinds of fault that users have met in other training programs."""

import math

import numpy as np
import pytest
from support import (
    CLASSIFIER,
    CLASSIFIER_PARAMETERS,
    STATEFUL,
    expect_failure,
    json_lines,
    json_result,
    line_of,
    read,
    run,
    write,
    write_blobs,
)

PLAIN_START = (
    "[Model]\nloss = mse\n[Optimizer]\ntype = sgd\nlearning_rate = 1\n[in]\ntype = input\n"
)


@pytest.mark.parametrize("samples", [10, 3])
def test_the_short_last_batch_counts(samples):
    write_blobs(samples)
    single = json_result("eval model.ini --data data.dat --set model.batch_size=1")
    assert single["samples"] == samples
    assert json_result("eval model.ini --data data.dat") == pytest.approx(single)

    still = "--set optimizer.learning_rate=1e-30 --epochs 1"
    epoch = json_result(f"train model.ini --train data.dat --valid data.dat {still}")
    for key in ["loss", "accuracy"]:
        assert [epoch[key], epoch[f"valid_{key}"]] == pytest.approx([single[key]] * 2)


@pytest.mark.parametrize(
    ("layer", "x", "y", "gradient"),
    [("sqrt", 9, 3, 0.33333), ("negative", 1, -1, -2), ("cos", 1, math.cos(1), -1.68294)],
)
def test_backward_uses_the_incoming_gradient(layer, x, y, gradient):
    # The one weight is the layer's input, and an error of 1 makes mse send back 2.
    layers = f"[x]\ntype = fully_connected\nunit = 1\ndisable_bias = true\n[y]\ntype = {layer}\n"
    write("model.ini", f"{PLAIN_START}input_shape = 1\n{layers}")
    np.float32([x]).tofile("before.bin")
    np.float32([1, y - 1]).tofile("data.dat")
    run("train model.ini --weights before.bin --train data.dat --out after.bin")
    assert x - np.fromfile("after.bin", np.float32)[0] == pytest.approx(gradient, abs=1e-5)


@pytest.mark.parametrize("resume", ["model.ini --out parts.gguf", "parts.gguf --out parts.gguf"])
def test_a_resumed_run_has_the_bytes_of_an_unbroken_one(resume):
    write("model.ini", STATEFUL)
    whole = json_lines("train model.ini --train data.csv --seed 5 --epochs 6 --out whole.gguf")
    run("train model.ini --train data.csv --seed 5 --epochs 3 --out parts.gguf")
    rest = json_lines(f"train {resume} --train data.csv --epochs 6 --resume")
    assert [epoch["loss"] for epoch in rest] == [epoch["loss"] for epoch in whole[3:]]
    assert read("parts.gguf") == read("whole.gguf")


def test_resume_starts_a_new_run_and_leaves_a_finished_one():
    line = "train model.ini --train data.csv --out m.gguf --resume"
    assert len(json_lines(line)) == 3
    finished = read("m.gguf")
    assert json_lines(line) == []
    assert read("m.gguf") == finished


def test_a_repeated_section_is_an_error():
    text = CLASSIFIER.replace("[out]", "[HIDDEN]")
    write("model.ini", text)
    lines = [f"model.ini:{line_of(text, '[HIDDEN]')}:", f"line {line_of(text, '[hidden]')}"]
    expect_failure("inspect model.ini", *lines)


LONG_LINE = "[sum]\ntype = addition\ninput_layers = " + ", ".join(["hidden"] * 250)


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("\ufeff" + CLASSIFIER, id="BOM"),
        pytest.param(CLASSIFIER.rstrip(), id="no final newline"),
        pytest.param(CLASSIFIER.replace("\n", "\r\n"), id="CRLF"),
        pytest.param(CLASSIFIER.replace("[out]", "[out] # the classes"), id="comment"),
        pytest.param(CLASSIFIER.replace("[out]", LONG_LINE + "\n[out]"), id="long line"),
    ],
)
def test_editor_habits_do_no_harm(text):
    write("model.ini", text)
    assert json_result("inspect model.ini")["parameters"] == CLASSIFIER_PARAMETERS


def test_a_key_given_twice_gets_a_warning():
    write("model.ini", CLASSIFIER.replace("unit = 8", "unit = 5\nunit = 8"))
    result = run("inspect model.ini --json")
    assert f'"parameters":{CLASSIFIER_PARAMETERS},' in result.stdout
    assert result.stderr.startswith("nntr: warning: model.ini:")
    assert "8 counts, not 5" in result.stderr


def test_a_learning_rate_that_does_not_count_gets_a_warning():
    write("stray.ini", CLASSIFIER.replace("epochs = 3", "epochs = 3\nlearning_rate = 0.5"))
    warning = run("train stray.ini --train data.dat --out a.bin").stderr.splitlines()[0]
    assert warning.startswith("nntr: warning: stray.ini:5:")
    assert "learning_rate" in warning
    run("train model.ini --train data.dat --out b.bin")
    assert read("a.bin") == read("b.bin")


def test_a_misspelt_scheduler_key_is_an_error():
    write("model.ini", STATEFUL.replace("decay_rate", "decay_rte"))
    place = f"model.ini:{line_of(STATEFUL, 'decay_rate')}:"
    expect_failure("train model.ini --train data.dat", place, 'did you mean "decay_rate"')


def test_a_dat_file_of_the_wrong_size():
    np.zeros(16, np.float32).tofile("data.dat")
    parts = ["data.dat", "64 bytes", "28 bytes", "1:1:4", "1:1:3"]
    expect_failure("train model.ini --train data.dat", *parts)


def test_a_dat_file_for_a_model_that_lacks_its_flatten():
    parts = ["data.dat", "840 bytes", "64 bytes", "4:1:1", "4:1:3"]
    expect_failure("train model.ini --train data.dat --set in.input_shape=4:1:1", *parts)


def test_every_sample_of_a_dat_file_over_4_gb_is_seen():
    record, samples = 2**16, 16_500
    layers = "[y]\ntype = fully_connected\nunit = 1\n"
    write("model.ini", f"{PLAIN_START}input_shape = {record - 1}\n{layers}")
    with open("sparse.dat", "wb") as file:
        file.seek(4 * (record * samples - 1))
        file.write(np.float32(100).tobytes())
    # Inputs and bias are zero, so all of the loss comes from the last label.
    result = json_result("eval model.ini --data sparse.dat --set model.batch_size=8")
    assert (result["samples"], result["loss"]) == (samples, pytest.approx(100**2 / samples))


@pytest.mark.usefixtures("trained")
@pytest.mark.parametrize(("column", "kind"), [(1, "input"), (5, "label")])
def test_nan_in_the_data_keeps_the_good_file(column, kind):
    good = read("model.gguf")
    records = np.fromfile("data.dat", np.float32).reshape(30, 7)
    records[17, column] = np.nan
    records.tofile("data.dat")
    line = "train model.ini --train data.dat --out model.gguf"
    expect_failure(line, "data.dat", "sample 17", kind, "NaN")
    assert read("model.gguf") == good


@pytest.mark.parametrize("extension", ["gguf", "safetensors", "bin"])
def test_batch_norm_loads_for_inference_as_it_was_trained(extension):
    write("model.ini", STATEFUL)
    last = json_lines(f"train model.ini --train data.dat --valid data.dat --out m.{extension}")[-1]
    loaded = f"model.ini --weights m.{extension} --data data.dat"
    assert json_result(f"eval {loaded}")["loss"] == last["valid_loss"]

    right = [line["output"][line["sample"] % 3] for line in json_lines(f"predict {loaded}")]
    assert -np.log(right).mean() == pytest.approx(last["valid_loss"], abs=1e-6)
