"""Whatever happens during a save, each output is the old one or the new one."""

import itertools
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from faults import limited, run_with_fault
from support import NNTR, RELEASED, ROOT, TIMEOUT, expect_failure, read, run, running

TRAIN = "train model.ini --train data.csv --threads 1"
TUNE = "finetune base.gguf --train samples.jsonl --context 16 --threads 1"
GENERATE = "generate base.gguf --max-tokens 1 --threads 1"

# The number stands for what makes one run's outputs differ from another's.
SAVES = {
    "checkpoint": TRAIN + " --epochs 1 --seed {} --out out/a.gguf",
    "bin": TRAIN + " --epochs 1 --seed {} --out out/a.bin",
    "safetensors": "convert model.ini out/a.safetensors --seed {}",
    "model": "convert model.ini out/a.gguf --seed {} --type f16",
    "ini": "convert model.ini out/a.ini --set model.epochs={}",
    "onnx": "convert model.ini out/a.onnx --seed {}",
    "npy": "predict model.ini --data x.npy --seed {} --out out/a.npy",
    "report": TRAIN + " --epochs {} --report out/a.html",
    "language model": "convert base.gguf out/a.gguf --type q{}_0",
    "prompt cache": GENERATE + " --prompt {}+1= --cache out/a.cache",
    "adapter": TUNE + " --steps 1 --alpha {} --out out/a.gguf",
    "peft": TUNE + " --steps 1 --alpha {} --out out/a",
}


@pytest.fixture(autouse=True)
def inputs():
    for name in ["base.gguf", "samples.jsonl", "ids.npy"]:
        shutil.copy(RELEASED / name, ".")
    os.mkdir("out")


def files(folder="out"):
    return {path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file()}


def content(path):
    """What a reader gets from an output."""
    if path.is_dir():
        run(f"predict base.gguf --data ids.npy --threads 1 --adapter {path} --out logits.npy")
        return read("logits.npy")
    if path.suffix == ".html":  # its times vary
        return read(path).rstrip().endswith(b"</html>") and read(path).count(b"<tr")
    return read(path)


@pytest.mark.parametrize(
    "fault",
    [("KILL_AT", 0), ("KILL_AT", 1), ("DISK_FULL_AT", 0)],
    ids=["kill", "kill on FAT", "full disk"],
)
@pytest.mark.parametrize("kind", SAVES)
def test_a_fault_at_any_step_leaves_whole_files_and_no_pile(kind, fault):
    variable, named_only = fault
    line = SAVES[kind]
    run(line.format(8))
    new = {path: content(path) for path in Path("out").iterdir()}
    run(line.format(4))
    old = {path: content(path) for path in new}
    assert all(old[path] and old[path] != new[path] for path in new)
    shutil.copytree("out", "old")

    failures = 0
    for step in itertools.count(1):
        shutil.copytree("old", "out", dirs_exist_ok=True)
        result = run_with_fault(line.format(8), {variable: step, "NAMED_FILES_ONLY": named_only})
        if result is None:
            break
        failures += result.returncode != 0
        for path in new:
            assert content(path) in (old[path], new[path]), (step, path)
        drafts = [name for name in files() - files("old") if name.suffix != ".next"]
        if variable == "KILL_AT":
            assert result.returncode == -signal.SIGKILL
            assert len(drafts) <= len(files("old"))
            continue
        assert not drafts
        if result.returncode == 0:  # only a sync after the rename may fail unsaid
            assert all(content(path) == new[path] for path in new)
        else:
            assert result.returncode == 1
            assert re.search(r"out/a.*: cannot write.*No space left", result.stderr)
    assert failures >= 3
    assert files() == files("old")
    assert all(content(path) == new[path] for path in new)


def test_kills_at_random_moments_lose_no_epoch():
    script = [sys.executable, ROOT / "scripts/check_kills.py", "--nntr", NNTR, "--kills=10"]
    subprocess.run(script, check=True, timeout=TIMEOUT)


def test_a_resumed_run_with_nothing_left_to_train_completes_its_files():
    line = f"{TRAIN} --out out/a.gguf --set model.save_path=b.bin"
    run(line)
    whole = read("b.bin")
    os.remove("b.bin")
    run(f"{line} --resume")
    assert read("b.bin") == whole


@pytest.mark.parametrize(
    ("line", "path"),
    [
        (f"{TRAIN} --out", "missing/a.gguf"),
        (f"{TRAIN} --out", "data.csv/a.gguf"),
        (f"{TRAIN} --out", "/proc/a.gguf"),
        (f"{TRAIN} --out", "a" * 300 + ".gguf"),
        (f"{TRAIN} --report", "missing/a.html"),
        (f"{TUNE} --out", "missing/a"),
        (f"{TUNE} --out", "missing/a.gguf"),
        (f"{TUNE} --out", "out/proc"),
        (f"{GENERATE} --prompt a --cache", "missing/a.cache"),
    ],
    ids=lambda text: text.split()[0][:20],
)
def test_an_output_that_cannot_be_written_is_found_before_the_first_step(line, path):
    os.symlink("/proc", "out/proc")  # a folder that not even root can write to
    expect_failure(f"{line} {path}", path, "cannot write")


@pytest.mark.parametrize("line", [TRAIN, TUNE])
def test_a_lack_of_room_is_found_before_the_first_step(line):
    small_files = limited({resource.RLIMIT_FSIZE: 500})
    expect_failure(f"{line} --out out/a.gguf", "bytes or more", "too large", preexec_fn=small_files)
    assert not files()


def test_the_limit_on_a_files_size_is_a_failure_and_no_signal():
    small_files = limited({resource.RLIMIT_FSIZE: 500})
    expect_failure("convert base.gguf out/a.gguf", "a.gguf", "too large", preexec_fn=small_files)
    assert not files()


@pytest.mark.parametrize(
    ("line", "length", "out"),
    [(TRAIN, "--epochs", "a.gguf"), (TUNE, "--steps", "a.gguf"), (TUNE, "--steps", "a/")],
)
def test_a_second_run_with_the_same_output_is_refused_until_the_first_has_gone(line, length, out):
    with running(f"{line} {length} 100000000 --out out/{out}", stderr=None) as first:
        first.stdout.readline()
        expect_failure(f"{line} --out ./out/../out/{out}", "another run is writing it")
        run(f"{line} {length} 1 --out out/other.gguf")
        assert first.poll() is None
    run(f"{line} {length} 1 --out out/{out}")
