#!/usr/bin/env python3
"""Measure a training step of this folder's models beside their twins in PyTorch.

A step is forward, backward and Adam (fused, in PyTorch) on random data, with the same batch and
threads. PyTorch runs in the fastest of its modes: eager, channels-last or compiled. The programs
take turns, so that a change in the machine's speed reaches both.
"""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any

from measured_run import ROOT, measure

HERE = ROOT / "benchmarks"
MODELS = ["mlp", "cnn", "lstm", "transformer", "mobilenet", "resnet18"]
MEGABYTE = 1e6


@dataclass
class Setting:
    title: str
    mixed_precision: bool = False
    environment: dict[str, str] = field(default_factory=dict)


SETTINGS = {
    "fp32": Setting("FP32"),
    "bf16": Setting("Mixed precision, beside BF16 autocast", mixed_precision=True),
    "avx2": Setting(
        "FP32, both held to AVX2",
        environment={
            "NNTR_BACKEND": "avx2",
            "ATEN_CPU_CAPABILITY": "avx2",
            "ONEDNN_MAX_CPU_ISA": "AVX2",
            "MKL_ENABLE_INSTRUCTIONS": "AVX2",
        },
    ),
}

COLUMNS = [
    "Model",
    "Ours, ms",
    "PyTorch, ms",
    "Its mode",
    "Speed-up",
    "By round",
    "Of the peak: ours",
    "PyTorch",
    "Planned, MB",
    "Resident, MB",
    "PyTorch above its import, MB",
]


def run_json(command: list[Any], setting: Setting) -> tuple[Any, int]:
    """What the command prints, and its peak resident bytes."""
    run = measure(*command, variables=setting.environment)
    return json.loads(run.output), run.peak_bytes


class Comparison:
    """One model in one setting."""

    def __init__(self, options: argparse.Namespace, model: str, setting: Setting) -> None:
        self.options, self.model, self.setting = options, model, setting
        summary, _ = self.ask_nntr("inspect")
        job = {
            "model": model,
            "shape": [summary["batch_size"], *summary["inputs"][0]["shape"]],
            "threads": options.threads,
            "seconds": options.seconds,
            "autocast": setting.mixed_precision,
            "compile": not options.no_compile,
        }
        self.pytorch = subprocess.Popen(
            [sys.executable, HERE / "pytorch_step.py", json.dumps(job)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | setting.environment,
        )
        self.twin = self.ask_pytorch("prepare")
        if (parameters := self.twin["parameters"]) != summary["parameters"]:
            sys.exit(f"{model}: the twin has {parameters} parameters, not {summary['parameters']}")

    def ask_nntr(self, command: str, *flags: str) -> tuple[Any, int]:
        if self.setting.mixed_precision:
            flags += ("--set=Model.mixed_precision=true",)
        line = [self.options.build / "nntr", command, HERE / f"{self.model}.ini", "--json"]
        return run_json([*line, f"--threads={self.options.threads}", *flags], self.setting)

    def ask_pytorch(self, request: str) -> Any:
        assert self.pytorch.stdin
        assert self.pytorch.stdout
        print(request, file=self.pytorch.stdin, flush=True)
        return json.loads(self.pytorch.stdout.readline() or sys.exit("PyTorch failed"))

    def share_of_peak(self, step_ms: float, peaks: dict[str, float]) -> str:
        peak = (self.setting.mixed_precision and peaks["bf16"]) or peaks["fp32"]
        return f"{1000 * self.twin['operations'] / step_ms / peak:.0%}" if peak else "?"

    def run(self) -> tuple[float, list[str]]:
        """The speed-up, and a row of the table."""
        modes = self.ask_pytorch("choose")
        peak_probe = [self.options.build / "benchmarks/peak", str(self.options.threads)]
        peaks, _ = run_json(peak_probe, self.setting)
        ours, theirs = [], []
        for _ in range(self.options.rounds):
            report, resident = self.ask_nntr("bench", f"--seconds={self.options.seconds}")
            ours.append(report["step_ms"])
            theirs.append(self.ask_pytorch("time"))
        self.pytorch.communicate()

        details = {"backend": report["backend"], "pytorch": self.twin["version"]}
        print(self.model, details | {"ms": modes, "peak": peaks}, file=sys.stderr)
        ratios = [their_ms / our_ms for our_ms, their_ms in zip(ours, theirs, strict=True)]
        memory = report["planned_bytes"], resident, self.twin["bytes_above_import"]
        return median(ratios), [
            f"`{self.model}`",
            *(f"{median(times):.3g}" for times in (ours, theirs)),
            min(modes, key=modes.get),
            f"{median(ratios):.2f}",
            f"{min(ratios):.2f} to {max(ratios):.2f}",
            *(self.share_of_peak(median(times), peaks) for times in (ours, theirs)),
            *(f"{size / MEGABYTE:.0f}" for size in memory),
        ]


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help=f"of {', '.join(MODELS)}; by default all")
    parser.add_argument("--settings", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=1, help="for each program in a round")
    parser.add_argument(
        "--no-compile", action="store_true", help="leave out torch.compile, which takes minutes"
    )
    options = parser.parse_args()

    if options.models in ([], ["all"]):
        options.models = MODELS
    if unknown := set(options.models) - set(MODELS):
        parser.error(f"no model is named {min(unknown)}; there are {', '.join(MODELS)}")
    if min(options.rounds, options.threads) < 1:
        parser.error("--rounds and --threads must be at least 1")
    options.build = options.build.resolve()
    for program in ("nntr", "benchmarks/peak"):
        if not (options.build / program).is_file():
            parser.error(f"{program} is missing; run: ninja -C {options.build} {program}")
    return options


def main() -> None:
    options = parse_options()
    for name in options.settings:
        print(f"\n{SETTINGS[name].title}; threads: {options.threads}\n")
        print_row(COLUMNS)
        print_row(["---"] * len(COLUMNS))
        speed_ups = []
        for model in options.models:
            speed_up, row = Comparison(options, model, SETTINGS[name]).run()
            speed_ups.append(speed_up)
            print_row(row)
        print(f"\nGeometric mean of the speed-ups: {geometric_mean(speed_ups):.2f}")


if __name__ == "__main__":
    main()
