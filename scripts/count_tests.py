"""Count the single test cases of `meson test` runs, and fail if any of them failed."""

import argparse
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

Outcome = Literal["passed", "failed", "skipped"]

# CI has the shared data and the Python packages, so there only the machine excuses a skip.
EXCUSED_SKIP = re.compile(r"\b(CPU|back end|as root)\b")
MESON_OUTCOMES: dict[str, Outcome] = {"OK": "passed", "EXPECTEDFAIL": "passed", "SKIP": "skipped"}


@dataclass
class Case:
    name: str
    outcome: Outcome
    reason: str = ""


def read_cases(report: Path) -> Iterator[Case]:
    """Read the JUnit XML of GoogleTest or pytest."""
    for case in ElementTree.parse(report).iter("testcase"):
        name = f"{case.get('classname')}.{case.get('name')}"
        skip = case.find("skipped")
        if case.find("failure") is not None or case.find("error") is not None:
            yield Case(name, "failed")
        elif skip is not None:
            yield Case(name, "skipped", skip.get("message", ""))
        else:
            yield Case(name, "skipped" if case.get("status") == "notrun" else "passed")


def read_folder(build: Path) -> Iterator[Case]:
    """Read each program's cases from `<name>.xml`. A program without that file is one case."""
    logs = sorted(build.glob("meson-logs/testlog*.json"))
    if not logs:
        yield Case(f"{build}: no test ran", "failed")
    for line in (line for log in logs for line in log.read_text().split("\n") if line):
        program = json.loads(line)
        name = program["name"].split(" / ")[-1]
        outcome = MESON_OUTCOMES.get(program["result"], "failed")
        report = build / f"{name}.xml"
        cases = list(read_cases(report)) if report.exists() else []
        yield from cases
        # A program can fail after its last case, as with a leak or a crash at exit.
        if not cases or (outcome == "failed" and all(c.outcome != "failed" for c in cases)):
            yield Case(name, outcome, program.get("stdout", ""))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="Meson build folders")
    parser.add_argument("--failed-stage", action="append", default=[], help="a failure elsewhere")
    arguments = parser.parse_args()

    cases = [case for folder in arguments.folders for case in read_folder(folder)]
    cases += [Case(f"stage {stage}", "failed") for stage in arguments.failed_stage]
    for case in cases:
        unexcused = case.outcome == "skipped" and not EXCUSED_SKIP.search(case.reason)
        if unexcused and os.environ.get("CI") == "true":
            case.outcome = "failed"
            case.name += f" may not be skipped in CI: {' '.join(case.reason.split())}"
        if case.outcome == "failed":
            print("FAILED", case.name)

    counts = Counter(case.outcome for case in cases)
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return 1 if counts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
