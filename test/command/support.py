"""Running the command, and making small models and data for it."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
NNTR = os.path.abspath(os.environ.get("NNTR", ROOT / "build/nntr"))
RELEASED = ROOT / "test/fixtures/format-1"
TIMEOUT = 300

CLASSES = ["ant", "bee", "cat"]

CLASSIFIER = """\
[Model]
loss = cross
batch_size = 4
epochs = 3

[Optimizer]
type = adam
learning_rate = 0.05

[in]
type = input
input_shape = 1:1:4

[hidden]
type = fully_connected
unit = 8
activation = relu

[out]
type = fully_connected
unit = 3
activation = softmax
"""
CLASSIFIER_PARAMETERS = (4 + 1) * 8 + (8 + 1) * 3
REGRESSOR = CLASSIFIER.replace("cross", "mse").replace("3\nactivation = softmax", "1")

# Every kind of state that a run has: moments, a schedule, dropout and moving averages.
STATEFUL = CLASSIFIER.replace(
    "learning_rate = 0.05\n",
    """
[LearningRateScheduler]
type = exponential
learning_rate = 0.05
decay_rate = 0.9
decay_steps = 100
""",
).replace(
    "[out]",
    """[norm]
type = batch_normalization
momentum = 0.5

[drop]
type = dropout
dropout_rate = 0.25

[out]""",
)


def command(line: str, *more: object) -> list[str]:
    """`line` is split at spaces; each of `more` is one argument."""
    return [NNTR, *line.split(), *map(str, more)]


def run(line: str, *more: object, status: int = 0, **options) -> subprocess.CompletedProcess[str]:
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    result = subprocess.run(
        command(line, *more), encoding="utf-8", errors="surrogateescape", timeout=TIMEOUT, **options
    )
    assert result.returncode == status, result.stderr
    return result


@contextlib.contextmanager
def running(line: str, *more: object, **streams):
    """The command in the background. It is killed at the end, so that a failure cannot hang."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    with subprocess.Popen(command(line, *more), text=True, **streams) as process:
        try:
            yield process
        finally:
            process.kill()


def parse_json(text: str):
    """Stricter than Python, which takes NaN and broken UTF-8."""

    def refuse(constant: str):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text.encode(), parse_constant=refuse)


def json_lines(line: str, *more: object) -> list:
    return [parse_json(text) for text in run(line, *more, "--json").stdout.splitlines()]


def json_result(line: str, *more: object):
    [result] = json_lines(line, *more)
    return result


def expect_failure(line: str, *parts: str, status: int = 1, **options) -> None:
    """The command gives no result, and one message that holds all of `parts`."""
    result = run(line, status=status, **options)
    assert not result.stdout
    assert result.stderr.startswith("nntr: "), result.stderr
    assert result.stderr.count("\n") == 1, result.stderr
    for part in parts:
        assert part in result.stderr, result.stderr


def write(name: str, text: str) -> None:
    Path(name).write_text(text, encoding="utf-8", errors="surrogateescape")


def read(name: str) -> bytes:
    return Path(name).read_bytes()


def line_of(text: str, part: str) -> int:
    return text[: text.index(part)].count("\n") + 1


def blobs(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Samples for CLASSIFIER, and their classes: feature k is high for class k."""
    classes = np.arange(count) % 3
    noise = np.random.default_rng(count).normal(0, 0.2, (count, 4))
    return (np.eye(4)[classes] * 2 + noise).astype(np.float32), classes


def write_blobs(count: int) -> None:
    """Writes the same samples as x.npy with y.npy, data.csv and data.dat."""
    x, y = blobs(count)
    np.save("x.npy", x)
    np.save("y.npy", y)
    rows = [",".join([*map(str, row), CLASSES[k]]) for row, k in zip(x, y, strict=True)]
    write("data.csv", "\n".join(["a,b,c,d,kind", *rows, ""]))
    np.hstack([x, np.eye(3)[y]]).astype(np.float32).tofile("data.dat")


def values_read(path: str, shape: str) -> tuple[np.ndarray, str]:
    """What an input of that shape gets from the data, in one row, and the warnings about it."""
    write("input.ini", f"[Model]\n[in]\ntype = input\ninput_shape = {shape}\n")
    messages = run("predict input.ini --out values.npy --data", path).stderr.splitlines()
    return np.load("values.npy").ravel(), "\n".join(line for line in messages if path in line)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, which holds model.ini and 30 samples."""
    monkeypatch.chdir(tmp_path)
    write("model.ini", CLASSIFIER)
    write_blobs(30)
    return tmp_path


def download(model: str) -> str:
    """The folder of a published model. The test is skipped if that cannot be had."""
    hub = pytest.importorskip("huggingface_hub")
    try:
        return hub.snapshot_download(model, allow_patterns=["*.json", "model.safetensors"])
    except OSError as error:
        pytest.skip(f"{model} cannot be downloaded: {error}")
