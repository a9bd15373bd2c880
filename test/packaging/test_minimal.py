"""The minimal build, as the subproject of a program. scripts/check-minimal builds it with clang."""

import gzip
import json
import os
import shutil
import struct
from pathlib import Path

import pytest
from building import BUILD, HERE, LIBRARIES, exports, needed, tool
from support import CLASSIFIER, ROOT, blobs, expect_failure, read, run, write, write_blobs

PACKAGING = "subprojects/nntrainer/api/packaging"
SYSTEM = {"c", "m", "gcc_s", "stdc++", "pthread"}


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    parent = tmp_path_factory.mktemp("parent")
    shutil.copytree(HERE / "consumer", parent, dirs_exist_ok=True)
    (parent / "subprojects").mkdir()
    (parent / "subprojects/nntrainer").symlink_to(ROOT)
    parts = ["csv", "gzip", "images", "safetensors", "llm", "onnx"]
    flags = [f"-Dnntrainer:{part}=disabled" for part in parts]
    flags += ["-Dnntrainer:werror=true", "--force-fallback-for=nntrainer"]
    tool("meson", "setup", parent / "build", parent, *flags, CXX=f"{HERE}/reuse-objects c++")
    tool("ninja", "-C", parent / "build", NNTR_BUILD=BUILD)
    return parent / "build"


@pytest.fixture
def minimal(build, tmp_path, monkeypatch):
    """An environment in which the full build's command runs on the minimal library."""
    monkeypatch.chdir(tmp_path)
    write("model.ini", CLASSIFIER)
    write_blobs(30)
    return os.environ | {"LD_LIBRARY_PATH": str(build / PACKAGING)}


def introspect(build, what):
    return json.loads(tool("meson", "introspect", what, build))


@pytest.mark.parametrize("program", ["own", "ccapi", "capi", "capi_static"])
def test_the_parents_programs_train(build, program):
    tool(build / program, HERE / "consumer/model.ini")
    assert bool(needed(build / program) & set(LIBRARIES)) != program.endswith("static")


def test_a_subproject_builds_only_libraries(build):
    targets = introspect(build, "--targets")
    kinds = {target["type"] for target in targets if target["subproject"]}
    assert kinds == {"static library", "shared library"}


def test_the_engine_is_optimised_in_a_debug_build(build):
    commands = json.loads((build / "compile_commands.json").read_text())
    levels = {Path(entry["file"]).name: "-O2" in entry["command"] for entry in commands}
    assert (levels["own.cpp"], levels["executor.cpp"], levels["fallback.cpp"]) == (0, 1, 1)


def test_it_needs_only_four_libraries(build):
    looked_for = {dependency["name"] for dependency in introspect(build, "--dependencies")}
    assert looked_for - {"threads"} == {"eigen3", "fmt", "libxxhash"}
    assert needed(build / PACKAGING / "libnntrainer.so") - SYSTEM == {"fmt", "iniparser", "xxhash"}
    for library in LIBRARIES:  # one that is only headers would link
        assert "nlohmann" not in tool("nm", build / PACKAGING / f"lib{library}.so")


@pytest.mark.parametrize("library", LIBRARIES)
def test_it_exports_the_whole_api(build, library):
    name = f"lib{library}.so"
    missing = exports(BUILD / "api/packaging" / name) - exports(build / PACKAGING / name)
    assert not [symbol for symbol in missing if "::State" not in symbol]  # private constructors


@pytest.mark.parametrize("data", ["x.npy y.npy", "x.idx y.npy", "data.dat"])
def test_it_trains_to_the_bytes_of_a_full_build(minimal, data):
    header = struct.pack(">4B2I", 0, 0, 0x0D, 2, 30, 4)
    Path("x.idx").write_bytes(header + blobs(30)[0].astype(">f4").tobytes())
    run(f"train model.ini --train {data} --out full.gguf")
    run(f"train model.ini --train {data} --out minimal.gguf", env=minimal)
    assert read("minimal.gguf") == read("full.gguf")
    run(f"eval minimal.gguf --data {data} --type f16", env=minimal)


@pytest.mark.parametrize(
    ("line", "option"),
    [
        ("train model.ini --train data.csv", "csv"),
        ("train model.ini --train x.npy data.csv", "csv"),
        ("train model.ini --train x.gz y.npy", "gzip"),
        ("train model.ini --train .", "images"),
        ("train model.ini --train absent.npy --out model.safetensors", "safetensors"),
        ("convert model.ini model.safetensors", "safetensors"),
        ("inspect model.ini --weights any.safetensors", "safetensors"),
        ("inspect any.onnx", "onnx"),
        ("convert model.ini model.onnx", "onnx"),
        ("inspect .", "llm"),
        ("finetune model.ini --train a --out b", "llm"),
        ("tokenize . --text a", "llm"),
    ],
)
def test_what_is_left_out_names_its_option(minimal, line, option):
    for name in ["x.gz", "any.onnx", "any.safetensors"]:
        Path(name).write_bytes(gzip.compress(b"data"))
    expect_failure(line, f"-D{option}=enabled", env=minimal)
