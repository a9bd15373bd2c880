#!/usr/bin/env python3
"""Time `fit` from Python beside `nntr train`, and check that both write the same model.

Each time covers loading the model, training and saving. The three ways take turns.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from measured_run import ROOT

import nntrainer

# The samples of about a second's work. Short steps show any cost of a step most clearly.
CASES = [
    ("benchmarks/mlp.ini", 64, 20_000),
    ("Applications/Federated/model.ini", 32, 10_000),
    ("Applications/Federated/model.ini", 1, 1_500),
]
EPOCHS = 2


def seconds_of(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def compare(ini: str, batch: int, samples: int, rounds: int, folder: Path) -> str:
    random = np.random.default_rng(0)
    x, y = random.random((samples, 784), np.float32), random.integers(0, 10, samples)
    files = folder / "x.npy", folder / "y.npy"
    np.save(files[0], x)
    np.save(files[1], y)
    outs = [folder / f"{way}.gguf" for way in ("command", "files", "arrays")]

    def train() -> None:
        flags = [f"--epochs={EPOCHS}", f"--set=model.batch_size={batch}", f"--out={outs[0]}"]
        command = [str(ROOT / "build/nntr"), "train", ini, *flags, "--train", *map(str, files)]
        subprocess.run(command, cwd=ROOT, check=True, capture_output=True)

    def load() -> nntrainer.Model:
        return nntrainer.load(ROOT / ini, overrides={"model.batch_size": batch})

    ways: list[Callable[[], object]] = [
        train,
        lambda: load().fit(files, epochs=EPOCHS, out=outs[1]),
        lambda: load().fit(x, y, epochs=EPOCHS, out=outs[2]),
    ]
    times = [[seconds_of(way) for way in ways] for _ in range(rounds)]
    if len({out.read_bytes() for out in outs}) != 1:
        raise SystemExit(f"{ini}: the models differ")

    cells = [f"`{ini}`", str(batch), f"{statistics.median(turn[0] for turn in times):.2f}"]
    for way in (1, 2):
        ratios = [turn[way] / turn[0] for turn in times]
        cells.append(f"{statistics.median(ratios):.3f} ({min(ratios):.2f} to {max(ratios):.2f})")
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    rounds = parser.parse_args().rounds
    print("| Model | Batch | `nntr train`, s | `fit` on files, relative | `fit` on arrays |")
    print("|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for case in CASES:
            print(compare(*case, rounds, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
