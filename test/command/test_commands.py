"""What each command gives for good input."""

import os
import re
from pathlib import Path

import numpy as np
import pytest
from support import (
    CLASSES,
    CLASSIFIER,
    CLASSIFIER_PARAMETERS,
    REGRESSOR,
    blobs,
    json_lines,
    json_result,
    parse_json,
    read,
    run,
    write,
)

needs_model_file = pytest.mark.usefixtures("trained")

TWO_OUTPUTS = (
    CLASSIFIER + "\n[second]\ntype = fully_connected\ninput_layers = hidden\nunit = 2\n"
    "activation = softmax\n"
)


def predictions(line: str) -> np.ndarray:
    run(f"predict {line} --data x.npy --out predicted.npy")
    return np.load("predicted.npy")


def test_train_prints_a_json_line_per_epoch():
    result = run("train model.ini --train data.csv --valid data.csv --test data.csv --json")
    epochs = [parse_json(line) for line in result.stdout.splitlines()]
    assert [epoch["epoch"] for epoch in epochs] == [1, 2, 3]
    assert " ".join(epochs[0]) == "epoch loss accuracy valid_loss valid_accuracy seconds"
    assert epochs[-1]["loss"] < epochs[0]["loss"] / 2
    assert epochs[-1]["valid_accuracy"] == 1
    assert epochs[-1]["seconds"] > 0
    assert "test accuracy 100.00%" in result.stderr
    assert "Nothing was saved" in result.stderr


def test_train_in_plain_text():
    result = run("train model.ini --train data.csv --test data.csv --epochs 2 --out m.gguf")
    assert re.fullmatch(r"epoch 1/2  loss .*%.* s\nepoch 2/2 .*\ntest loss .*%\n", result.stdout)
    assert "Saved m.gguf" in result.stderr


def test_absent_values_are_null():
    write("model.ini", REGRESSOR)
    epoch = json_result("train model.ini --train x.npy y.npy --epochs 1")
    assert epoch["loss"] > 0
    assert epoch["accuracy"] is epoch["valid_loss"] is epoch["valid_accuracy"] is None


def test_train_takes_the_data_that_the_ini_names():
    write("model.ini", CLASSIFIER + "[train_set]\ntype = file\npath = data.dat\n")
    assert len(json_lines("train model.ini")) == 3


def test_every_data_format_trains_to_the_same_weights():
    for number, data in enumerate(["data.csv", "data.dat", "x.npy y.npy"]):
        run(f"train model.ini --train {data} --out {number}.bin")
    assert read("0.bin") == read("1.bin") == read("2.bin")


def test_the_seed_fixes_the_result():
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        run(f"train model.ini --train data.csv --seed {seed} --out {name}.gguf")
    assert read("a.gguf") == read("b.gguf") != read("c.gguf")


def test_label_names_the_column_of_every_data_set():
    rows = [line.rsplit(",", 1) for line in Path("data.csv").read_text().splitlines()]
    write("first.csv", "".join(f"{label},{rest}\n" for rest, label in rows))
    run("train model.ini --train first.csv --valid first.csv --label kind --out m.gguf")
    assert json_result("eval m.gguf --data first.csv --label kind")["accuracy"] == 1
    assert json_lines("predict m.gguf --data first.csv --label kind")[1]["label"] == "bee"


def test_eval_gives_the_score_of_validation():
    last = json_lines("train model.ini --train data.csv --valid data.csv --out m.gguf")[-1]
    assert json_result("eval m.gguf --data data.csv") == {
        "loss": last["valid_loss"],
        "accuracy": last["valid_accuracy"],
        "samples": 30,
    }


@needs_model_file
def test_confusion_has_a_row_for_each_actual_class():
    write("wrong.csv", "2,0,0,0,ant\n2,0,0,0,bee\n2,0,0,0,bee\n0,2,0,0,bee\n")
    result = json_result("eval model.gguf --data wrong.csv --confusion")
    assert result["confusion"] == [[1, 0, 0], [2, 1, 0], [0, 0, 0]]
    assert result["class_names"] == CLASSES
    assert result["accuracy"] == 0.5

    lines = run("eval model.gguf --data wrong.csv --confusion").stdout.splitlines()
    assert lines[2].split() == ["1", "bee", "2", "1", "0", "33.3%"]


