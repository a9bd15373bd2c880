"""Pretrained models against transformers, on the files of scripts/make_llm_fixtures.py."""

import json
import os
import shutil
from pathlib import Path

import gguf
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from support import ROOT, expect_failure, read, run, write

FIXTURES = ROOT / "test/fixtures/llm"
MODELS = sorted(path.name for path in FIXTURES.iterdir())
VARIANTS = [
    pytest.param(path.parent.name, variant, changes, id=f"{path.parent.name}-{variant}")
    for path in sorted(FIXTURES.glob("*/variants.json"))
    for variant, changes in json.loads(path.read_text()).items()
]
WEIGHTS = "llm/model.safetensors"
PREDICT = "predict llm --data ids.npy --out logits.npy"


def copy_model(name, variant="logits"):
    """Makes llm/ and ids.npy, and returns transformers' logits."""
    shutil.copytree(FIXTURES / name, "llm")
    expected = np.load("llm/expected.npz")
    np.save("ids.npy", expected["ids"][None])
    return expected[variant]


def read_config():
    return json.loads(read("llm/config.json"))


def configure(changes, without=()):
    config = {key: value for key, value in read_config().items() if key not in without}
    write("llm/config.json", json.dumps(config | changes))


def error_of(model, expected, options=""):
    """The relative L2 error at the worst position."""
    run(f"predict {model} --data ids.npy --out logits.npy {options}")
    difference = np.load("logits.npy").reshape(expected.shape) - expected
    return (np.linalg.norm(difference, axis=1) / np.linalg.norm(expected, axis=1)).max()


def expect_logits(model, expected, options=""):
    assert error_of(model, expected, options) < 0.005


def tensors_of(path):
    return {tensor.name: tensor for tensor in gguf.GGUFReader(path).tensors}


@pytest.mark.parametrize(
    ("name", "variant", "changes"),
    [pytest.param(name, "logits", {}, id=name) for name in MODELS] + VARIANTS,
)
def test_logits_are_those_of_transformers(name, variant, changes):
    expected = copy_model(name, variant)
    configure(changes)
    run("convert llm llm.gguf")
    # Products with MXFP4 round their inputs to 8 bits.
    exact = "--type f32" if name == "gpt_oss_mxfp4" else ""
    for model in ["llm", "llm.gguf"]:
        expect_logits(model, expected, exact)
        expect_logits(model, expected, f"{exact} --chunk 1")


@pytest.mark.parametrize(("name", "variant", "changes"), VARIANTS)
def test_each_variant_would_fail_if_it_were_ignored(name, variant, changes):
    expected = np.load(FIXTURES / name / "expected.npz")
    difference = expected[variant] - expected["logits"]
    assert np.linalg.norm(difference) > 0.02 * np.linalg.norm(expected["logits"])


@pytest.mark.parametrize("name", ["llama", "gpt2", "gpt_oss_mxfp4"])
def test_quantising_at_load_gives_what_the_converted_file_gives(name):
    expected = copy_model(name)
    assert 0.005 < error_of("llm", expected, "--type q8_0") < 0.1
    at_load = np.load("logits.npy").reshape(expected.shape)
    run("convert llm wide.gguf")
    run("convert wide.gguf narrow.gguf --type q8_0")
    expect_logits("narrow.gguf", at_load)


@pytest.mark.parametrize(
    "layout",
    [
        {"rope_theta": 500000},
        {"rope_theta": 500000.0, "rope_scaling": None},
        {"rope_theta": 500000, "rope_scaling": {"type": "linear", "factor": 1}},
        {"rope_theta": 500000, "rope_scaling": {"rope_type": "default"}},
        {"rope_theta": 500000, "rope_parameters": {"rope_type": "default"}},
        {"rope_parameters": {"rope_theta": 500000}},
        {"rope_parameters": {"full_attention": {"rope_type": "default", "rope_theta": 500000}}},
    ],
)
def test_layouts_of_the_rope_base(layout):
    expected = copy_model("llama", "plain")
    configure(layout, without=["rope_parameters"])
    expect_logits("llm", expected)


