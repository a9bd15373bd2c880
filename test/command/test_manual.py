"""The man page and the completion that the build makes from --help."""

import re
import subprocess
from pathlib import Path

import pytest
from support import NNTR, run

BUILT = Path(NNTR).resolve().parent


def flags_by_command():
    names = re.findall(r"^  (\w+)  ", run("--help").stdout, re.M)
    assert {"train", "finetune"} < set(names)
    helps = {name: run(f"{name} --help").stdout for name in names}
    return {name: re.findall(r"^  (?:-h,)?(--[\w-]+)", text, re.M) for name, text in helps.items()}


def complete(line):
    script = """source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _nntr nntr "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    arguments = [BUILT / "nntr.bash", "nntr", *line.split(" ")]
    return subprocess.check_output(["bash", "-c", script, "-", *arguments], text=True).split()


def test_the_man_page_explains_every_flag_of_every_command():
    sections = (BUILT / "nntr.1").read_text().replace(r"\-", "-").split("\n.SS nntr ")[1:]
    explained = {
        text.split()[0]: re.findall(r"\\fB(--[\w-]+)\\fR.*\n[A-Z0-9]", text) for text in sections
    }
    assert explained == flags_by_command()


def test_every_command_and_flag_completes():
    flags = flags_by_command()
    assert complete("") == [*flags, "--help", "--version"]
    assert {name: complete(f"{name} model.ini --") for name in flags} == flags


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("t", ["train", "tokenize"]),
        ("train --re", ["--resume", "--report"]),
        ("convert a b --type q4", ["q4_k", "q4_0"]),
        ("train --out m", []),  # bash then offers files
    ],
)
def test_a_start_is_completed(line, words):
    assert complete(line) == words