def test_a_model_finds_its_columns_by_name():
    rows = [line.split(",") for line in read("data.csv").decode().splitlines()]
    write("turned.csv", "".join(",".join(reversed(row)) + "\n" for row in rows))
    run("train model.ini --train turned.csv --label kind --valid data.csv --out m.gguf")
    run("convert m.gguf half.gguf --type f16")
    np.save("turned.npy", np.load("x.npy")[:, ::-1])
    for model in ["m.gguf", "half.gguf"]:
        expected = json_lines(f"predict {model} --data turned.npy")
        assert json_lines(f"predict {model} --data data.csv") == expected
        assert json_result(f"eval {model} --data data.csv") == json_result(
            f"eval {model} --data turned.npy y.npy"
        )
    assert not run("eval m.gguf --data data.csv").stderr


def test_further_training_renames_columns_only_if_it_has_a_header():
    run("train model.ini --train data.csv --epochs 1 --out m.gguf")
    write("renamed.csv", read("data.csv").decode().replace("a,b,c,d", "a,b,c,e"))
    run("train m.gguf --train x.npy y.npy --epochs 1 --out m.gguf")
    messages = run("train m.gguf --train renamed.csv --epochs 1 --out m.gguf").stderr
    assert '"e" is taken for "d"' in messages
    assert '"d" is taken for "e"' in run("eval m.gguf --data data.csv").stderr


def test_untrained_weights_get_a_warning():
    assert "untrained" in run("eval model.ini --data data.csv").stderr


@needs_model_file
def test_predict_in_its_three_forms():
    outputs = predictions("model.gguf")
    assert (outputs.shape, outputs.dtype) == ((30, 3), np.float32)

    expected = list(enumerate(blobs(30)[1].tolist()))
    assert json_lines("predict model.gguf --data x.npy") == [
        {"sample": i, "class": k, "label": CLASSES[k], "output": outputs[i].tolist()}
        for i, k in expected
    ]
    result = run("predict model.gguf --data x.npy")
    assert result.stdout == "".join(f"{CLASSES[k]}\t{outputs[i, k]:.4f}\n" for i, k in expected)
    assert not result.stderr


def test_predict_gives_numbers_for_classes_without_names():
    run("train model.ini --train x.npy y.npy --epochs 5 --out m.gguf")
    assert run("predict m.gguf --data x.npy").stdout.startswith("0\t")
    assert json_lines("predict m.gguf --data x.npy")[0]["label"] is None


def test_predict_gives_the_values_of_a_regressor():
    write("model.ini", REGRESSOR)
    printed = np.array(run("predict model.ini --data x.npy").stdout.split(), np.float32)
    np.testing.assert_array_equal(printed, predictions("model.ini").ravel())
    assert set(json_lines("predict model.ini --data x.npy")[0]) == {"sample", "output"}


def test_predict_reads_a_single_probability_as_two_classes():
    write("model.ini", CLASSIFIER.replace("3\nactivation = softmax", "1\nactivation = sigmoid"))
    wanted = blobs(30)[1] == 0
    np.save("y.npy", wanted.astype(np.float32))
    run("train model.ini --train x.npy y.npy --epochs 5 --out m.gguf")
    assert [line["class"] for line in json_lines("predict m.gguf --data x.npy")] == wanted.tolist()


def test_predict_with_several_outputs():
    write("model.ini", TWO_OUTPUTS)
    line = json_lines("predict model.ini --data x.npy")[5]
    first, second = line["outputs"]
    assert first["output"] == line["output"]
    assert first["output"] + second["output"] == predictions("model.ini")[5].tolist()
    assert run("predict model.ini --data x.npy").stdout.splitlines()[5].count("\t") == 3


def test_odd_class_names_stay_text():
    names = {"ant": '"a ""b"",\t\\c"', "bee": "café", "cat": "猫"}
    write("odd.csv", re.sub("ant|bee|cat", lambda word: names[word[0]], read("data.csv").decode()))
    run("train model.ini --train odd.csv --epochs 5 --out m.gguf")
    labels = [line["label"] for line in json_lines("predict m.gguf --data x.npy")]
    assert labels[:3] == ['a "b",\t\\c', "café", "猫"]
    assert run("predict m.gguf --data x.npy").stdout.count("\t") == 30


def test_inspect_as_json():
    summary = json_result("inspect model.ini")
    layers = {layer["name"]: layer for layer in summary["layers"]}
    assert layers["hidden"] == {
        "name": "hidden",
        "type": "fully_connected",
        "inputs": ["in"],
        "output_shapes": [[1, 1, 8]],
        "parameters": 40,
        "weight_bytes": 160,
        "output_bytes": 4 * 8 * 4,
    }
    assert summary["parameters"] == CLASSIFIER_PARAMETERS
    assert summary["training_bytes"] > summary["inference_bytes"] >= 4 * CLASSIFIER_PARAMETERS


