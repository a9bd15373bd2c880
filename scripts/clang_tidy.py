"""Run clang-tidy on the sources of Meson builds, many in each translation unit.

Nine tenths of its time on a single source go to the system's headers. So the sources of a folder
are included into one unit, except those whose private names clash, which form another.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# The compiler's warnings are the build's business, and g++ has flags that clang lacks.
EXTRA_FLAGS = ["-w", "-Wno-error", "-ferror-limit=0", "-fno-color-diagnostics"]
# clang-tidy wants at least one check, and this one costs nothing.
PARSE_ONLY = "--checks=-*,readability-duplicate-include"
# Programs always clash, and unused using-declarations are found in a unit's main file only.
NEEDS_OWN_UNIT = re.compile(r"^(int main\(|using [\w:]+::\w+[,;])", re.MULTILINE)
COMPILE_ERROR = re.compile(r"^(\S+?):\d+:\d+: error: .*\[clang-diagnostic-", re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    build: Path
    command: tuple[str, ...]
    sources: tuple[Path, ...] = ()

    def tidy(self, *options: str) -> subprocess.CompletedProcess[str]:
        with tempfile.TemporaryDirectory() as folder:
            # Paths must begin with ../ to match the header filter in .clang-tidy.
            root = os.path.relpath(ROOT, self.build)
            main = os.path.relpath(self.sources[0], self.build)
            if len(self.sources) > 1:
                main = f"{folder}/unit.cpp"
                names = (source.relative_to(ROOT) for source in self.sources)
                Path(main).write_text("".join(f'#include "{name}" // NOLINT\n' for name in names))
            command = [*self.command, *EXTRA_FLAGS, "-iquote", root, main]
            entry = {"directory": str(self.build), "arguments": command, "file": main}
            Path(folder, "compile_commands.json").write_text(json.dumps([entry]))
            tool = ["clang-tidy-16", "--quiet", f"--config-file={ROOT}/.clang-tidy", "-p", folder]
            return subprocess.run(
                [*tool, *options, main], cwd=self.build, capture_output=True, text=True
            )

    def without_clashes(self) -> list["Unit"]:
        if len(self.sources) == 1 or (parsed := self.tidy(PARSE_ONLY)).returncode == 0:
            return [self]
        places = {(self.build / path).resolve() for path in COMPILE_ERROR.findall(parsed.stdout)}
        moved = tuple(source for source in self.sources[1:] if source in places)
        moved = moved or self.sources[len(self.sources) // 2 :]
        kept = tuple(source for source in self.sources if source not in moved)
        return [
            unit for part in (kept, moved) for unit in replace(self, sources=part).without_clashes()
        ]


def read_commands(build: Path) -> Iterator[tuple[Path, tuple[str, ...]]]:
    """Each source of the project, and its command without the words that differ by target."""
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = (build / entry["file"]).resolve()
        words = shlex.split(entry["command"])
        flags = words[: words.index("-MD")]
        if not source.is_relative_to(build):
            yield source, tuple(flag for flag in flags if not re.fullmatch(r"-I.*\.p", flag))


def group_sources(builds: list[Path], pattern: re.Pattern[str]) -> list[Unit]:
    groups: dict[tuple[Unit, tuple[str, ...]], list[Path]] = defaultdict(list)
    seen = set()
    for build in builds:
        for source, command in read_commands(build):
            path = source.relative_to(ROOT)
            if source not in seen and pattern.search(str(path)):
                seen.add(source)
                is_alone = NEEDS_OWN_UNIT.search(source.read_text(encoding="utf-8"))
                place = path.parts if is_alone else path.parent.parts[:2]
                groups[Unit(build, command), place].append(source)
    return [replace(unit, sources=tuple(sources)) for (unit, _), sources in groups.items()]


def lint(group: Unit) -> bool:
    results = [unit.tidy() for unit in group.without_clashes()]
    for result in results:
        if result.returncode != 0:
            print(result.stdout or result.stderr, end="", flush=True)
    return all(result.returncode == 0 for result in results)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", help="only the sources whose paths match one")
    parser.add_argument(
        "--build", type=Path, action="append", required=True, help="the first with a source counts"
    )
    arguments = parser.parse_args()
    builds = [build.resolve() for build in arguments.build]
    groups = group_sources(builds, re.compile("|".join(arguments.patterns)))
    groups.sort(key=lambda group: -len(group.sources))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        is_clean = all(list(pool.map(lint, groups)))
    print(f"{sum(len(group.sources) for group in groups)} sources checked")
    return 0 if is_clean else 1


if __name__ == "__main__":
    sys.exit(main())
