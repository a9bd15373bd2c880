#!/usr/bin/env python3
"""Runs jobs at a usual size and at ten times that. It fails if CPU time or peak memory grows faster
than the job needs, or if memory grows with the number of steps."""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from measured_run import MEBIBYTE, ROOT, Run, measure
from random_llm import Sizes, write_model

# Ten times the data no longer fits the same caches. A quadratic part would show as 100 times.
SLACK = 2
# The allocator's and the kernel's own ups and downs.
NOISE_BYTES = MEBIBYTE // 2
LLM = Sizes("llama", 4, 256, 768, 4, 2, 64, 4096)
TINY_LLM = Sizes("llama", 1, 32, 32, 1, 1, 32, 300)


def chain(layers: int, batch_size: int = 32) -> str:
    name = f"chain{layers}x{batch_size}.ini"
    head = f"[Model]\nloss = mse | batch_size = {batch_size}\n[Optimizer]\ntype = adam\n"
    head += "[in]\ntype = input | input_shape = 16\n"
    layer = "[fc{}]\ntype = fully_connected | unit = 16 | activation = tanh\n"
    Path(name).write_text(head + "".join(map(layer.format, range(layers))))
    return name


def samples(count: int, extension: str = "dat") -> str:
    """For `chain`: 16 inputs and 16 labels."""
    name = f"samples{count}.{extension}"
    rows = np.random.default_rng(0).uniform(-1, 1, (min(count, 1000), 32)).astype(np.float32)
    lines = "".join(",".join(f"{value:.3f}" for value in row) + "\n" for row in rows)
    block = rows.tobytes() if extension == "dat" else lines.encode()
    Path(name).write_bytes(block * (count // len(rows)))
    return name


def text(content: str) -> str:
    Path("text.txt").write_text(content)
    return "text.txt"


def words(letters: int) -> str:
    codes = np.random.default_rng(0).integers(ord("a") - 5, ord("z") + 1, letters, np.uint8)
    return np.where(codes < ord("a"), ord(" "), codes).astype(np.uint8).tobytes().decode()


def texts(count: int) -> str:
    Path("texts.jsonl").write_text((json.dumps({"text": words(50)}) + "\n") * count)
    return "texts.jsonl"


def prompt_work(tokens: int) -> float:
    """Multiply-adds in a block. Attention's grow with the square."""
    matrices = [shape for name, shape in LLM.tensors() if "blk.0." in name and len(shape) == 2]
    return tokens * (sum(rows * columns for rows, columns in matrices) + tokens * LLM.width)


@dataclass
class Job:
    name: str
    size: int
    command: Callable[[int], str]
    time_growth: float = 10  # that the job needs at ten times the size
    is_flat: bool = False  # in memory


def jobs() -> list[Job]:
    def nntr(line: Callable[[int], str]) -> Callable[[int], str]:
        return lambda n: f"nntr {line(n)} --threads=1"

    def tokenize(content: Callable[[int], str]) -> Callable[[int], str]:
        return lambda n: f"nntr tokenize llm.gguf --json --file {text(content(n))}"

    def inspect_under(kilobytes: Callable[[int], float]) -> Callable[[int], str]:
        return nntr(lambda n: f"inspect {chain(n)} --memory-limit={kilobytes(n):.0f}K")

    train, tune = f"train {chain(2)} --epochs=1 --train", "finetune tiny.gguf --context=8 --train"
    steps = f"train {chain(2, batch_size=1)} --train {samples(100)} --valid {samples(10)}"
    return [
        Job("samples: train on .dat", 50_000, nntr(lambda n: f"{train} {samples(n)}")),
        Job("samples: train on CSV", 20_000, nntr(lambda n: f"{train} {samples(n, 'csv')}")),
        Job(
            "samples: predict to .npy",
            50_000,
            nntr(lambda n: f"predict {chain(2)} --data {samples(n)} --out out.npy"),
            is_flat=True,
        ),
        Job("samples: finetune", 5000, nntr(lambda n: f"{tune} {texts(n)} --steps=1 --out a.gguf")),
        Job("layers: inspect", 1000, nntr(lambda n: f"inspect {chain(n)}")),
        # Weights, moments and buffers take 1,030K, and 3.19K for each layer. The middle limit is
        # enough at the first size only.
        Job("layers: a tight limit", 1000, inspect_under(lambda n: 1400 + 3.3 * n)),
        Job("layers: a limit that is outgrown", 1000, inspect_under(lambda n: 2500 + 2 * n)),
        Job("layers: a limit too low to train", 1000, inspect_under(lambda n: 1000 + 2 * n)),
        Job(
            "layers: train and save",
            1000,
            nntr(lambda n: f"train {chain(n)} --epochs=1 --train {samples(32)} --out {n}.gguf"),
        ),
        Job("layers: export to ONNX", 1000, nntr(lambda n: f"convert {chain(n)} out.onnx")),
        Job("layers: build by calls", 1000, lambda n: f"building {n}"),
        Job(
            "prompt tokens",
            500,
            # Digits merge with nothing, so each is a token.
            nntr(lambda n: f"generate llm.gguf --max-tokens=1 --file {text('7' * n)}"),
            time_growth=prompt_work(5000) / prompt_work(500),
        ),
        Job("tokenizer: bytes of words", 500_000, tokenize(words)),
        Job("tokenizer: one word", 200_000, tokenize(lambda n: "a" * n)),
        Job("tokenizer: spaces", 200_000, tokenize(lambda n: " " * n)),
        Job("steps: train", 10_000, nntr(lambda n: f"{steps} --epochs={n // 100}"), is_flat=True),
        Job(
            "steps: finetune",
            10_000,
            nntr(lambda n: f"{tune} {texts(100)} --steps={n} --out a.gguf"),
            is_flat=True,
        ),
    ]


def scales(job: Job, programs: dict[str, Path], idle: Run) -> bool:
    """Both measures leave out what the command takes to do nothing."""

    def cost(size: int) -> tuple[float, float]:
        program, *arguments = job.command(size).split()
        run = measure(programs[program], *arguments)
        return run.cpu_seconds - idle.cpu_seconds, max(run.peak_bytes - idle.peak_bytes, 0)

    (seconds, memory), (more_seconds, more_memory) = cost(job.size), cost(10 * job.size)
    is_good = more_seconds <= SLACK * job.time_growth * seconds
    is_good &= more_memory <= (memory + NOISE_BYTES if job.is_flat else 10 * memory)
    print(
        f"{job.name:33}{job.size:8,} {seconds:6.2f} to {more_seconds:5.2f} s "
        f"({more_seconds / seconds:4.1f}x, needs {job.time_growth:.0f}x) "
        f"{memory / MEBIBYTE:6.1f} to {more_memory / MEBIBYTE:5.1f} MiB",
        "" if is_good else "FAILED",
        flush=True,
    )
    return is_good


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", default="", help="of the names of the jobs to run")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    programs = {"nntr": build / "nntr", "building": build / "benchmarks/building"}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_model(Path("llm.gguf"), LLM)
        write_model(Path("tiny.gguf"), TINY_LLM)
        idle = measure(programs["nntr"], "--version")
        chosen = [job for job in jobs() if arguments.part in job.name]
        if failed := [job.name for job in chosen if not scales(job, programs, idle)]:
            sys.exit(f"FAILED: {', '.join(failed)}")


if __name__ == "__main__":
    main()