def test_inspect_allocates_nothing_for_a_huge_model():
    text = run("inspect model.ini --set in.input_shape=1000000 --set hidden.unit=1000000").stdout
    assert re.search(
        r"^hidden +fully_connected +1:1:1000000 +1,000,001,000,000 +3.6 TiB", text, re.M
    )
    assert re.search(r"^Total +1,000,004,000,003 ", text, re.M)


@needs_model_file
def test_inspect_prints_a_description_that_loads():
    write("again.ini", run("inspect model.gguf --ini").stdout)
    expected = predictions("model.gguf")
    np.testing.assert_array_equal(predictions("again.ini --weights model.gguf"), expected)


def test_inspect_draws_a_graph_whose_edges_join_its_nodes():
    write("model.ini", TWO_OUTPUTS)
    graph = run("inspect model.ini --dot").stdout
    nodes = set(re.findall(r'^  "([^"]+)" \[label', graph, re.M))
    edges = re.findall(r'^  "([^"]+)" -> "([^"]+)";', graph, re.M)
    assert graph.startswith("digraph")
    assert ("in", "hidden") in edges
    assert {name for edge in edges for name in edge} == nodes


@needs_model_file
@pytest.mark.parametrize("extension", ["gguf", "safetensors", "bin"])
def test_convert_keeps_the_weights(extension):
    write(f"copy.{extension}", "an older file")
    assert not run(f"convert model.gguf copy.{extension}").stdout
    expected = predictions("model.gguf")
    np.testing.assert_array_equal(predictions(f"model.ini --weights copy.{extension}"), expected)


@needs_model_file
def test_weights_only_is_smaller():
    run("convert model.gguf small.gguf --weights-only")
    assert (
        os.path.getsize("small.gguf") <= os.path.getsize("model.gguf") - 8 * CLASSIFIER_PARAMETERS
    )
    np.testing.assert_array_equal(predictions("small.gguf"), predictions("model.gguf"))


def expect_weights_of_model_file(weights: dict[str, np.ndarray]) -> None:
    w1, b1, w2, b2 = (
        weights[name].squeeze()
        for name in ["hidden.weight", "hidden.bias", "out.weight", "out.bias"]
    )
    odds = np.exp(np.maximum(np.load("x.npy") @ w1 + b1, 0) @ w2 + b2)
    expected = odds / odds.sum(1, keepdims=True)
    np.testing.assert_allclose(predictions("model.gguf"), expected, atol=1e-5)


@needs_model_file
def test_the_gguf_package_reads_the_model_file():
    reader = pytest.importorskip("gguf").GGUFReader("model.gguf")
    expect_weights_of_model_file({tensor.name: tensor.data for tensor in reader.tensors})
    assert CLASSES in [field.contents() for field in reader.fields.values()]


@needs_model_file
def test_the_safetensors_package_reads_the_weights():
    run("convert model.gguf w.safetensors")
    expect_weights_of_model_file(
        pytest.importorskip("safetensors.numpy").load_file("w.safetensors")
    )


def test_bench():
    line = "bench model.ini --seconds 0.02 --threads 3"
    training, inference = json_result(line), json_result(line, "--infer")
    assert training["step_ms"] > 0
    assert training["threads"] == 3
    assert training["planned_bytes"] > inference["planned_bytes"] > 0
    assert "fallback kernels" in run(line, env=os.environ | {"NNTR_BACKEND": "fallback"}).stdout


@pytest.mark.parametrize(
    ("line", "phases"),
    [
        ("train model.ini --train data.csv", {"forward", "backward", "update"}),
        ("bench model.ini --seconds 0.01", {"forward", "backward", "update"}),
        ("eval model.ini --data data.csv", {"forward"}),
        ("predict model.ini --data data.csv", {"forward"}),
    ],
)
def test_profile_gives_a_table_and_a_chrome_trace(line, phases):
    table = run(line, "--profile", "trace.json").stderr
    assert len(re.findall(r"^hidden[ .].*%$", table, re.M)) == 1
    assert re.search(r"^Total .* 100.0%$", table, re.M)

    events = parse_json(read("trace.json").decode())["traceEvents"]
    assert {event["cat"] for event in events} == phases
    assert "hidden" in {event["name"] for event in events}
    for event in events:
        assert event["ph"] == "X"
        assert min(event[key] for key in ["ts", "dur", "pid", "tid"]) >= 0
