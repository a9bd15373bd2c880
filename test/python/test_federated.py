"""The Flower app: its checks of updates, and real runs on loopback."""

import fcntl
import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from federated import server
from federated.client import fit
from federated.strategy import CheckedAverage
from flwr.app import Array, ArrayRecord, ConfigRecord, Error, Message, MetricRecord, RecordDict
from flwr.supercore.task_identity import TaskIdentity
from shares import owners_of
from support import ROOT, TIMEOUT, blobs, write

import nntrainer

X, Y = blobs(30)


def update(value=1.0, examples=1, loss=0.5, **changes):
    arrays = {"w": np.full((2, 3), value, np.float32), "b": np.full(3, value, np.float32)} | changes
    record = {
        name: Array(array) if isinstance(array, np.ndarray) else array
        for name, array in arrays.items()
        if array is not None
    }
    metrics = MetricRecord({"num-examples": examples, "loss": loss})
    return RecordDict({"arrays": ArrayRecord(record), "metrics": metrics})


@pytest.fixture
def task_identity(monkeypatch):
    """Flower makes messages only within a task."""
    for name in ("_task_id", "_run_id", "_node_id"):
        monkeypatch.setattr(TaskIdentity, name, 1)


@pytest.fixture
def one_round(task_identity):
    """Takes each node's answer, or None for silence, and gives the average and the report."""

    def play(answers):
        strategy = CheckedAverage(rounds=1, learning_rate=0.1, clients=len(answers), timeout=0)
        grid = SimpleNamespace(get_node_ids=lambda: list(answers))
        tasks = strategy.configure_train(1, update()["arrays"], ConfigRecord(), grid)
        pairs = [(answers[task.metadata.dst_node_id], task) for task in tasks]
        replies = [Message(answer, reply_to=task) for answer, task in pairs if answer is not None]
        return strategy.aggregate_train(1, replies)[0], strategy.last_round

    return play


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (update(w=np.ones((3, 2), np.float32)), "w has the shape (3, 2), not (2, 3)"),
        (update(w=np.ones(3, np.float32)), "w has the shape (3,), not (2, 3)"),
        (update(b=np.float32([0, np.nan, 0])), "b holds NaN or infinity"),
        (update(b=np.float32([0, np.inf, 0])), "b holds NaN or infinity"),
        (update(b=np.ones(3, int)), "b holds int64, not float32"),
        (update(b=Array("float32", (3,), "numpy.ndarray", b"")), "b cannot be read"),
        (update(b=None), "it lacks b"),
        (update(c=np.ones(1, np.float32)), "the model has no c"),
        (update(examples=-4), "it counts -4 examples"),
        (update(loss=float("nan")), "its loss is nan"),
        (RecordDict(), "it holds [], not arrays and metrics"),
        (Error(0, "the disk is full"), "the disk is full"),
        (None, "no update came in time"),
    ],
)
def test_a_bad_update_is_left_out_and_reported(one_round, answer, reason):
    average, report = one_round({10: update(1, examples=3), 11: answer, 12: update(5, examples=1)})
    np.testing.assert_array_equal(average["w"].numpy(), np.full((2, 3), 2))
    np.testing.assert_array_equal(average["b"].numpy(), np.full(3, 2))
    assert (report.updates, list(report.left_out)) == (2, [11])
    assert report.left_out[11].startswith(reason)


def test_a_round_without_a_good_update_keeps_the_model(one_round):
    average, report = one_round({10: update(np.nan), 11: None})
    assert (average, report.updates, sorted(report.left_out)) == (None, 0, [10, 11])


def test_a_run_that_loses_all_clients_ends_with_its_rounds_saved(task_identity):
    nodes = [10]

    def answer_once(messages, timeout):
        for task in messages:
            nodes.clear()
            sent = task.content["arrays"]
            huge = {name: array.numpy() * np.float32(1e30) for name, array in sent.items()}
            yield Message(update(w=None, b=None, **huge), reply_to=task)

    grid = SimpleNamespace(get_node_ids=lambda: nodes, send_and_receive=answer_once)
    config = {"model": "model.ini", "out": "our run", "test": "x.npy", "test-labels": "y.npy"}
    config |= {"clients": 1, "rounds": 2, "epochs": 1, "rank": 1, "learning-rate": 1, "timeout": 0}
    with pytest.raises(TimeoutError, match="no client has connected"):
        server.main(grid, SimpleNamespace(run_config=config))
    [report] = rounds()
    assert (report["updates"], report["loss"]) == (1, None)
    assert nntrainer.load("our run/round-1.gguf").weights["out.weight"].max() > 1e20


