#!/usr/bin/env python3
"""Times language models beside ik_llama.cpp, on the same files of random weights."""

import argparse
import json
import re
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from measured_run import MEBIBYTE, ROOT, measure
from random_llm import MODELS, write_model

PROMPT, NEW, DEPTH = 512, 128, 4096
FILES = [
    "smollm2-135m-Q4_0",
    "smollm2-135m-Q6_K",
    "qwen3-0.6b-Q4_0",
    "qwen3-0.6b-Q6_K",
    "qwen3-0.6b-Q4_K_M",
    "moe-0.7b-Q4_0",
]
# Each test of the peer gets the best of these. Flash attention is on by default.
PEER_FLAGS = [[], ["-rtr"], ["-thp", "-mqkv"], ["-rtr", "-thp", "-mqkv"]]

Rates = tuple[float, float]  # tokens a second, in a prompt and when decoding


@dataclass
class Programs:
    nntr: Path
    peer: Path
    threads: int

    def ours(self, file: Path, depth: int = 0) -> tuple[Rates, int]:
        sizes = ["--prompt-tokens", PROMPT, "--new-tokens", NEW, "--depth", depth]
        run = measure(
            self.nntr, "bench", file, *sizes, "--seconds", 1, "--threads", self.threads, "--json"
        )
        result = json.loads(run.output)
        return (result["prompt_tokens_per_s"], result["decode_tokens_per_s"]), run.peak_bytes

    def theirs(self, file: Path, flags: list[str], repeats: int = 2) -> Rates:
        """The best of the repeats, since the first has yet to touch its memory."""
        options = [word for flag in flags for word in (flag, 1)]
        options += ["-t", self.threads, "-p", PROMPT, "-n", NEW, "-r", repeats, "-o", "json"]
        output = measure(self.peer / "llama-bench", "-m", file, *options).output
        samples = re.findall(r'"samples_ts": (\[.*\])', output)
        prompt, decode = (max(json.loads(each)) for each in samples)
        return prompt, decode

    def theirs_at_depth(self, file: Path, flags: list[str]) -> Rates:
        """It sweeps the context in prompts, and decodes a few tokens at each stop."""
        options = ["-t", self.threads, "-c", DEPTH + PROMPT, "-ub", PROMPT, "-n", 32, *flags]
        log = measure(self.peer / "llama-sweep-bench", "-m", file, *options).log
        last = [line for line in log.splitlines() if line.startswith("|")][-1].split("|")
        return float(last[5]), float(last[7])

    def first_token_seconds(self, file: Path, rounds: int) -> tuple[float, float]:
        """From the start of the process to its end. The peer starts soonest without flags."""
        prompt = "Once upon a time there was"
        ours = [self.nntr, "generate", file, "--prompt", prompt, "--max-tokens", 1]
        theirs = [self.peer / "llama-cli", "-m", file, "-p", prompt, "-n", 1, "-c", PROMPT]
        theirs += ["--no-warmup", "--log-disable"]
        times = [
            [measure(*command, "--threads", self.threads).seconds for command in (ours, theirs)]
            for _ in range(rounds)
        ]
        return statistics.median(t[0] for t in times), statistics.median(t[1] for t in times)


def made(name: str, folder: Path, quantize: Path) -> Path:
    model, kind = name.rsplit("-", 1)
    file, source = folder / f"{name}.gguf", folder / f"{model}-F16.gguf"
    if not file.exists():
        if not source.exists():
            write_model(source, MODELS[model])
        measure(quantize, source, file, kind)
    return file


def compare(
    ours: Callable[[], tuple[Rates, int]], theirs: list[Callable[[], Rates]], rounds: int
) -> tuple[str, int]:
    """Medians of rounds in which the programs take turns, and our peak memory."""
    results = [(ours(), [run() for run in theirs]) for _ in range(rounds)]
    cells = []
    for test in range(2):
        our_rate = statistics.median(rates[test] for (rates, _), _ in results)
        their_rate = max(
            statistics.median(peers[index][test] for _, peers in results)
            for index in range(len(theirs))
        )
        cells.append(f"{our_rate:.1f} | {their_rate:.1f} | {our_rate / their_rate:.2f}")
    return " | ".join(cells), max(peak for (_, peak), _ in results)


def report(programs: Programs, file: Path, rounds: int, at_depth: bool) -> None:
    trials = [programs.theirs(file, flags, 1) for flags in PEER_FLAGS]
    winners = {trials.index(max(trials, key=lambda rates: rates[test])) for test in range(2)}
    best = [PEER_FLAGS[index] for index in sorted(winners)]
    sizes = MODELS[file.stem.rsplit("-", 1)[0]]

    def row(depth: int, peer: Callable[[Path, list[str]], Rates], count: int) -> str:
        peers: list[Callable[[], Rates]] = [partial(peer, file, flags) for flags in best]
        rates, peak = compare(partial(programs.ours, file, depth), peers, count)
        cache = (depth + PROMPT) * sizes.blocks * sizes.kv_heads * sizes.head_size * 4
        excess = (peak - file.stat().st_size - cache) / MEBIBYTE
        return f"| {file.stem} | {depth} | {rates} | {excess:.0f} |"

    first = "{:.2f} | {:.2f}".format(*programs.first_token_seconds(file, rounds))
    flags = ", ".join(" ".join(each) or "none" for each in best)
    print(f"{row(0, programs.theirs, rounds)} {first} | {flags} |", flush=True)
    if at_depth:
        print(f"{row(DEPTH, programs.theirs_at_depth, 1)} | | |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="has llama-bench, llama-sweep-bench and llama-cli")
    parser.add_argument("quantize", type=Path, help="llama.cpp's llama-quantize")
    parser.add_argument("--files", nargs="+", choices=FILES, default=FILES)
    parser.add_argument("--at-depth", nargs="*", choices=FILES, default=[FILES[0], FILES[2]])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--nntr", type=Path, default=ROOT / "build/nntr")
    parser.add_argument("--folder", type=Path, default=ROOT / "build", help="keeps the models")
    arguments = parser.parse_args()

    programs = Programs(arguments.nntr, arguments.peer, arguments.threads)
    print(
        "| File | Depth | Prompt, tokens/s | peer | ratio | Decode, tokens/s | peer | ratio "
        "| MiB above file and cache | First token, s | peer | Peer's flags |"
    )
    for name in arguments.files:
        file = made(name, arguments.folder, arguments.quantize)
        report(programs, file, arguments.rounds, name in arguments.at_depth)


if __name__ == "__main__":
    main()
