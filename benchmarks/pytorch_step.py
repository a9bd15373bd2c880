"""PyTorch's side of compare_pytorch.py, in a process of its own for each model and setting.

It answers each line of its input with a line of JSON: "prepare" with facts about the model,
"choose" with the step's time in each mode, and "time" with that of the fastest mode.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import torch
from pytorch_twins import TWINS, VOCABULARY
from torch import nn

Step = Callable[[], None]
WARM_UP_STEPS = 2
FEWEST_STEPS = 3


def has_layer(twin: nn.Module, kind: type) -> bool:
    return any(isinstance(layer, kind) for layer in twin.modules())


def modes_for(twin: nn.Module, compiles: bool) -> list[str]:
    """Channels-last changes only convolutions, and the compiler leaves `nn.LSTM` to eager mode."""
    modes = ["eager", "channels-last"] if has_layer(twin, nn.Conv2d) else ["eager"]
    return [*modes, "compiled"] if compiles and not has_layer(twin, nn.LSTM) else modes


def random_inputs(options: argparse.Namespace) -> torch.Tensor:
    if options.model == "lstm":
        return torch.randint(VOCABULARY, options.shape)
    return torch.rand(options.shape)


def make_step(options: argparse.Namespace, mode: str) -> Step:
    torch.manual_seed(0)
    twin, inputs = TWINS[options.model](), random_inputs(options)
    labels = torch.randint(10, options.shape[:1])
    if mode != "eager" and has_layer(twin, nn.Conv2d):
        twin = twin.to(memory_format=torch.channels_last)
        inputs = inputs.to(memory_format=torch.channels_last)
    optimizer = torch.optim.Adam(twin.parameters(), lr=1e-3, fused=True)

    def eager_loss() -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=options.autocast):
            return nn.functional.cross_entropy(twin(inputs), labels)

    loss = torch.compile(eager_loss, dynamic=False) if mode == "compiled" else eager_loss

    def step() -> None:
        optimizer.zero_grad()
        loss().backward()
        optimizer.step()

    for _ in range(WARM_UP_STEPS):
        step()
    return step


def median_step_ms(step: Step, seconds: float) -> float:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while (start := time.perf_counter()) < end or len(times) < FEWEST_STEPS:
        step()
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def forward_products(layer: nn.Module, x: torch.Tensor, y: Any) -> int:
    """The multiply-adds of one layer, by the definition."""
    if isinstance(layer, nn.Linear | nn.Conv2d):
        return int(y.numel() * layer.weight[0].numel())
    if not isinstance(layer, nn.LSTM | nn.MultiheadAttention):
        return 0
    weights = sum(weight.numel() for weight in layer.parameters() if weight.dim() == 2)
    scores = 2 * x.numel() * x.size(1) if isinstance(layer, nn.MultiheadAttention) else 0
    return int(x.size(0) * x.size(1) * weights + scores)


def operations_of_step(twin: nn.Module, inputs: torch.Tensor) -> int:
    """Backward repeats each product for the weight, and for the input unless that is the data."""
    counts = []

    def count(layer: nn.Module, arguments: tuple[torch.Tensor, ...], result: Any) -> None:
        x = arguments[0]
        counts.append(2 * (2 + x.requires_grad) * forward_products(layer, x, result))

    for layer in twin.modules():
        layer.register_forward_hook(count)
    twin(inputs)
    return sum(counts)


def peak_resident_bytes() -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))


class Session:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.steps: dict[str, Step] = {}

    def prepare(self) -> dict[str, Any]:
        # Eager mode comes first, so that no other has raised the peak.
        imported = peak_resident_bytes()
        self.steps["eager"] = make_step(self.options, "eager")
        above_import = peak_resident_bytes() - imported

        twin = TWINS[self.options.model]()
        for mode in modes_for(twin, self.options.compile)[1:]:
            self.steps[mode] = make_step(self.options, mode)
        return {
            "version": torch.__version__,
            "bytes_above_import": above_import,
            "parameters": sum(weight.numel() for weight in twin.parameters()),
            "operations": operations_of_step(twin, random_inputs(self.options)),
        }

    def choose(self) -> dict[str, float]:
        seconds = self.options.seconds / 2
        times = {mode: median_step_ms(step, seconds) for mode, step in self.steps.items()}
        self.fastest = self.steps[min(times, key=times.__getitem__)]
        return times

    def time(self) -> float:
        return median_step_ms(self.fastest, self.options.seconds)


def main() -> None:
    options = argparse.Namespace(**json.loads(sys.argv[1]))
    torch.set_num_threads(options.threads)
    session = Session(options)
    for request in sys.stdin:
        print(json.dumps(getattr(session, request.strip())()), flush=True)


if __name__ == "__main__":
    main()
