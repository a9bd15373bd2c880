"""Published models say what transformers said: see scripts/record_greedy.py."""

import json

import pytest
from support import ROOT, download, json_result

CASES = json.loads((ROOT / "test/fixtures/greedy.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["prompt"])
def test_greedy_text(case):
    options = ["--prompt", case["prompt"], "--max-tokens", case["tokens"]]
    mode = "--chat" if case["chat"] else ""
    assert (
        json_result(f"generate {mode}", download(case["model"]), *options)["text"] == case["text"]
    )
