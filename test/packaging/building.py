"""Running the tools of a build."""

import os
import re
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("NNTR_BUILD", HERE.parents[1] / "build"))
LIBRARIES = ["nntrainer", "ccapi-nntrainer", "capi-nntrainer"]


def tool(*arguments: object, **variables: object) -> str:
    result = subprocess.run(
        list(map(str, arguments)),
        env=os.environ | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def exports(library: Path) -> set[str]:
    """Demangled, as `name@@version`."""
    lines = tool("nm", "--dynamic", "--demangle", "--defined-only", library).splitlines()
    return {line.split(" ", 2)[2] for line in lines if line.split()[1] != "A"}


def needed(program: Path) -> set[str]:
    return set(re.findall(r"NEEDED.*\[lib(.*?)\.so", tool("readelf", "--dynamic", program)))
