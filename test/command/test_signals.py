"""A running `nntr train`: signals, and the bar on a terminal."""

import contextlib
import os
import re
import signal
import subprocess
import termios

import pytest
from support import STATEFUL, TIMEOUT, parse_json, read, run, running, write, write_blobs

TRAIN = "train model.ini --train data.dat --json"


@contextlib.contextmanager
def endless_run(stderr):
    """A run that has finished its first epoch, and is in the middle of its second."""
    write("model.ini", STATEFUL)
    write_blobs(20_000)
    with running(f"{TRAIN} --epochs 1000000 --out parts.gguf", stderr=stderr) as process:
        assert parse_json(process.stdout.readline())["epoch"] == 1
        yield process


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_saves_a_run_that_resumes_to_the_same_bytes(number, status):
    with endless_run(subprocess.PIPE) as process:
        process.send_signal(number)
        _, message = process.communicate(timeout=TIMEOUT)
    assert process.returncode == status
    assert "Saved parts.gguf" in message
    assert "--resume" in message

    epochs = int(re.search(r"Interrupted with (\d+) epoch", message)[1]) + 2
    resumed = run(f"{TRAIN} --epochs {epochs} --out parts.gguf --resume").stdout.splitlines()
    whole = run(f"{TRAIN} --epochs {epochs} --out whole.gguf").stdout.splitlines()
    losses = [[parse_json(line)["loss"] for line in lines] for lines in (resumed, whole[-2:])]
    assert losses[0] == losses[1]
    assert read("parts.gguf") == read("whole.gguf")


def test_a_second_signal_kills():
    # With its stderr full, the run hangs in saying that it has stopped.
    reading_end, full = os.pipe()
    os.set_blocking(full, False)
    with contextlib.suppress(BlockingIOError):
        while True:
            os.write(full, b".")
    os.set_blocking(full, True)

    with endless_run(full) as process:
        process.send_signal(signal.SIGINT)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        for _ in range(50):
            process.send_signal(signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
        assert process.returncode == -signal.SIGTERM
    os.close(reading_end)
    os.close(full)


@pytest.fixture
def screen_and_terminal(monkeypatch):
    """What is written to the second is read from the first."""
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = os.openpty()
    yield screen, terminal
    os.close(screen)


def first_status_line(screen, terminal, start=""):
    # With only the run holding it, its end is an error here, and no endless wait.
    os.close(terminal)
    shown = ""
    while not (line := re.search(rf"\r({start}[^\x1b]*)\x1b\[K", shown)):
        shown += os.read(screen, 1000).decode()
    return line[1]


@pytest.mark.parametrize("columns", [120, 80, 30])
def test_a_terminal_gets_a_bar_that_fits(columns, screen_and_terminal):
    screen, terminal = screen_and_terminal
    termios.tcsetwinsize(terminal, (24, columns))
    with endless_run(terminal):
        line = first_status_line(screen, terminal, "epoch ")
    assert len(line) < columns
    if columns == 120:
        pattern = r"epoch \d+/1000000 \[#* *\] +\d+%  loss \S+  [\d.]+ samples/s  [\d:]+ left"
        assert re.fullmatch(pattern, line)


def test_a_terminal_sees_the_pass_through_frozen_layers(screen_and_terminal):
    layer = "[frozen{}]\ntype = fully_connected\nunit = {}\nfrozen = true\n"
    layers = "".join(layer.format(*each) for each in enumerate([2048, 2048, 4]))
    write("model.ini", STATEFUL.replace("[hidden]", layers + "[hidden]"))
    write_blobs(20_000)
    screen, terminal = screen_and_terminal
    with running(TRAIN, stdout=terminal, stderr=terminal):
        line = first_status_line(screen, terminal)
    assert re.fullmatch(r"preparing the data: batch \d+, [\d:]+ so far", line)
