#!/usr/bin/env python3
"""Measure inference of one sample beside ONNX Runtime, on the same ONNX files.

Without files, it exports timm's ResNet-18 and MobileNet v2, for which it needs torch and timm.
ONNX Runtime has all its graph optimisations. The programs take turns, so that a change in the
machine's speed reaches both.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from statistics import median

from measured_run import MEBIBYTE, ROOT, measure

MODELS = ["resnet18", "mobilenetv2_100"]


def exported(name: str, folder: Path) -> Path:
    path = folder / f"{name}.onnx"
    if not path.exists():
        import timm
        import torch

        folder.mkdir(parents=True, exist_ok=True)
        model, image = timm.create_model(name).eval(), torch.randn(1, 3, 224, 224)
        torch.onnx.export(model, (image,), path, external_data=False, verbose=False)
    return path


def runtime_ms(path: Path, threads: int, seconds: float) -> float:
    import numpy as np
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(path, options)
    random = np.random.default_rng(0)
    feed = {
        port.name: random.random([n if isinstance(n, int) else 1 for n in port.shape], np.float32)
        for port in session.get_inputs()
    }
    times: list[float] = []
    while sum(times) < seconds:
        start = time.perf_counter()
        session.run(None, feed)
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def compare(path: Path, arguments: argparse.Namespace) -> str:
    flags = [path, "--threads", arguments.threads, "--seconds", arguments.seconds]
    commands = [
        [arguments.nntr, "bench", "--infer", "--json", *flags],
        [sys.executable, __file__, "--runtime-only", *flags],
    ]
    rounds = [[measure(*command) for command in commands] for _ in range(arguments.rounds)]
    ours, theirs = ([json.loads(runs[k].output)["step_ms"] for runs in rounds] for k in (0, 1))
    ratios = [other / own for own, other in zip(ours, theirs, strict=True)]
    resident = " | ".join(f"{run.peak_bytes / MEBIBYTE:.0f}" for run in rounds[0])
    return (
        f"| {path.stem} | {median(ours):.2f} | {median(theirs):.2f} | {median(ratios):.2f} | "
        f"{min(ratios):.2f} to {max(ratios):.2f} | {resident} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="models with float inputs")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=2, help="of each turn")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--nntr", type=Path, default=ROOT / "build/nntr")
    parser.add_argument("--runtime-only", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.runtime_only:
        step_ms = runtime_ms(arguments.files[0], arguments.threads, arguments.seconds)
        print(json.dumps({"step_ms": step_ms}))
        return

    files = arguments.files or [exported(name, ROOT / "build/onnx") for name in MODELS]
    print(
        "| Model | Ours, ms | ONNX Runtime, ms | Speed-up | By round | Resident MiB: ours | Its |"
    )
    print("|---|---|---|---|---|---|---|")
    for path in files:
        print(compare(path, arguments), flush=True)


if __name__ == "__main__":
    main()
