"""The samples in the README and the manual, as a reader would run them."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from building import BUILD, install
from support import ROOT, TIMEOUT, download

# The line before a block, its language, and its text.
BLOCK = re.compile(r"([^\n]*)\n\n```(\w*)\n(.*?)```", re.DOTALL)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return install(tmp_path_factory.mktemp("root"))


@pytest.fixture(autouse=True)
def folder(installed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("build").symlink_to(BUILD)
    monkeypatch.setenv("PATH", str(installed["bindir"]), prepend=os.pathsep)
    monkeypatch.setenv("PKG_CONFIG_PATH", str(installed["libdir"] / "pkgconfig"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(installed["libdir"]))


def blocks_of(page):
    text = (ROOT / page).read_text()
    blocks = BLOCK.findall(text.replace("```\n\n```", "```\n\n\n```"))
    assert 2 * len(blocks) == text.count("```")
    return blocks


def shell(commands, typed=""):
    result = subprocess.run(
        ["bash", "-e", "-c", commands], input=typed, capture_output=True, text=True, timeout=TIMEOUT
    )
    assert result.returncode == 0, commands + result.stderr
    return result.stdout


def follow(page):
    """Runs each block of commands, and saves any other under the name that the page gives."""
    output = ""
    for lead, language, text in blocks_of(page):
        if language == "sh":
            output += shell(text)
        else:
            [name] = re.findall(r"`([\w.]+)`:$", lead)
            Path(name).write_text(text)
    return output


def test_the_tutorial():
    output = follow("docs/tutorial.md")
    assert re.findall(r"^(\w+)\t", output, re.MULTILINE) == ["water", "light", "nothing"]
    assert "before: water\nafter: nothing\n" in output
    assert int(re.search(r"needs water: (\d+)%", output)[1]) > 90
    assert Path("run.html").exists()
    assert Path("cactus.gguf").exists()


def test_extending():
    assert follow("docs/extending.md") == "gain 2.0\n"


def readme_commands():
    """test_quickstart and CI itself run the first block, and test/python has the one in Python."""
    blocks = blocks_of("README.md")
    assert [language for _, language, _ in blocks] == ["sh"] * 4 + ["python"]
    assert re.findall(r"^\S+", blocks[0][2], re.MULTILINE) == ["scripts/quickstart", "scripts/test"]
    return [text for _, _, text in blocks[1:4]]


def test_the_readme_trains_on_the_tutorials_files():
    [(_, _, data), (_, _, ini), *_] = blocks_of("docs/tutorial.md")
    shell(data)
    Path("model.ini").write_text(ini)
    output = shell(readme_commands()[0])
    assert re.findall(r"^(\w+)\t", output, re.MULTILINE) == ["water", "light", "nothing"]


def test_the_readme_chats_and_fine_tunes():
    download("HuggingFaceTB/SmolLM2-135M-Instruct")
    _, chat, finetune = readme_commands()
    assert "Paris" in shell(chat, "What is the capital of France?\n")

    turns = [("user", "What is my cat called?"), ("assistant", "Your cat is called Zorblat.")]
    sample = {"messages": [{"role": role, "content": text} for role, text in turns]}
    Path("chats.jsonl").write_text(f"{json.dumps(sample)}\n" * 8)
    assert "cat" in shell(finetune, "What is my cat called?\n")
    assert Path("mine.gguf").exists()


@pytest.mark.parametrize(
    "page",
    [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("Applications/*/README.md")],
    ids=lambda page: str(page.relative_to(ROOT)),
)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
