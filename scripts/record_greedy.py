#!/usr/bin/env python3
"""Records what transformers generates from published models, for test/command/test_published.py."""

import json
from pathlib import Path
from typing import Any

import torch
import transformers

RECORD = Path(__file__).resolve().parents[1] / "test/fixtures/greedy.json"
NEW_TOKENS = 40
CASES = [
    ("distilbert/distilgpt2", "The capital of France is", False),
    ("distilbert/distilgpt2", "In 1905, a young clerk in Bern", False),
    ("HuggingFaceTB/SmolLM2-135M-Instruct", "def fibonacci(n):", False),
    ("HuggingFaceTB/SmolLM2-135M-Instruct", "Why is the sky blue?", True),
    ("HuggingFaceTB/SmolLM2-135M-Instruct", "What is the capital of Perú?", True),
]


def record(name: str, prompt: str, is_chat: bool) -> dict[str, Any]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    text = prompt
    if is_chat:
        messages = [{"role": "user", "content": prompt}]
        text = tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
    inputs = tokenizer(text, return_tensors="pt")
    ids = model.generate(**inputs, max_new_tokens=NEW_TOKENS, do_sample=False)[0]
    answer = tokenizer.decode(ids[inputs["input_ids"].shape[1] :], skip_special_tokens=True)
    return {"model": name, "prompt": prompt, "chat": is_chat, "tokens": NEW_TOKENS, "text": answer}


if __name__ == "__main__":
    RECORD.write_text(json.dumps([record(*case) for case in CASES], indent=1) + "\n")