def test_class_folders_must_be_numbered_from_zero():
    def fit_on(*classes):
        for name in classes:
            Path(classes[0], name).mkdir(parents=True)
            Path(classes[0], name, "image.pgm").write_bytes(b"P5 2 2 255 abcd")
        return fit(nntrainer.load("model.ini"), [classes[0]], 1)

    assert fit_on("0", "02").samples == 2
    with pytest.raises(ValueError, match="label by numbers from 0"):
        fit_on("1", "2", "3")


def test_clients_may_not_number_class_names_themselves(model):
    with pytest.raises(ValueError, match="label by numbers"):
        fit(nntrainer.load("model.ini"), ["data.csv"], 1)
    assert fit(model, ["data.csv"], 1).samples == 30


def test_the_shares_are_unequal():
    labels = np.arange(1000) % 10
    owners = owners_of(labels)
    assert list(np.bincount(labels[owners == 1])) == [10, 70, 10, 10, 10, 70, 10, 10, 10, 70]


@contextmanager
def loopback(model, line):
    command = [sys.executable, ROOT / "Applications/Federated/loopback.py", model, *line.split()]
    with (
        open("output.txt", "w") as output,
        subprocess.Popen([*command, "--out", "our run"], stdout=output, stderr=output) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()
    print(Path("output.txt").read_text())
    # A process that is left would still hold the lock of its log.
    logs = list(Path("our run/logs").iterdir())
    assert len(logs) == 1 + line.count("--client")
    for path in logs:
        with path.open() as log:
            fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)


def wait_for(pattern, name, process):
    path, deadline = Path(name), time.monotonic() + TIMEOUT
    while not (found := path.exists() and re.search(pattern, path.read_text())):
        assert process.poll() is None, Path("output.txt").read_text()
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def rounds():
    return [json.loads(line) for line in Path("our run/rounds.jsonl").read_text().splitlines()]


def test_a_run_outlives_a_killed_client_and_a_failing_one():
    # Neither of the two that are left has seen all classes.
    for name, share in (("a", Y != 0), ("b", Y != 1)):
        np.hstack([X, np.eye(3)[Y]])[share].astype(np.float32).tofile(f"{name}.dat")
    np.save("nan.npy", X * np.nan)
    clients = "--client data.dat --client nan.npy y.npy --client a.dat --client b.dat"
    options = "--test x.npy y.npy --rounds 2 --epochs 5 --learning-rate 0.05"
    with loopback("model.ini", f"{clients} {options}") as process:
        victim = int(wait_for(r"client-0 is process (\d+)", "output.txt", process)[1])
        node = wait_for(
            r"(?s)SuperNode ID: (\d+).*Received success", "our run/logs/client-0.log", process
        )[1]
        os.killpg(victim, signal.SIGKILL)
        assert process.wait(TIMEOUT) == 0, Path("output.txt").read_text()

    first, last = rounds()
    assert (first["updates"], last["updates"]) == (2, 2)
    assert first["left_out"].pop(node) == "no update came in time"
    [failure] = first["left_out"].values()
    assert "nan.npy" in failure
    assert f"round 1: node {node} was left out" in Path("output.txt").read_text()
    for report in (first, last):
        saved = nntrainer.load(f"our run/round-{report['round']}.gguf")
        assert saved.evaluate(X, Y).loss == pytest.approx(report["loss"])
    assert last["accuracy"] > 0.9


def test_a_round_of_lora_adapters(llm, llm_path):
    texts = ["the cat sat on the mat. " * 20, "the dog lay on the rug. " * 20]
    write("cat.txt", texts[0])
    write("dog.txt", texts[1])
    options = "--test cat.txt --rounds 1 --epochs 10 --rank 2 --learning-rate 0.01"
    with loopback(llm_path, f"--client cat.txt --client dog.txt {options}") as process:
        assert process.wait(TIMEOUT) == 0, Path("output.txt").read_text()

    before = [llm.perplexity(text) for text in texts]
    llm.use_adapter("our run/round-1.gguf")
    after = [llm.perplexity(text) for text in texts]
    [report] = rounds()
    assert (report["updates"], report["perplexity"]) == (2, pytest.approx(after[0]))
    assert np.all(np.divide(after, before) < 0.7)
    assert {min(llm.weights[name].shape) for name in llm.weights.trainable} == {2}


def test_a_stopped_run_leaves_no_process():
    with loopback("model.ini", "--client data.dat --rounds 1000") as process:
        wait_for("Received success", "our run/logs/client-0.log", process)
        process.send_signal(signal.SIGINT)
        assert process.wait(TIMEOUT) == 128 + signal.SIGINT
