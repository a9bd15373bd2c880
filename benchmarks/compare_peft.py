#!/usr/bin/env python3
"""Times LoRA on Qwen3-0.6B's shapes beside PEFT: rank 8 on all projections, a context of 256
and a batch of 1."""

import argparse
import json
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from measured_run import MEBIBYTE, ROOT, measure
from random_llm import MODELS

RANK, CONTEXT, THREADS = 8, 256, 2


def print_peft_steps(dtype: str, steps: int) -> None:
    import peft
    import torch
    import transformers

    sizes = MODELS["qwen3-0.6b"]
    torch.set_num_threads(THREADS)
    config = transformers.Qwen3Config(
        vocab_size=sizes.vocabulary,
        hidden_size=sizes.width,
        intermediate_size=sizes.feed_forward,
        num_hidden_layers=sizes.blocks,
        num_attention_heads=sizes.heads,
        num_key_value_heads=sizes.kv_heads,
        head_dim=sizes.head_size,
        tie_word_embeddings=True,
        use_cache=False,
    )
    base = transformers.AutoModelForCausalLM.from_config(config, dtype=getattr(torch, dtype))
    # With the adapter in the base's type, which is PEFT's faster way.
    lora = peft.LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules="all-linear")
    model = peft.get_peft_model(base, lora, autocast_adapter_dtype=False)
    optimizer = torch.optim.Adam([p for p in model.parameters() if p.requires_grad], fused=True)
    for _ in range(steps):
        ids = torch.randint(sizes.vocabulary, (1, CONTEXT))
        start = time.perf_counter()
        loss = model(ids, labels=ids).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        rate = CONTEXT / (time.perf_counter() - start)
        print(json.dumps({"loss": loss.item(), "tokens_per_s": rate}))


def report(label: str, *command: object) -> None:
    """The first step is left out of the rate, since it touches the memory."""
    run = measure(*command)
    steps = [json.loads(line) for line in run.output.splitlines()]
    rate = statistics.median(step["tokens_per_s"] for step in steps[1:])
    losses = " ".join(f"{step['loss']:.4f}" for step in steps)
    print(f"| {label} | {rate:.0f} | {run.peak_bytes / MEBIBYTE:.0f} | {losses} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="qwen3-0.6b-Q4_0.gguf, from compare_llama.py")
    parser.add_argument("--nntr", type=Path, default=ROOT / "build/nntr")
    parser.add_argument("--steps", type=int, default=4)
    parser.add_argument("--peft", nargs="*", default=["bfloat16", "float32"], help="types to run")
    parser.add_argument("--as-peft", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.as_peft:
        return print_peft_steps(arguments.as_peft, arguments.steps)

    print("| Program | Tokens/s | Peak resident, MiB | Losses |")
    with tempfile.TemporaryDirectory() as folder:
        text = Path(folder) / "text.txt"
        text.write_text("".join(random.Random(0).choices("abcdefghij ", k=40_000)))
        ours = [arguments.nntr, "finetune", arguments.model, "--train", text, "--json"]
        ours += ["--out", Path(folder) / "adapter.gguf", "--rank", RANK, "--context", CONTEXT]
        ours += ["--steps", arguments.steps, "--threads", THREADS]
        report("nntr", *ours)
        report("nntr, --memory-limit 200M", *ours, "--memory-limit", "200M")
    for dtype in arguments.peft:
        options = ["--as-peft", dtype, "--steps", arguments.steps]
        report(f"PEFT, {dtype}", sys.executable, __file__, arguments.model, *options)


if __name__ == "__main__":
    main()
