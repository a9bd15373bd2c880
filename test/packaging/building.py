"""Running the tools of a build."""

import json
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


def install(root: Path) -> dict[str, Path]:
    """Installs under `root`, and gives the folders by the names of their options."""
    log = BUILD / "meson-logs/install-log.txt"  # `ninja uninstall` needs that of a real one
    kept = log.read_bytes() if log.exists() else None
    tags = "--tags=runtime,devel,man"
    tool("meson", "install", "-C", BUILD, "--no-rebuild", tags, "--destdir", root)
    log.unlink()
    if kept:
        log.write_bytes(kept)

    options = json.loads(tool("meson", "introspect", "--buildoptions", BUILD))
    values = {option["name"]: option["value"] for option in options}
    prefix = root / values["prefix"].lstrip("/")
    folders = {name: prefix / value for name, value in values.items() if name.endswith("dir")}
    for file in folders["libdir"].glob("pkgconfig/*.pc"):
        file.write_text(file.read_text().replace("prefix=", f"prefix={root}", 1))
    return folders | {"prefix": prefix}


def exports(library: Path) -> set[str]:
    """Demangled, as `name@@version`."""
    lines = tool("nm", "--dynamic", "--demangle", "--defined-only", library).splitlines()
    return {line.split(" ", 2)[2] for line in lines if line.split()[1] != "A"}


def needed(program: Path) -> set[str]:
    return set(re.findall(r"NEEDED.*\[lib(.*?)\.so", tool("readelf", "--dynamic", program)))


def promised_exports(library: Path) -> set[str]:
    """Those that programs must find there, whichever compiler built it and however it optimised.
    Weak ones are left out, as each program has its own, except the tables of classes whose
    destructor is in the library."""
    lines = tool("nm", "--dynamic", "--demangle", "--defined-only", library).splitlines()
    symbols = [line.replace("> >", ">>").replace("> >", ">>").split(" ", 2)[1:] for line in lines]
    strong = {name for kind, name in symbols if kind in "TDBR" and " for " not in name}
    classes = {name.split("::~")[0] for name in strong if "::~" in name}
    classes &= {name.split("@@")[0].removeprefix("vtable for ") for _, name in symbols}
    tables = {name for _, name in symbols if name.split("@@")[0].split(" for ")[-1] in classes}
    string = "std::__cxx11::basic_string<char, std::char_traits<char>, std::allocator<char>>"
    view = "std::basic_string_view<char, std::char_traits<char>>"
    return {
        name.replace(string, "std::string").replace(view, "std::string_view")
        for name in strong | tables
    }
