#!/usr/bin/env python3
"""Checks that nntr and llama.cpp run each other's GGUF files with the same perplexity: a tiny file
of each architecture, and a real model in four quantised types."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# The tiny models are random, so a mistake moves their perplexity by only a few percent.
FLOAT_TOLERANCE = 0.001
QUANTISED_TOLERANCE = 0.01


def output_of(*command: object) -> tuple[str, str]:
    words = [str(word) for word in command]
    result = subprocess.run(words, capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode != 0:
        sys.exit(f"{' '.join(words)} failed:\n{result.stderr[-2000:]}")
    return result.stdout, result.stderr


@dataclass
class Programs:
    nntr: Path
    llama_cpp: Path
    folder: Path
    threads: int

    def convert(self, model: Path, *options: str) -> Path:
        file = self.folder / "ours.gguf"
        output_of(self.nntr, "convert", model, file, "--threads", self.threads, *options)
        return file

    def quantize(self, source: Path, kind: str) -> Path:
        file = self.folder / "theirs.gguf"
        output_of(self.llama_cpp / "llama-quantize", source, file, kind, self.threads)
        return file

    def agree(
        self,
        label: str,
        model: Path,
        text: str,
        context: int,
        tolerance: float,
        adapter: Path | None = None,
    ) -> bool:
        file = self.folder / "text.txt"
        file.write_text(text.strip(), encoding="utf-8")
        options = ["--file", file, "--threads", self.threads]
        result, _ = output_of(
            self.nntr,
            "perplexity",
            model,
            *options,
            *(["--adapter", adapter] if adapter else []),
            "--context",
            context,
            "--json",
        )
        ours = float(json.loads(result)["perplexity"])
        command = [self.llama_cpp / "llama-perplexity", "-m", model, *options, "-c", context]
        command += ["--lora", adapter] if adapter else []
        # It prints from a thread, and now and then exits before its last line.
        logs = ("".join(output_of(*command, "-b", context)) for _ in range(5))
        figure = next(f for log in logs for f in re.findall(r"Final estimate: PPL = (\S+)", log))
        difference = ours / float(figure) - 1
        agrees = abs(difference) < tolerance
        verdict = "" if agrees else f"  FAILED: over {tolerance:.1%}"
        print(f"{label:24} {ours:10.4f} {figure:>10} {difference:+8.3%}{verdict}", flush=True)
        return agrees


def check_tiny_models(programs: Programs, text: str) -> list[bool]:
    results = []
    for model in sorted((ROOT / "test/fixtures/llm").iterdir()):
        # llama.cpp rounds YaRN's range whatever the file says; gpt_oss_mxfp4 asks for that.
        if model.name != "gpt_oss":
            file = programs.convert(model, "--type", "f32")
            results.append(programs.agree(model.name, file, text, 32, FLOAT_TOLERANCE))
    file = programs.convert(ROOT / "test/fixtures/llm/gpt_oss_mxfp4")
    return [*results, programs.agree("  with MXFP4 kept", file, text, 32, QUANTISED_TOLERANCE)]


def check_real_model(programs: Programs, model: Path, text: str) -> list[bool]:
    results = []
    for kind in ["Q4_0", "Q6_K"]:
        file = programs.convert(model, "--type", kind)
        results.append(programs.agree(f"our {kind}", file, text, 256, QUANTISED_TOLERANCE))
    source = programs.convert(model)
    for kind in ["Q4_0", "Q4_K_M"]:
        file = programs.quantize(source, kind)
        results.append(programs.agree(f"llama.cpp's {kind}", file, text, 256, QUANTISED_TOLERANCE))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llama_cpp", type=Path, help="the folder of llama.cpp's programs")
    parser.add_argument("models", nargs="*", type=Path, help="Hugging Face folders of real models")
    parser.add_argument("--nntr", type=Path, default=ROOT / "build/nntr")
    parser.add_argument("--text", type=Path, default=ROOT / "LICENSE")
    parser.add_argument("--characters", type=int, default=12000, help="how much of it to score")
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    text = " ".join(arguments.text.read_text(encoding="utf-8").split())[: arguments.characters]

    print(f"{'':24} {'nntr':>10} {'llama.cpp':>10}")
    with tempfile.TemporaryDirectory() as folder:
        programs = Programs(arguments.nntr, arguments.llama_cpp, Path(folder), arguments.threads)
        results = check_tiny_models(programs, text[:300])
        for model in arguments.models:
            print(model)
            results += check_real_model(programs, model, text)
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
