"""A machine that lacks memory or threads, files that shrink, and pipes that close."""

import itertools
import os
import re
import resource
import shutil

import numpy as np
import pytest
from faults import limited, run_with_fault
from support import (
    RELEASED,
    ROOT,
    TIMEOUT,
    expect_failure,
    json_result,
    read,
    run,
    running,
    write_blobs,
)

TRAIN = "train model.ini --train data.csv"
TUNE = "finetune base.gguf --train samples.jsonl --context 16"
GIGABYTE = 1 << 30


@pytest.fixture(autouse=True)
def inputs():
    for name in ["base.gguf", "samples.jsonl"]:
        shutil.copy(RELEASED / name, ".")


@pytest.mark.parametrize(
    "line", [TRAIN, "bench model.ini", "predict model.ini --data x.npy", "convert model.ini a.gguf"]
)
def test_a_model_too_large_for_the_machine_is_refused_with_both_figures(line):
    huge = "--set hidden.unit=4000000"
    assert json_result(f"inspect model.ini {huge}")["inference_bytes"] > 120 << 20
    result = run(
        f"{line} {huge} --threads 1", status=1, preexec_fn=limited({resource.RLIMIT_AS: 100 << 20})
    )
    needed = re.search(r"needs (\d+)M of memory, but ulimit -v allows 100M", result.stderr)
    assert needed, result.stderr
    assert int(needed[1]) > 120


def test_the_machines_own_memory_counts_too():
    terabytes = "--set in.input_shape=1000000 --set hidden.unit=1000000"
    expect_failure(f"bench model.ini {terabytes}", "training this model needs", "M of memory, but")


def test_a_memory_limit_lets_such_a_model_run():
    line = "bench model.ini --set hidden.unit=20000 --set model.batch_size=2000 --threads 1"
    small = limited({resource.RLIMIT_AS: 150 << 20})
    expect_failure(line, "allows 150M", "memory limit", preexec_fn=small)
    run(f"{line} --seconds 0.01 --memory-limit 20M --infer", preexec_fn=small)


@pytest.mark.parametrize(
    "line", [f"{TUNE} --batch 65536 --out a", "generate base.gguf --prompt a --chunk 65536"]
)
def test_a_language_model_too_large_for_the_machine_is_refused_with_both_figures(line):
    small = limited({resource.RLIMIT_AS: 40 << 20})
    expect_failure(f"{line} --threads 1", "base.gguf", "needs", "allows 40M", preexec_fn=small)


@pytest.mark.parametrize(
    ("line", "stride"), [(TRAIN + " --epochs 1", 37), (TUNE + " --steps 1", 997)]
)
def test_a_failed_allocation_is_a_message_or_does_no_harm(line, stride):
    line += " --threads 2 --out a.gguf"
    run(line)
    whole = read("a.gguf")
    failures = 0
    for moment in itertools.count(1, stride):
        if (result := run_with_fault(line, {"NO_MEMORY_AT": moment})) is None:
            break
        assert result.returncode in (0, 1), (moment, result.stderr)
        assert result.returncode == 0 or "memory" in result.stderr, (moment, result.stderr)
        assert read("a.gguf") == whole
        failures += result.returncode
    assert failures > 10


def without_threads():
    """A thread's stack is as large as that of the process may become."""
    return limited({resource.RLIMIT_STACK: 8 * GIGABYTE, resource.RLIMIT_AS: 4 * GIGABYTE})


def test_a_thread_that_cannot_start_is_named():
    line = f"{TRAIN} --threads 4"
    expect_failure(line, "thread 2 of 4", "fewer threads", preexec_fn=without_threads())


def test_one_thread_needs_no_other_and_gives_the_same_bytes():
    line = f"{TRAIN} --valid data.csv --threads 1"
    run(f"{line} --out alone.gguf", preexec_fn=without_threads())
    run(f"{line} --out usual.gguf")
    assert read("alone.gguf") == read("usual.gguf")


def failure_after_shrinking(name, line):
    """The run prints more than a pipe holds, so it is still there after its first line."""
    with running(line) as process:
        assert process.stdout.readline()
        os.truncate(name, 0)
        _, message = process.communicate(timeout=TIMEOUT)
    assert process.returncode == 1, message
    assert re.search(rf"nntr: .*{name}: the file (has shrunk|ends too early)", message), message


def test_a_data_file_that_shrinks_is_named_and_the_checkpoint_stays():
    line = "train model.ini --train data.dat --epochs 100000000 --out a.gguf"
    failure_after_shrinking("data.dat", line)
    run("eval a.gguf --data data.csv")


@pytest.mark.usefixtures("trained")
def test_a_mapped_model_that_shrinks_is_named():
    write_blobs(20_000)
    failure_after_shrinking("model.gguf", "predict model.gguf --data x.npy --json")


def test_a_language_model_that_shrinks_is_named():
    # A table that is not tied to the output matrix stays in the file.
    shutil.copytree(ROOT / "test/fixtures/llm/qwen3", "llm")
    np.save("ids.npy", np.ones((1000, 4), np.int32))
    failure_after_shrinking("llm/model.safetensors", "predict llm --data ids.npy --json")


@pytest.fixture
def closed_pipe():
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    yield writing_end
    os.close(writing_end)


@pytest.mark.parametrize("line", [f"{TRAIN} --epochs 3", f"{TUNE} --steps 3"])
def test_a_run_whose_stdout_pipe_closes_is_saved_and_resumes(line, closed_pipe):
    result = run(f"{line} --out parts.gguf", status=1, stdout=closed_pipe)
    assert "standard output: Broken pipe" in result.stderr
    assert len(run(f"{line} --out parts.gguf --resume").stdout.splitlines()) == 2
    run(f"{line} --out whole.gguf")
    assert read("parts.gguf") == read("whole.gguf")


@pytest.mark.parametrize("line", [TRAIN, TUNE])
def test_a_run_whose_stderr_pipe_closes_goes_on(line, closed_pipe):
    run(f"{line} --out unheard.gguf --resume", stderr=closed_pipe)
    run(f"{line} --out usual.gguf")
    assert read("unheard.gguf") == read("usual.gguf")
