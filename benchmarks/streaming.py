#!/usr/bin/env python3
"""Generates from a 4 GB mixture of experts, freely and in a twelfth of its size. It fails unless
the tokens are the same and the peak resident memory keeps the limit."""

import argparse
import json
import sys
from pathlib import Path

from measured_run import MEBIBYTE, ROOT, measure
from random_llm import MODELS, write_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nntr", type=Path, default=ROOT / "build/nntr")
    parser.add_argument("--folder", type=Path, default=ROOT / "build", help="keeps the model")
    arguments = parser.parse_args()
    model = arguments.folder / "moe-8b-Q4_0.gguf"
    if not model.exists():
        write_model(model, MODELS["moe-8b"], as_q4_0=True)
    limit = model.stat().st_size // 12

    prompt = "The experts that a token needs are read from the file when the router asks for them."
    command = [arguments.nntr, "generate", model, "--prompt", prompt, "--max-tokens", 32]
    command += ["--temperature", 1, "--threads", 2, "--json"]
    free, bound = measure(*command), measure(*command, "--memory-limit", limit)
    print(f"file {model.stat().st_size / MEBIBYTE:.0f} MiB, limit {limit / MEBIBYTE:.0f} MiB")
    for name, run in [("free", free), ("limited", bound)]:
        print(f"{name:8} {run.peak_bytes / MEBIBYTE:5.0f} MiB {run.seconds:5.1f} s")
    tokens = json.loads(free.output)["token_ids"]
    if json.loads(bound.output)["token_ids"] != tokens or bound.peak_bytes > limit:
        sys.exit("FAILED: the tokens differ, or the limit was passed")
    print(f"the same {len(tokens)} tokens")


if __name__ == "__main__":
    main()
