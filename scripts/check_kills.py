#!/usr/bin/env python3
"""Kills `nntr train` at random moments, and resumes it. It fails if a reported epoch is lost, if a
resumed run ends with other bytes than an unbroken one, or if a temporary file stays."""

import argparse
import json
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[1]
EPOCHS = 6

# It has every kind of state, and so few samples that much of a run is spent on saving.
MODEL = """
[Model]
loss = cross | batch_size = 8 | save_best_path = best.gguf
[Optimizer]
type = adam
[LearningRateScheduler]
type = exponential | learning_rate = 0.01 | decay_rate = 0.9 | decay_steps = 10
[hidden]
type = fully_connected | input_shape = 64 | unit = 256
[norm]
type = batch_normalization | activation = relu
[drop]
type = dropout | dropout_rate = 0.25
[out]
type = fully_connected | unit = 4 | activation = softmax
"""


def epochs_in(output: bytes) -> list[int]:
    return [json.loads(line)["epoch"] for line in output.splitlines()]


class Training:
    def __init__(self, nntr: Path, folder: Path) -> None:
        (folder / "model.ini").write_text(MODEL)
        generator = np.random.default_rng(0)
        samples = np.hstack([generator.normal(size=(100, 64)), np.eye(4)[np.arange(100) % 4]])
        samples.astype(np.float32).tofile(folder / "data.dat")
        self.folder = folder
        self.inputs = set(folder.iterdir())
        self.command = [str(nntr), "train", "model.ini", "--train=data.dat", "--valid=data.dat"]
        self.command += [f"--epochs={EPOCHS}", "--threads=2", "--out=last.gguf", "--json"]

    def outputs(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in set(self.folder.iterdir()) - self.inputs}

    def killed_after(self, seconds: float) -> list[int] | None:
        """The epochs that a new run reported, or None if it ended first."""
        for path in self.outputs():
            path.unlink()
        with subprocess.Popen(
            self.command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            time.sleep(seconds)
            process.kill()
            output, _ = process.communicate()
        return epochs_in(output) if process.returncode == -signal.SIGKILL else None

    def resumed(self) -> list[int]:
        result = subprocess.run([*self.command, "--resume"], cwd=self.folder, capture_output=True)
        if result.returncode != 0:
            sys.exit(f"FAILED to resume: {result.stderr.decode()}")
        return epochs_in(result.stdout)


def check(training: Training, kills: int, seed: int) -> None:
    start = time.perf_counter()
    training.resumed()
    seconds = time.perf_counter() - start
    unbroken = training.outputs()

    generator = random.Random(seed)
    by_saved_epochs: Counter[int] = Counter()
    drafts = 0
    while by_saved_epochs.total() < kills:
        reported = training.killed_after(generator.uniform(0, seconds))
        # The span follows the machine's load, so that it reaches the end of a run.
        seconds *= 0.9 if reported is None else 1.02
        if reported is None:
            continue
        drafts += len(training.outputs().keys() - unbroken.keys())
        saved = EPOCHS - len(training.resumed())
        if saved < len(reported):
            sys.exit(f"FAILED: {len(reported)} epochs were reported, and {saved} saved")
        outputs = training.outputs()
        if wrong := [
            path.name for path in outputs | unbroken if outputs.get(path) != unbroken.get(path)
        ]:
            sys.exit(f"FAILED: resumed after epoch {saved}, {wrong} differ from an unbroken run's")
        by_saved_epochs[saved] += 1

    print(f"{kills} kills lost no epoch, and each resumed run ended with the same bytes.")
    print("Kills by epochs saved:", dict(sorted(by_saved_epochs.items())))
    print(f"Temporary files after a kill: {drafts}; after resuming: 0.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nntr", type=Path, default=ROOT / "build/nntr")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        check(Training(arguments.nntr.resolve(), Path(folder)), arguments.kills, arguments.seed)


if __name__ == "__main__":
    main()
