"""A running `nntr train`: signals, and the bar on a terminal."""

import contextlib
import os
import re
import signal
import subprocess
import termios

import pytest
from support import STATEFUL, TIMEOUT, command, parse_json, read, run, write, write_blobs

TRAIN = "train model.ini --train data.dat --json"


@contextlib.contextmanager
def endless_run(stderr):
    """A run that has finished its first epoch, and is in the middle of its second."""
    write("model.ini", STATEFUL)
    write_blobs(20_000)
    line = command(f"{TRAIN} --epochs 1000000 --out parts.gguf")
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=stderr, text=True) as process:
        try:
            assert parse_json(process.stdout.readline())["epoch"] == 1
            yield process
        finally:
            process.kill()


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


@pytest.mark.parametrize("columns", [120, 80, 30])
def test_a_terminal_gets_a_bar_that_fits(columns, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, columns))
    with endless_run(terminal):
        os.close(terminal)
        shown = ""
        while not (line := re.search(r"\r(epoch [^\x1b]*)\x1b\[K", shown)):
            shown += os.read(screen, 1000).decode()
    os.close(screen)
    assert len(line[1]) < columns
    if columns == 120:
        pattern = r"epoch \d+/1000000 \[#* *\] +\d+%  loss \S+  [\d.]+ samples/s  [\d:]+ left"
        assert re.fullmatch(pattern, line[1])


def test_a_terminal_sees_the_pass_through_frozen_layers(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    layer = "[frozen{}]\ntype = fully_connected\nunit = {}\nfrozen = true\n"
    layers = "".join(layer.format(*each) for each in enumerate([2048, 2048, 4]))
    write("model.ini", STATEFUL.replace("[hidden]", layers + "[hidden]"))
    write_blobs(20_000)
    screen, terminal = os.openpty()
    with subprocess.Popen(command(TRAIN), stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        shown = ""
        try:
            while not (line := re.search(r"\r([^\x1b]*)\x1b\[K", shown)):
                shown += os.read(screen, 1000).decode()
        finally:
            process.kill()
    os.close(screen)
    assert re.fullmatch(r"preparing the data: batch \d+, [\d:]+ so far", line[1])
