"""Running a program, with its time and its peak memory."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MEBIBYTE = 1 << 20


@dataclass
class Run:
    output: str
    log: str
    seconds: float
    peak_bytes: int  # resident, mapped pages included
    cpu_seconds: float  # which other programs' load hardly changes


def cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(*command: object, variables: dict[str, str] | None = None) -> Run:
    """GNU time starts the program, since a child of Python would inherit Python's own peak."""
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as report:
        start, cpu_start = time.perf_counter(), cpu_seconds_of_children()
        result = subprocess.run(
            ["time", "--format=%M", f"--output={report.name}", *words],
            env=os.environ | (variables or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        seconds = time.perf_counter() - start
        if result.returncode != 0:
            sys.exit(f"{' '.join(words)} failed:\n{result.stderr[-2000:]}")
        cpu_seconds = cpu_seconds_of_children() - cpu_start
        return Run(result.stdout, result.stderr, seconds, int(report.read()) * 1024, cpu_seconds)
