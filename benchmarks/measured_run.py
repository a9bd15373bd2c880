"""Running a program, with its time and its peak memory."""

import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MEGABYTE = 1 << 20


@dataclass
class Run:
    output: str
    log: str
    seconds: float
    peak_bytes: int  # resident, mapped pages included


def measure(*command: object) -> Run:
    """GNU time starts the program, since a child of Python would inherit Python's own peak."""
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        result = subprocess.run(
            ["time", "--format=%M", f"--output={report.name}", *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        seconds = time.perf_counter() - start
        if result.returncode != 0:
            sys.exit(f"{' '.join(words)} failed:\n{result.stderr[-2000:]}")
        return Run(result.stdout, result.stderr, seconds, int(report.read()) * 1024)