@pytest.mark.parametrize("key", ["type", "rope_type"])
@pytest.mark.parametrize("name", ["llama", "llama_biased", "qwen3", "gpt_oss"])
def test_old_layout_of_rope_scaling(name, key):
    expected = copy_model(name)
    scaling = read_config()["rope_parameters"]
    theta = scaling.pop("rope_theta")
    scaling[key] = scaling.pop("rope_type")
    configure({"rope_theta": theta, "rope_scaling": scaling}, without=["rope_parameters"])
    expect_logits("llm", expected)


@pytest.mark.parametrize("prefix", ["language_model.model.", "model.language_model."])
def test_gemma_with_vision_in_the_old_layout(prefix):
    expected = copy_model("gemma3")
    old = {
        "rope_theta": 5000,
        "rope_scaling": {"rope_type": "linear", "factor": 8},
        "rope_local_base_freq": 50,
        "sliding_window_pattern": 2,
    }
    configure(old, without=["rope_parameters", "layer_types", "tie_word_embeddings"])
    outer = {"architectures": ["Gemma3ForConditionalGeneration"], "model_type": "gemma3"}
    write("llm/config.json", json.dumps(outer | {"text_config": read_config()}))
    tensors = {prefix + name.removeprefix("model."): t for name, t in load_file(WEIGHTS).items()}
    save_file(tensors | {"vision_tower.probe": np.zeros(4, np.float16)}, WEIGHTS)
    expect_logits("llm", expected)
    assert "vision tower is left out" in run(PREDICT).stderr


def test_gpt2_as_first_published():
    """No prefix, a causal mask among the tensors, and a header that misaligns them."""
    expected = copy_model("gpt2")
    tensors = {name.removeprefix("transformer."): t for name, t in load_file(WEIGHTS).items()}
    save_file(tensors | {"h.0.attn.bias": np.ones((1, 1, 4, 4), np.float32)}, WEIGHTS)
    content = read(WEIGHTS)
    size = int.from_bytes(content[:8], "little")
    header = (size + 1).to_bytes(8, "little") + content[8 : 8 + size] + b" "
    Path(WEIGHTS).write_bytes(header + content[8 + size :])
    expect_logits("llm", expected)


def test_experts_fused_into_one_tensor():
    expected = copy_model("qwen3_moe")
    tensors = load_file(WEIGHTS)
    for block in range(2):
        scope = f"model.layers.{block}.mlp.experts"
        gate, up, down = (
            np.stack([tensors.pop(f"{scope}.{e}.{part}_proj.weight") for e in range(4)])
            for part in ["gate", "up", "down"]
        )
        tensors[f"{scope}.gate_up_proj"] = np.concatenate([gate, up], axis=1)
        tensors[f"{scope}.down_proj"] = down
    save_file(tensors, WEIGHTS)
    configure({"num_experts": 4}, without=["num_local_experts"])
    expect_logits("llm", expected)


def test_tied_heads():
    expected = copy_model("llama")
    tensors = load_file(WEIGHTS)
    table = tensors["model.embed_tokens.weight"]
    save_file(tensors | {"lm_head.weight": table.copy()}, WEIGHTS)
    expect_logits("llm", expected)
    run("convert llm llm.gguf")
    assert "output.weight" not in tensors_of("llm.gguf")

    save_file(tensors | {"lm_head.weight": -table}, WEIGHTS)
    expect_logits("llm", -expected)
    assert "differs from the embedding table" in run(PREDICT).stderr

    tensors["lm_head.weight"] = tensors.pop("model.embed_tokens.weight")
    save_file(tensors, WEIGHTS)
    expect_logits("llm", expected)


