"""What `meson install` gives, here in another place than its prefix."""

import os
import re

import pytest
from building import HERE, LIBRARIES, exports, install, needed, promised_exports, tool

pytestmark = pytest.mark.usefixtures("installed")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install(tmp_path_factory.mktemp("root"))


@pytest.mark.parametrize("way", ["shared", "static", "cmake", "command"])
def test_it_trains(installed, way):
    finds_its_libraries = way != "shared" and installed["prefix"].name != "usr"
    tool(
        HERE / "use-installation",
        way,
        PATH=f"{installed['bindir']}:{os.environ['PATH']}",
        PKG_CONFIG_PATH=installed["libdir"] / "pkgconfig" if way != "cmake" else "",
        CMAKE_PREFIX_PATH=installed["prefix"],
        LD_LIBRARY_PATH="" if finds_its_libraries else installed["libdir"],
    )


def test_the_man_page_and_the_completion_are_where_their_readers_look(installed):
    assert (installed["mandir"] / "man1/nntr.1").exists()
    assert (installed["datadir"] / "bash-completion/completions/nntr.bash").exists()


def test_each_header_is_installed(installed):
    sources = {path.name for path in (HERE.parents[1] / "api").glob("**/include/**/*.h")}
    assert {path.name for path in installed["includedir"].rglob("*.h")} == sources


def declarations(installed, pattern):
    """The installed headers without their comments."""
    text = "".join(path.read_text() for path in installed["includedir"].glob(pattern))
    return re.sub(r"//[^\n]*|/\*.*?\*/", "", text, flags=re.S)


def exported_names(installed, library):
    """Such as ["nntr", "Model", "train"]."""
    symbols = exports(installed["libdir"] / f"lib{library}.so.0")
    names = (re.sub(r"^[\w ]+ for ", "", symbol) for symbol in symbols)
    return [re.split(r"[(\[@]", name)[0].split("::") for name in names]


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_library_and_its_symbols_have_versions(installed, library):
    path = installed["libdir"] / f"lib{library}.so"
    assert f"soname: [lib{library}.so.0]" in tool("readelf", "--dynamic", path)
    assert len({symbol.split("@@")[1] for symbol in exports(path)}) == 1


@pytest.mark.parametrize(
    ("library", "headers"), [("nntrainer", "nntr/*.h"), ("ccapi-nntrainer", "nntrainer/*.h")]
)
def test_only_what_the_headers_declare_is_exported(installed, library, headers):
    text = declarations(installed, headers)
    scopes = set(re.findall(r"\b(?:class|struct) (\w+)[^;{]*\{", text))
    scopes |= set("::".join(re.findall(r"\bnamespace ([\w:]+)", text)).split("::"))
    functions = set(re.findall(r"(operator\S+?|~?\w+)\(", text))
    names = exported_names(installed, library)
    assert len(names) > 40
    assert not [name for name in names if set(name[:-1]) - scopes]
    assert not [name for name in names if name[-1] not in functions | scopes]


def test_all_that_our_headers_declare_is_exported(installed):
    declaration = r"^(?!.*(?:std::function<[^(]*$|return))[ \w:<>,&*]*?(~?\w+)\([^;]*\)[ a-z]*;"
    text = re.sub(r"std::function<.*?\)>", "Callback", declarations(installed, "nntr/*.h"))
    declared = set(re.findall(declaration, re.sub(r"= \{\}", "", text), re.M))
    assert {"version", "train", "encode", "register_loss"} < declared
    assert declared - {name[-1] for name in exported_names(installed, "nntrainer")} == set()


def test_the_c_library_exports_just_its_headers_functions(installed):
    declared = set(re.findall(r"\b(ml_\w+)\(", declarations(installed, "nntrainer/*.h")))
    assert {name for [name] in exported_names(installed, "capi-nntrainer")} == declared


@pytest.mark.parametrize("library", LIBRARIES)
def test_the_exports_only_grow(installed, library):
    path = installed["libdir"] / f"lib{library}.so.0"
    if "stdc++" not in needed(path) or "ELF64" not in tool("readelf", "--file-header", path):
        pytest.skip("the lists spell types as libstdc++ does on 64 bits")
    list_file = HERE / "exports" / f"{library}.txt"
    released, present = set(list_file.read_text().splitlines()), promised_exports(path)
    assert not released - present, "programs that are already built need these"
    assert not present - released, f"add these to {list_file}, from which no line may ever go"
