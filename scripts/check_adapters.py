#!/usr/bin/env python3
"""Checks adapters against PEFT and llama.cpp on a real model, such as SmolLM2-135M-Instruct. It
needs torch, transformers and peft."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import peft
import torch
import transformers
from check_llama_cpp import QUANTISED_TOLERANCE, ROOT, Programs, output_of
from safetensors.torch import load_file

CONTEXT = 128
WEIGHTS = "adapter_model.safetensors"


def verdict(label: str, figure: float, holds: bool) -> bool:
    print(f"{label}: {figure:.6f}{'' if holds else '  FAILED'}", flush=True)
    return holds


def check_logits(programs: Programs, model: Path, adapter: Path, ids: list[int]) -> bool:
    base = transformers.AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32)
    with torch.no_grad():
        theirs = peft.PeftModel.from_pretrained(base, adapter)(torch.tensor([ids])).logits.numpy()
    data, out = programs.folder / "ids.npy", programs.folder / "logits.npy"
    np.save(data, np.array([ids]))
    output_of(programs.nntr, "predict", model, "--adapter", adapter, "--data", data, "--out", out)
    error = float(np.linalg.norm(np.load(out) - theirs) / np.linalg.norm(theirs))
    return verdict("relative error of PEFT's logits with our folder", error, error < 0.005)


def gradient_of_peft(file: Path, adapter: Path, ids: list[int]) -> dict[str, Any]:
    """transformers dequantises the file as it loads."""
    base = transformers.AutoModelForCausalLM.from_pretrained(
        file.parent, gguf_file=file.name, dtype=torch.float32
    )
    model = peft.PeftModel.from_pretrained(base, adapter, is_trainable=True)
    model(torch.tensor([ids]), labels=torch.tensor([ids])).loss.backward()
    return {
        name.replace(".default", ""): weight.grad
        for name, weight in model.named_parameters()
        if weight.requires_grad
    }


def gradient_cosine(programs: Programs, file: Path, adapter: Path, text: str, mixed: bool) -> float:
    """One step of plain SGD at rate 1 subtracts the gradient."""
    sample, after = programs.folder / "sample.txt", programs.folder / "after"
    sample.write_text(text, encoding="utf-8")
    ids = json.loads(output_of(programs.nntr, "tokenize", file, "--file", sample, "--json")[0])
    step = ["--steps", 1, "--context", len(ids) - 1, "--learning-rate", 1, "--adapter", adapter]
    step += ["--set", "optimizer.type=sgd", "--set", "model.clip_grad_by_norm=1e9"]
    step += ["--set", f"model.mixed_precision={mixed}"]
    output_of(programs.nntr, "finetune", file, "--train", sample, "--out", after, *step)
    start, end = load_file(adapter / WEIGHTS), load_file(after / WEIGHTS)
    theirs = gradient_of_peft(file, adapter, ids)
    both = [
        torch.cat([(start[name] - end[name]).flatten() for name in theirs]).double(),
        torch.cat([gradient.flatten() for gradient in theirs.values()]).double(),
    ]
    return float(torch.cosine_similarity(*both, dim=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llama_cpp", type=Path, help="the folder of llama.cpp's programs")
    parser.add_argument("model", type=Path, help="a Hugging Face folder")
    parser.add_argument("--nntr", type=Path, default=ROOT / "build/nntr")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    text = " ".join((ROOT / "LICENSE").read_text(encoding="utf-8").split())

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        programs = Programs(arguments.nntr, arguments.llama_cpp, folder, arguments.threads)
        file = programs.convert(arguments.model, "--type", "q4_0")
        as_peft, as_gguf = folder / "adapter", folder / "adapter.gguf"
        (folder / "train.txt").write_text(text[:2000], encoding="utf-8")
        tune = [arguments.nntr, "finetune", file, "--train", folder / "train.txt"]
        tune += ["--context", CONTEXT, "--threads", arguments.threads]
        output_of(*tune, "--steps", 10, "--out", as_peft)
        output_of(*tune, "--steps", 1, "--learning-rate", 0, "--adapter", as_peft, "--out", as_gguf)
        mixed, exact = (
            gradient_cosine(programs, file, as_peft, text[5000:6200], each)
            for each in (True, False)
        )
        print(f"cosine with PEFT's gradient, with 8-bit products: {mixed:.6f}")
        results = [
            verdict("the same with mixed_precision = false", exact, exact >= 0.999),
            check_logits(programs, arguments.model, as_peft, list(range(1000, 1040))),
            programs.agree("without the adapter", file, text, CONTEXT, QUANTISED_TOLERANCE),
            programs.agree("with it", file, text, CONTEXT, QUANTISED_TOLERANCE, as_gguf),
        ]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
