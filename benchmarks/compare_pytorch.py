"""Time a training step of this folder's models beside their twins in eager PyTorch.

A step is forward, backward and Adam (fused, in PyTorch) on random data, with the same batch and
threads. The programs take turns, so that a change in the machine's speed reaches both.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import torch
from pytorch_twins import TWINS, VOCABULARY

HERE = Path(__file__).resolve().parent
WARM_UP_STEPS = 2
FEWEST_STEPS = 3


def ask_nntr(options: argparse.Namespace, command: str, model: str, *flags: str) -> Any:
    line = [options.nntr, command, HERE / f"{model}.ini", f"--threads={options.threads}", "--json"]
    return json.loads(subprocess.check_output([*line, *flags]))


def make_pytorch_step(options: argparse.Namespace, model: str) -> Callable[[], None]:
    summary = ask_nntr(options, "inspect", model)
    twin = TWINS[model]()
    parameters = sum(weight.numel() for weight in twin.parameters())
    if parameters != summary["parameters"]:
        sys.exit(f"{model}: the twin has {parameters} parameters, not {summary['parameters']}")

    shape = (summary["batch_size"], *summary["inputs"][0]["shape"])
    inputs = torch.randint(VOCABULARY, shape) if model == "lstm" else torch.rand(shape)
    labels = torch.randint(10, shape[:1])
    if options.channels_last:
        twin = twin.to(memory_format=torch.channels_last)
        inputs = inputs.to(memory_format=torch.channels_last)
    optimizer = torch.optim.Adam(twin.parameters(), lr=1e-3, fused=True)

    def step() -> None:
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(twin(inputs), labels).backward()
        optimizer.step()

    return step


def median_step_ms(step: Callable[[], None], seconds: float) -> float:
    for _ in range(WARM_UP_STEPS):
        step()
    times: list[float] = []
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end or len(times) < FEWEST_STEPS:
        step()
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def compare(options: argparse.Namespace, model: str) -> str:
    step = make_pytorch_step(options, model)
    ours, theirs = [], []
    for _ in range(options.rounds):
        report = ask_nntr(options, "bench", model, f"--seconds={options.seconds}")
        ours.append(report["step_ms"])
        theirs.append(median_step_ms(step, options.seconds))
    ratios = [their_ms / our_ms for our_ms, their_ms in zip(ours, theirs, strict=True)]
    return (
        f"{model:12}{report['backend']:12}{median(ours):9.2f}{median(theirs):12.2f}"
        f"{median(ratios):9.2f}x  {min(ratios):.2f} to {max(ratios):.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "models", nargs="*", default=["mlp", "cnn"], help=f"of {', '.join(TWINS)}, or all"
    )
    parser.add_argument("--nntr", type=Path, default=HERE.parent / "build/nntr")
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=1, help="for each program in a round")
    parser.add_argument("--channels-last", action="store_true", help="PyTorch's memory format")
    options = parser.parse_args()

    models = list(TWINS) if options.models == ["all"] else options.models
    if unknown := set(models) - set(TWINS):
        parser.error(f"no model is named {min(unknown)}; there are {', '.join(TWINS)}")
    if min(options.rounds, options.threads) < 1:
        parser.error("--rounds and --threads must be at least 1")
    if not options.nntr.is_file():
        parser.error(f"{options.nntr} is missing; scripts/quickstart builds it")
    options.nntr = options.nntr.resolve()

    torch.manual_seed(0)
    torch.set_num_threads(options.threads)
    layout = ", channels-last" if options.channels_last else ""
    print(f"PyTorch {torch.__version__} (eager{layout}), threads: {options.threads}")
    print(f"{'model':12}{'kernels':12}{'nntr ms':>9}{'PyTorch ms':>12}{'speed-up':>10}  by round")
    for model in models:
        print(compare(options, model), flush=True)


if __name__ == "__main__":
    main()
