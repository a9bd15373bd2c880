"""`nntr tokenize`, and our ids beside those of Hugging Face's `tokenizers`."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from support import ROOT, TIMEOUT, expect_failure, json_result, run, write

gguf = pytest.importorskip("gguf")
hub = pytest.importorskip("huggingface_hub")
tokenizers = pytest.importorskip("tokenizers")

from tokenizer_kinds import (  # noqa: E402
    CHARACTER_RULES,
    FAMILIES,
    KINDS,
    OTHERS,
    texts,
    trained,
    without_merges,
)

MANY = os.environ.get("NNTR_TOKENIZE_MANY", ROOT / "build/test/text/tokenize_many")
PUBLISHED = {
    "openai-community/gpt2": "gpt-2",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "smollm",
}
LONG_RUNS = [unit * 100_000 for unit in ["a", " ", "\n"]]


def many(*arguments: str, stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run([MANY, *arguments], input=stdin, capture_output=True, timeout=TIMEOUT)


def encode(path: str, samples: list[str], specials: str = "parsed") -> list[tuple[list, bytes]]:
    """The ids of each sample, and what they decode to."""
    result = many(specials, path, stdin=b"".join(text.encode() + b"\xff" for text in samples))
    assert result.returncode == 0, result.stderr
    lines = (line.split("|") for line in result.stdout.decode().splitlines())
    return [([*map(int, ids.split())], bytes.fromhex(decoded)) for ids, decoded in lines]


def check_ids(source: str, paths: list[str], samples: list[str], specials: str = "parsed") -> None:
    reference = tokenizers.Tokenizer.from_file(source)
    reference.encode_special_tokens = specials == "as-text"
    expected = [each.ids for each in reference.encode_batch_fast(samples, add_special_tokens=False)]
    for path in paths:
        for text, wanted, (ids, _) in zip(
            samples, expected, encode(path, samples, specials), strict=True
        ):
            if ids != wanted:
                pytest.fail(f"{path}: {text[:300]!a} gives {ids[:200]}, not {wanted[:200]}")


def export(source: str) -> dict:
    """Writes vocab.gguf, and returns its single values."""
    result = many("export", source, "vocab.gguf")
    assert result.returncode == 0, result.stderr
    fields = gguf.GGUFReader("vocab.gguf").fields.items()
    return {key.split(".")[-1]: field.contents() for key, field in fields if len(field.types) == 1}


@pytest.mark.parametrize("kind", KINDS)
def test_ids_equal_those_of_hugging_face(kind):
    write("tokenizer.json", trained(kind))
    paths = ["tokenizer.json"]
    if kind not in OTHERS:
        keys = export("tokenizer.json")
        wanted = ("gpt2", kind) if kind in FAMILIES else ("llama", "default")
        assert (keys["model"], keys["pre"]) == wanted
        paths.append("vocab.gguf")
    check_ids("tokenizer.json", paths, texts(10_000, seed=1) + LONG_RUNS)
    check_ids("tokenizer.json", paths, texts(1000, seed=2), "as-text")


@pytest.mark.parametrize("name", CHARACTER_RULES)
def test_every_character_is_classed_and_normalised_alike(name):
    rule = CHARACTER_RULES[name]
    write("tokenizer.json", without_merges(rule))
    # Most of the ideographs and private use are left out. A mark shows combining classes.
    codes = [*range(0x3500), *range(0x9F00, 0xD800), *range(0xF900, 0x20100)]
    codes += [*range(0x2B700, 0x2B800), *range(0x2EB00, 0x33500), *range(0xE0000, 0xE0200)]
    glue = "\u0334" if "normalizer" in rule else ""
    samples = [glue.join(map(chr, codes[i : i + 50])) + glue for i in range(0, len(codes), 50)]
    check_ids("tokenizer.json", ["tokenizer.json"], samples)


@pytest.mark.parametrize("model", PUBLISHED)
def test_ids_of_published_tokenizers(model):
    try:
        path = hub.hf_hub_download(model, "tokenizer.json")
    except OSError as error:
        pytest.skip(f"{model} cannot be downloaded: {error}")
    assert many("export", path, "vocab.gguf").returncode == 0
    assert PUBLISHED[model].encode() in Path("vocab.gguf").read_bytes()[:200]
    check_ids(path, [path, "vocab.gguf"], texts(10_000, seed=1) + LONG_RUNS)


@pytest.mark.parametrize("kind", ["gpt-2", "llama-bpe", "llama2", "gemma3"])
def test_decoding_gives_the_text_back(kind):
    write("tokenizer.json", trained(kind))
    # SentencePiece reads its mark as a space, and may put a space after an added token.
    samples = [text for text in texts(1000, seed=2) if "▁" not in text and "<think>" not in text]
    decoded = [text.decode() for _, text in encode("tokenizer.json", samples, "as-text")]
    assert decoded == samples


@pytest.mark.parametrize("kind", OTHERS)
def test_export_refuses_what_gguf_cannot_hold(kind):
    write("tokenizer.json", trained(kind))
    assert b"GGUF cannot hold this tokenizer" in many("export", "tokenizer.json", "x.gguf").stderr


@pytest.mark.parametrize("kind", ["gpt-2", "llama2"])
def test_both_layouts_of_merges_and_any_order_of_keys(kind):
    description = json.loads(trained(kind))
    description["model"]["merges"] = [" ".join(pair) for pair in description["model"]["merges"]]
    write("old.json", json.dumps(description, sort_keys=True, indent=2).replace("\n", "\r\n"))
    write("tokenizer.json", trained(kind))
    check_ids("tokenizer.json", ["old.json"], texts(1000, seed=2))


def test_the_command_takes_every_kind_of_path():
    write("tokenizer.json", trained("qwen2"))
    export("tokenizer.json")
    text = "\ufeffThe naïve\r\n<|im_end|>\n"
    Path("text.txt").write_bytes(text.encode())
    reference = tokenizers.Tokenizer.from_file("tokenizer.json")
    ids = reference.encode(text).ids
    for path in ["tokenizer.json", ".", "vocab.gguf"]:
        assert json_result(f"tokenize {path} --file text.txt") == ids
    assert json_result("tokenize . --text", text) == ids
    assert json_result("tokenize . --text", "") == []
    reference.encode_special_tokens = True
    assert json_result("tokenize . --no-special --text", text) == reference.encode(text).ids != ids


def test_a_line_shows_a_token_with_escapes():
    write("tokenizer.json", trained("gpt-2"))
    vocab = json.loads(trained("gpt-2"))["model"]["vocab"]
    lines = run("tokenize . --text", "\n\udcff<s>").stdout.splitlines()
    assert lines == [f'{vocab["Ċ"]}\t"\\n"', f'{vocab["ÿ"]}\t"\\xff"', '1\t"<s>"']


def test_failures_name_the_cause():
    expect_failure("tokenize . --text a", "tokenizer.json", "cannot open")
    write("tokenizer.model", "")
    expect_failure("tokenize . --text a", "tokenizer.json is missing", "tokenizer.model")
    write("tokenizer.json", trained("gpt-2"))
    expect_failure("tokenize . --file absent.txt", "absent.txt", "No such file")
    expect_failure("tokenize . --file .", "directory")
    expect_failure("tokenize model.ini --text a", "not a GGUF")
    expect_failure("tokenize .", "--file or --text", status=2)
    expect_failure("tokenize . --text a --file a.txt", "excludes", status=2)
