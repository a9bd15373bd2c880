"""The command line, the exit status and the streams."""

import os
import re
import shlex

import pytest
from support import expect_failure, json_result, read, run

COMMANDS = ["train", "eval", "predict", "inspect", "convert", "bench", "tokenize"]
LANGUAGE_COMMANDS = ["generate", "chat", "perplexity", "finetune"]


def test_version():
    assert re.fullmatch(r"nntr \d+\.\d+\.\d+\n", run("--version").stdout)


def test_help_lists_every_command():
    text = run("--help").stdout
    assert all(f"\n  {name} " in text for name in COMMANDS + LANGUAGE_COMMANDS)


def examples_in_help(name):
    lines = re.findall(rf"^  nntr ({name} [^|>\n]*)", run(f"{name} --help").stdout, re.M)
    return [shlex.split(line) for line in lines]


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_in_the_help_are_good_usage(name):
    examples = examples_in_help(name)
    assert len(examples) >= 2
    os.remove("model.ini")
    for example in examples:
        assert "cannot open" in run("", *example, status=1).stderr


@pytest.mark.parametrize("name", LANGUAGE_COMMANDS)
def test_the_examples_for_language_models_lack_only_their_files(name):
    examples = examples_in_help(name)
    assert examples
    for example in examples:
        assert run("", *example, status=1).stderr.split(": ")[1] in example


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "no command"),
        ("trian model.ini", '"trian" is not a command'),
        ("inspect", "MODEL"),
        ("inspect model.ini more.ini", "more.ini"),
        ("inspect model.ini eval", "eval"),
        ("inspect model.ini --ini --dot", "--dot"),
        ("inspect model.ini --set batch_size=2", "section.key=value"),
        ("inspect model.ini --set model.batch_size", "section.key=value"),
        ("eval model.ini", "--data"),
        ("eval --data x.npy y.npy", "MODEL"),
        ("convert model.ini", "OUT"),
        ("train model.ini --epoch 3", "--epoch"),
        ("train model.ini --train", "--train"),
        ("train model.ini --memory-limit lots", "--memory-limit takes a size"),
        ("predict model.ini --data x.npy --out y.csv", ".npy"),
    ],
)
def test_bad_usage(line, cause):
    expect_failure(line, cause, "--help", status=2)


@pytest.mark.parametrize("value", ["-1", "8x", "many", "0x10", "nan", "inf", "9" * 30])
@pytest.mark.parametrize(
    "flag", ["train --epochs", "train --threads", "train --seed", "bench --seconds"]
)
def test_a_junk_number_is_bad_usage(flag, value):
    expect_failure(f"{flag} {value} model.ini", flag.split()[1], value, status=2)


@pytest.mark.parametrize("flag", ["--epochs", "--threads"])
@pytest.mark.parametrize("value", ["0", "1.5"])
def test_counts_are_whole_and_positive(flag, value):
    expect_failure(f"train model.ini {flag} {value}", flag, status=2)


@pytest.mark.parametrize("flag", ["--out", "--weights", "--valid", "--profile"])
def test_an_empty_path_is_not_an_absent_one(flag):
    assert flag in run("train model.ini --train data.csv", flag, "", status=2).stderr


def test_a_leading_zero_is_not_octal():
    run("convert model.ini a.bin --seed 010")
    run("convert model.ini b.bin --seed 10")
    run("convert model.ini c.bin --seed 8")
    assert read("a.bin") == read("b.bin") != read("c.bin")


@pytest.mark.parametrize(
    "line",
    [
        "eval --threads 1 model.ini --data x.npy y.npy",
        "eval --set model.batch_size=2 model.ini --data x.npy y.npy",
        "eval --data x.npy y.npy model.ini",
        "eval --data x.npy y.npy --seed 0 model.ini",
        "eval --data x.npy y.npy -- model.ini",
    ],
)
def test_the_model_may_stand_anywhere(line):
    assert "samples 30" in run(line).stdout


def test_settings_add_up():
    summary = json_result("inspect model.ini --set model.batch_size=7 --set Hidden.unit=1")
    assert (summary["batch_size"], summary["parameters"]) == (7, 5 + 6)


PRINTING = [
    "--help",
    "inspect model.gguf",
    "eval model.gguf --data data.csv",
    "predict model.gguf --data x.npy",
    "train model.ini --train data.csv --out new.gguf",
]


@pytest.mark.usefixtures("trained")
@pytest.mark.parametrize("line", PRINTING)
def test_a_full_stdout_is_a_failure(line):
    with open("/dev/full", "w") as full:
        expect_failure(line, "standard output", "No space left", stdout=full)


@pytest.mark.usefixtures("trained")
@pytest.mark.parametrize("line", PRINTING)
def test_a_closed_stdout_is_a_failure(line):
    expect_failure(line, "standard output", preexec_fn=lambda: os.close(1))


def test_a_closed_stderr_does_no_harm():
    run("train model.ini --train data.csv --out a.gguf", preexec_fn=lambda: os.close(2))
    run("train model.ini --train data.csv --out b.gguf")
    assert read("a.gguf") == read("b.gguf")
