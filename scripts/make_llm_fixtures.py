#!/usr/bin/env python3
"""Makes the tiny random language models in test/fixtures/llm, with the logits that transformers
gives for them. It needs torch and transformers; the tests that read its output need neither."""

import argparse
import json
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers
from transformers.integrations.mxfp4 import convert_moe_packed_tensors

Config = dict[str, Any]

VOCABULARY = 272
WINDOW = 6
PROMPT_TOKENS = 20
MERGES = [("t", "h"), ("th", "e"), ("Ġ", "the"), ("i", "n"), ("e", "r"), ("a", "n")]
SPECIAL_TOKENS = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
END_OF_TEXT = 256 + len(MERGES)
CHAT_TEMPLATE = (
    "{% for message in messages %}<|im_start|>{{ message.role }}\n"
    "{{ message.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)

TOKENS: Config = {
    "vocab_size": VOCABULARY,
    "bos_token_id": END_OF_TEXT,
    "eos_token_id": END_OF_TEXT,
    "pad_token_id": None,
}
SIZES: Config = TOKENS | {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 256,
}
# Heads that together are wider than the model.
WIDE_HEADS = SIZES | {"head_dim": 16}
GPT_OSS = WIDE_HEADS | {
    "num_local_experts": 4,
    "num_experts_per_tok": 2,
    "sliding_window": WINDOW,
}


def rope(kind: str, theta: float, **settings: object) -> Config:
    return {"rope_parameters": {"rope_type": kind, "rope_theta": theta, **settings}}


def yarn(theta: float, **settings: object) -> Config:
    return rope("yarn", theta, factor=4.0, original_max_position_embeddings=64, **settings)


@dataclass
class Fixture:
    model_type: str
    config: Config
    dtype: torch.dtype = torch.float16
    # Changes to config.json that need no other weights, each with logits of its own.
    variants: dict[str, Config] = field(default_factory=dict)
    shard_size: str = "1GB"
    is_mxfp4: bool = False


FIXTURES = {
    "llama": Fixture(
        "llama",
        WIDE_HEADS
        | {"tie_word_embeddings": True}
        | rope(
            "llama3",
            500.0,
            factor=8.0,
            low_freq_factor=1.0,
            high_freq_factor=4.0,
            original_max_position_embeddings=32,
        ),
        variants={"plain": rope("default", 500000.0)},
    ),
    "llama_biased": Fixture(
        "llama",
        SIZES | {"attention_bias": True, "mlp_bias": True} | rope("linear", 100.0, factor=2.0),
        torch.bfloat16,
        shard_size="30KB",
    ),
    "qwen2": Fixture(
        "qwen2",
        SIZES | {"tie_word_embeddings": True} | rope("default", 1000.0),
        torch.bfloat16,
        variants={
            "window": {
                "use_sliding_window": True,
                "sliding_window": WINDOW,
                "max_window_layers": 1,
                "layer_types": None,
            }
        },
    ),
    "qwen3": Fixture(
        "qwen3",
        WIDE_HEADS | yarn(1000.0),
        variants={"yarn_options": yarn(1000.0, attention_factor=1.5, beta_fast=4, beta_slow=0.5)},
    ),
    "qwen3_moe": Fixture(
        "qwen3_moe",
        WIDE_HEADS
        | {"num_experts": 4, "num_experts_per_tok": 2, "moe_intermediate_size": 32}
        | {"norm_topk_prob": True}
        | rope("default", 1000.0),
        variants={"unnormalized": {"norm_topk_prob": False}},
    ),
    "gpt_oss": Fixture(
        "gpt_oss",
        GPT_OSS | {"intermediate_size": 24} | yarn(1000.0, truncate=False),
        variants={"low_limit": {"swiglu_limit": 1.0}},
    ),
    "gpt_oss_mxfp4": Fixture(
        "gpt_oss", GPT_OSS | yarn(1000.0, truncate=True), torch.bfloat16, is_mxfp4=True
    ),
    "gemma3": Fixture(
        "gemma3_text",
        WIDE_HEADS
        | {
            "num_hidden_layers": 3,
            "sliding_window": WINDOW,
            "layer_types": ["sliding_attention", "full_attention", "sliding_attention"],
            "query_pre_attn_scalar": 9,
            "rope_parameters": {
                "full_attention": {"rope_type": "linear", "rope_theta": 5000.0, "factor": 8.0},
                "sliding_attention": {"rope_type": "default", "rope_theta": 50.0},
            },
        },
        variants={
            "irregular": {"layer_types": ["full_attention", "sliding_attention", "full_attention"]}
        },
    ),
    "gpt2": Fixture(
        "gpt2",
        TOKENS | {"n_embd": 32, "n_inner": 64, "n_layer": 2, "n_head": 4, "n_positions": 64},
        torch.float32,
    ),
}


def randomize(model: Any) -> None:
    """Fresh models have norms of one, biases of zero and flat attention, which hide mistakes."""
    for name, weight in model.named_parameters():
        if name.endswith(("bias", "sinks")):
            weight.normal_(0, 0.5)
        elif weight.dim() == 1:
            weight.normal_(0 if model.config.model_type == "gemma3_text" else 1, 0.3)
        else:
            weight.normal_(0, 0.2)


def store_experts_as_mxfp4(folder: Path) -> None:
    tensors = load_file(folder / "model.safetensors")
    for name in [name for name in tensors if name.endswith(("gate_up_proj", "down_proj"))]:
        experts, inputs, outputs = tensors.pop(name).shape
        shape = (experts, outputs, inputs // 32)
        tensors[name + "_blocks"] = torch.randint(256, (*shape, 16), dtype=torch.uint8)
        tensors[name + "_scales"] = torch.randint(122, 125, shape, dtype=torch.uint8)
    save_file(tensors, folder / "model.safetensors")


def reference_logits(folder: Path, changes: Config, ids: Any, is_mxfp4: bool) -> Any:
    settings = json.loads((folder / "config.json").read_text()) | changes
    config = transformers.AutoConfig.for_model(**settings)
    options = {"dtype": torch.float32, "attn_implementation": "eager"}
    if is_mxfp4:
        # Loading MXFP4 as a whole would need a GPU or more packages.
        tensors = load_file(folder / "model.safetensors")
        for name in [name.removesuffix("_blocks") for name in tensors if name.endswith("_blocks")]:
            parts = tensors.pop(name + "_blocks"), tensors.pop(name + "_scales")
            tensors[name] = convert_moe_packed_tensors(*parts, dtype=torch.float32)
        model = transformers.AutoModelForCausalLM.from_config(config, **options)
        model.load_state_dict(tensors)
    else:
        model = transformers.AutoModelForCausalLM.from_pretrained(folder, config=config, **options)
    return model.eval()(ids[None]).logits[0].numpy()


def write_tokenizer(folder: Path) -> None:
    """Smaller than the model's vocabulary, as real ones are."""
    tokens = sorted(pre_tokenizers.ByteLevel.alphabet()) + ["".join(pair) for pair in MERGES]
    tokenizer = Tokenizer(models.BPE({token: id for id, token in enumerate(tokens)}, MERGES))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(SPECIAL_TOKENS)
    tokenizer.save(str(folder / "tokenizer.json"), pretty=False)
    ends = {"bos_token": SPECIAL_TOKENS[0], "eos_token": SPECIAL_TOKENS[2]}
    write_json(folder / "tokenizer_config.json", ends)
    (folder / "chat_template.jinja").write_text(CHAT_TEMPLATE)


def write_json(path: Path, content: Config) -> None:
    path.write_text(json.dumps(content, indent=2) + "\n")


def make(folder: Path, fixture: Fixture) -> None:
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(fixture.model_type, **fixture.config)
    model = transformers.AutoModelForCausalLM.from_config(config)
    randomize(model)
    shutil.rmtree(folder, ignore_errors=True)
    model.to(fixture.dtype).save_pretrained(folder, max_shard_size=fixture.shard_size)
    if fixture.is_mxfp4:
        store_experts_as_mxfp4(folder)
    write_tokenizer(folder)

    ids = torch.randint(VOCABULARY, (PROMPT_TOKENS,))
    logits = {
        name: reference_logits(folder, changes, ids, fixture.is_mxfp4)
        for name, changes in {"logits": {}, **fixture.variants}.items()
    }
    np.savez(folder / "expected.npz", ids=ids.numpy().astype(np.int32), **logits)
    if fixture.variants:
        write_json(folder / "variants.json", fixture.variants)
    if fixture.is_mxfp4:
        settings = json.loads((folder / "config.json").read_text())
        settings["quantization_config"] = {"quant_method": "mxfp4"}
        write_json(folder / "config.json", settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = Path(__file__).resolve().parents[1] / "test/fixtures/llm"
    parser.add_argument("folder", nargs="?", type=Path, default=default)
    folder = parser.parse_args().folder
    with torch.no_grad():
        for name, fixture in FIXTURES.items():
            make(folder / name, fixture)


if __name__ == "__main__":
    main()
