"""A brief pass of each fuzzer. scripts/fuzz runs them at length."""

import os
import subprocess
from pathlib import Path

import pytest
import seeds
from campaign import command

PROGRAM = Path(os.environ["NNTR_FUZZ"])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seeds")
    seeds.write_all(folder, PROGRAM)
    return folder


def run(parser, *arguments, cwd):
    words = command(PROGRAM, parser, *arguments)
    return subprocess.run(words, cwd=cwd, capture_output=True, text=True, errors="replace")


@pytest.mark.parametrize("parser", seeds.PARSERS)
def test_every_seed_is_read_to_the_end(parser, folder, tmp_path):
    files = sorted((folder / parser).iterdir())
    assert len(files) >= 5
    result = run(parser, "--accept-all", *files, cwd=tmp_path)
    assert result.returncode == 0, result.stderr[-3000:]


@pytest.mark.parametrize("parser", seeds.PARSERS)
def test_a_few_mutations_find_nothing(parser, folder, tmp_path):
    words = f"-dict={folder / parser}.dict"
    result = run(parser, "-seed=1", "-runs=1000", words, tmp_path, folder / parser, cwd=tmp_path)
    assert result.returncode == 0, result.stderr[-3000:]


def test_a_refusal_would_be_noticed(tmp_path):
    (tmp_path / "bad").write_text("[model")
    assert "expected [name]" in run("ini", "--accept-all", "bad", cwd=tmp_path).stderr
    assert run("ini", "bad", cwd=tmp_path).returncode == 0