def test_llama_is_written_in_llama_cpps_conventions():
    copy_model("llama")
    run("convert llm llm.gguf")
    written = tensors_of("llm.gguf")
    halves = load_file(WEIGHTS)["model.layers.1.self_attn.k_proj.weight"].reshape(2, 2, 8, 32)
    pairs = written["blk.1.attn_k.weight"].data.reshape(2, 8, 2, 32)
    assert np.array_equal(pairs, halves.transpose(0, 2, 1, 3))
    assert written["blk.1.attn_norm.weight"].tensor_type == gguf.GGMLQuantizationType.F32
    assert written["rope_freqs.weight"].data[[0, -1]].tolist() == [1, 8]


def test_converting_says_what_llama_cpp_lacks():
    copy_model("qwen3_moe")
    assert "llama.cpp" not in run("convert llm llm.gguf").stderr
    configure({"norm_topk_prob": False})
    assert "lacks norm_topk_prob = false" in run("convert llm llm.gguf").stderr


def split_gguf(path):
    """Writes parts of ten tensors each, and returns their names."""
    reader = gguf.GGUFReader(path)
    architecture = reader.fields["general.architecture"].contents()
    writer = gguf.GGUFWriter("part.gguf", architecture, split_max_tensors=10)
    for key, field in reader.fields.items():
        if not key.startswith(("GGUF.", "general.architecture")):
            writer.add_key_value(key, field.contents(), *field.types)
    for tensor in reader.tensors:
        writer.add_tensor(tensor.name, tensor.data)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return sorted(str(part) for part in Path().glob("part-*.gguf"))


def test_split_gguf():
    expected = copy_model("qwen3")
    run("convert llm llm.gguf")
    first, second, third = split_gguf("llm.gguf")
    expect_logits(first, expected)
    run(f"convert {second} joined.gguf")
    expect_logits("joined.gguf", expected)
    os.remove(third)
    expect_failure(f"inspect {first}", third, "is missing")


def test_unfinished_downloads():
    copy_model("llama_biased")
    shard = "llm/model-00002-of-00003.safetensors"
    os.truncate(shard, os.path.getsize(shard) - 100)
    expect_failure(PREDICT, shard, "cut short")
    write(shard, "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n")
    expect_failure(PREDICT, shard, "Git LFS pointer")
    os.remove(shard)
    expect_failure(PREDICT, "model-00002-of-00003.safetensors is missing")
    os.remove("llm/model.safetensors.index.json")
    expect_failure(PREDICT, "model.safetensors.index.json is missing")
    write("llm/config.json", "")
    expect_failure(PREDICT, "config.json", "empty")
    os.remove("llm/config.json")
    expect_failure(PREDICT, "no config.json")


def test_bad_gguf_files():
    copy_model("qwen3")
    run("convert llm llm.gguf")
    content = read("llm.gguf")
    Path("cut.gguf").write_bytes(content[: len(content) // 2])
    expect_failure("inspect cut.gguf", "cut.gguf", "cut short")

    # The type follows the name, the rank and two sizes.
    name = b"blk.0.attn_q.weight"
    at = content.index(name) + len(name) + 4 + 2 * 8
    iq4_nl = gguf.GGMLQuantizationType.IQ4_NL.to_bytes(4, "little")
    Path("odd.gguf").write_bytes(content[:at] + iq4_nl + content[at + 4 :])
    expect_failure("inspect odd.gguf", "blk.0.attn_q.weight", "IQ4_NL", "not supported")


def test_bad_tensors():
    copy_model("llama")
    tensors = load_file(WEIGHTS)
    name = "model.layers.1.mlp.up_proj.weight"
    save_file(tensors | {"score.weight": tensors[name].copy()}, WEIGHTS)
    expect_failure(PREDICT, 'no place for the tensor "score.weight"')
    save_file(tensors | {name: tensors[name].astype(np.uint8)}, WEIGHTS)
    expect_failure(PREDICT, name, "u8")

    tensors[name][3, 4] = np.nan
    save_file(tensors, WEIGHTS)
    expect_failure("convert llm llm.gguf --type q8_0", "blk.1.ffn_up.weight", "NaN")
    assert not list(Path().glob("llm.gguf*"))

    os.rename(WEIGHTS, "llm/pytorch_model.bin")
    expect_failure(PREDICT, "pickled", "safetensors")
