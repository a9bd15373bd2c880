#!/usr/bin/env python3
"""Makes test/fixtures/lora: for tiny models of test/fixtures/llm, a random PEFT adapter with its
logits and gradients, and the losses of training on from it. It needs torch, transformers and
peft."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import peft
import torch
import transformers

FIXTURES = Path(__file__).resolve().parents[1] / "test/fixtures"
MODELS = ["llama", "qwen2", "qwen3", "qwen3_moe", "gpt_oss", "gemma3", "gpt2"]
STEPS, LEARNING_RATE = 20, 0.003
# One row of a batch holds all of them.
SAMPLES = [
    {"prompt": "the rain in ", "completion": "Spain"},
    {"prompt": "1+2=", "completion": "three, I think"},
    {"prompt": "on", "completion": " and off"},
]


def load(name: str) -> Any:
    """In evaluation mode, since GPT-2 would otherwise drop values at random."""
    return transformers.AutoModelForCausalLM.from_pretrained(
        FIXTURES / "llm" / name, dtype=torch.float32, attn_implementation="eager"
    ).eval()


def loss_of(model: Any, tokenizer: Any) -> Any:
    """The mean over the completions' tokens, with each sample run alone."""
    losses = []
    for sample in SAMPLES:
        prompt = tokenizer.encode(sample["prompt"])
        answer = [*tokenizer.encode(sample["completion"]), tokenizer.eos_token_id]
        logits = model(torch.tensor([prompt + answer])).logits[0, len(prompt) - 1 : -1]
        losses.append(
            torch.nn.functional.cross_entropy(logits, torch.tensor(answer), reduction="none")
        )
    return torch.cat(losses).mean()


def train(model: Any, tokenizer: Any) -> list[float]:
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.Adam(weights, lr=LEARNING_RATE)
    losses = []
    for _ in range(STEPS):
        optimizer.zero_grad()
        loss = loss_of(model, tokenizer)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1)
        optimizer.step()
        losses.append(loss.item())
    return losses


def make(name: str, folder: Path) -> None:
    torch.manual_seed(0)
    source = FIXTURES / "llm" / name
    tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(source)
    modules = ["q_proj", "k_proj", "v_proj", "o_proj"]
    if name not in ["qwen3_moe", "gpt_oss"]:
        modules += ["gate_proj", "up_proj", "down_proj", "c_attn", "c_proj", "c_fc"]
    settings = {"r": 2, "lora_alpha": 3, "fan_in_fan_out": name == "gpt2"}
    config = peft.LoraConfig(target_modules=modules, init_lora_weights=False, **settings)
    model = peft.get_peft_model(load(name), config).eval()
    shutil.rmtree(folder, ignore_errors=True)
    model.save_pretrained(folder)
    (folder / "README.md").unlink()
    saved = json.loads((folder / "adapter_config.json").read_text())
    saved |= {"base_model_name_or_path": name, "target_modules": modules}
    (folder / "adapter_config.json").write_text(json.dumps(saved) + "\n")

    ids = torch.from_numpy(np.load(source / "expected.npz")["ids"]).long()
    expected = {"logits": model(ids[None]).logits[0, -4:].detach().numpy()}
    loss_of(model, tokenizer).backward()
    for key, weight in model.named_parameters():
        if weight.requires_grad:
            expected[key.replace(".default", "")] = weight.grad.numpy().copy()
    losses, full_losses = train(model, tokenizer), train(load(name), tokenizer)
    np.savez_compressed(folder / "expected.npz", losses=losses, full_losses=full_losses, **expected)


if __name__ == "__main__":
    for each in MODELS:
        make(each, FIXTURES / "lora" / each)
    (FIXTURES / "lora/samples.jsonl").write_text("".join(json.dumps(s) + "\n" for s in SAMPLES))
