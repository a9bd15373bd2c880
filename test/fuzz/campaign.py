"""Run the fuzzers in slices until each has had its CPU time since its last finding.

Corpora, findings and tallies stay in the build folder, so a run can be stopped and go on.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

PROGRAM = Path("build-asan/test/fuzz/fuzz").resolve()
FOLDER = Path("build-asan/fuzzing").resolve()
STATUS = re.compile(r"#(\d+)\s+(\w+)\s+cov: (\d+)")


@dataclass
class Tally:
    """Since the last finding, and without the time and the runs that reload the corpus."""

    cpu_seconds: float = 0
    runs: int = 0
    edges: int = 0
    reload_seconds: int = 0  # by the clock, the last time

    @classmethod
    def of(cls, parser: str) -> "Tally":
        path = FOLDER / parser / "tally.json"
        return cls(**json.loads(path.read_text())) if path.exists() else cls()

    def save(self, parser: str) -> None:
        (FOLDER / parser / "tally.json").write_text(json.dumps(asdict(self)))


def command(program: Path, parser: str, *arguments: str | Path) -> list[str | Path]:
    # Only templates and ONNX have limits that let a small file ask for much: see docs/limits.md.
    megabytes = 2048 if parser in ("template", "onnx") else 256
    caps = [f"-malloc_limit_mb={megabytes}", f"-rss_limit_mb={megabytes + 2048}"]
    return [program, f"--parser={parser}", *caps, *arguments]


def cpu_seconds(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def run_slice(parser: str, seconds: int) -> bool:
    """False if it found something."""
    folder, seeds = FOLDER / parser, FOLDER / "seeds" / parser
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    tally, log = Tally.of(parser), []
    # libFuzzer's time includes the reload, which could else fill a short slice for ever.
    seconds += tally.reload_seconds
    # -report_slow_units goes by the clock; the program has its own cap on CPU time.
    flags = [f"-max_total_time={seconds}", f"-dict={seeds}.dict", "-report_slow_units=1200"]
    flags += ["-mutate_depth=3", "-reload=0", "-print_funcs=0"]
    launch, start, first_run, last_run = time.monotonic(), None, 0, 0
    with (
        tempfile.TemporaryDirectory(dir="/dev/shm") as scratch,
        subprocess.Popen(
            command(PROGRAM, parser, *flags, "corpus", seeds),
            cwd=folder,
            env=os.environ | {"TMPDIR": scratch},
            stderr=subprocess.PIPE,
            errors="replace",
        ) as process,
    ):
        for line in process.stderr or ():
            if not (status := STATUS.match(line)):
                log.append(line)
                continue
            last_run, tally.edges = int(status[1]), int(status[3])
            if status[2] == "INITED":
                start, first_run = cpu_seconds(process.pid), last_run
                tally.reload_seconds = int(time.monotonic() - launch)
        end = cpu_seconds(process.pid)

    (folder / "log.txt").write_text("".join(log))
    if process.returncode != 0 or start is None:
        Tally().save(parser)
        print(f"{parser}: a finding; see {folder / 'log.txt'}", flush=True)
        return False
    tally.cpu_seconds += end - start
    tally.runs += last_run - first_run
    tally.save(parser)
    return True


def make_seeds() -> None:
    import seeds  # slow to load

    unfinished = FOLDER / "unfinished"
    shutil.rmtree(unfinished, ignore_errors=True)
    seeds.write_all(unfinished, PROGRAM)
    unfinished.rename(FOLDER / "seeds")


def main() -> int:
    options = argparse.ArgumentParser(prog="scripts/fuzz", description=__doc__)
    options.add_argument("parsers", nargs="*", help="by default all")
    options.add_argument("--seconds", type=int, default=600, help="of CPU time for each")
    options.add_argument("--slice", type=int, default=300, help="the seconds of one run")
    options.add_argument("--once", action="store_true", help="one slice of each at most")
    arguments = options.parse_args()
    if not (FOLDER / "seeds").exists():
        make_seeds()
    known = sorted(path.stem for path in FOLDER.glob("seeds/*.dict"))
    parsers = arguments.parsers or known
    if unknown := set(parsers) - set(known):
        options.error(f"there is no fuzzer {unknown.pop()}; there are {', '.join(known)}")

    def fill(parser: str) -> bool:
        while (missing := arguments.seconds - Tally.of(parser).cpu_seconds) > 0:
            is_clean = run_slice(parser, min(arguments.slice, int(missing) + 30))
            if arguments.once or not is_clean:
                return is_clean
        return True

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        is_clean = all(list(pool.map(fill, parsers)))
    for parser in parsers:
        tally = Tally.of(parser)
        print(
            f"{parser:12} {int(tally.cpu_seconds):5} s {tally.runs:10} runs {tally.edges:6} edges"
        )
    return 0 if is_clean else 1


if __name__ == "__main__":
    sys.exit(main())
