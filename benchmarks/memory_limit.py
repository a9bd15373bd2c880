#!/usr/bin/env python3
"""Trains large batches freely and under a limit of half their free plan. It fails if the limit
costs over 1.5 times the time, or if the process outgrows its plan by more than 12 MiB."""

import argparse
import json
import sys
from pathlib import Path
from statistics import median

from measured_run import MEBIBYTE, ROOT, measure

MOST_SLOWDOWN = 1.5
MOST_UNPLANNED_BYTES = 12 * MEBIBYTE


def keeps_promises(arguments: argparse.Namespace, model: str) -> bool:
    flags = [ROOT / f"benchmarks/{model}.ini", f"--set=model.batch_size={arguments.batch}"]
    flags += ["--threads=2", "--json"]
    summary = json.loads(measure(arguments.nntr, "inspect", *flags).output)
    limit = summary["training_bytes"] // 2

    # The two take turns, so that a change in the machine's speed reaches both.
    bench = [arguments.nntr, "bench", *flags, "--seconds=0.1"]
    rounds = [
        (measure(*bench), measure(*bench, f"--memory-limit={limit}"))
        for _ in range(arguments.rounds)
    ]
    times, unplanned = [], []
    for name, runs in zip(["free", "limited"], zip(*rounds, strict=True), strict=True):
        reports = [json.loads(run.output) for run in runs]
        planned, peak = reports[0]["planned_bytes"], max(run.peak_bytes for run in runs)
        times.append(median(report["step_ms"] for report in reports))
        unplanned.append(peak - planned)
        print(
            f"{model:10} {name:8} {planned / MEBIBYTE:4.0f} MiB planned "
            f"{peak / MEBIBYTE:4.0f} MiB resident {times[-1]:6.0f} ms {times[-1] / times[0]:.2f}x"
        )
    in_time = times[1] <= MOST_SLOWDOWN * times[0]
    return bool(in_time and planned <= limit and max(unplanned) <= MOST_UNPLANNED_BYTES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["resnet18", "mobilenet"])
    parser.add_argument("--nntr", type=Path, default=ROOT / "build/nntr")
    parser.add_argument("--batch", type=int, default=128)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if failed := [model for model in arguments.models if not keeps_promises(arguments, model)]:
        sys.exit(f"FAILED: {', '.join(failed)}")


if __name__ == "__main__":
    main()
