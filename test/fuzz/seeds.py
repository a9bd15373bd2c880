"""Small valid files for each fuzzer to start from, and words for it to insert."""

import gzip
import io
import json
import re
import struct
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from onnx_seeds import onnx_models

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "test/fixtures"
sys.path += [str(ROOT / "test/command"), str(ROOT / "test/text")]

import test_jinja  # noqa: E402
import tokenizer_kinds  # noqa: E402
from export_cases import CASES  # noqa: E402

Seeds = Iterator[str | bytes]


def file(name: str, content: str | bytes = b"", filling: int = 0) -> bytes:
    """One of an input's files: see input.h."""
    title = f"\n==> {name} +{filling} <==\n".encode()
    return title + (content.encode() if isinstance(content, str) else content)


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


TRAININGS = [
    "[optimizer] type=sgd learning_rate=0.001",
    "clip_grad_by_norm=1 [optimizer] type=adam [learningratescheduler] type=step"
    " learning_rate=0.01,0.001 iteration=1",
    "mixed_precision=true accumulation_steps=2 [optimizer] type=adamw",
    "memory_optimization=false [optimizer] type=sgd momentum=0.9 [learningratescheduler]"
    " type=exponential learning_rate=0.01 decay_rate=0.5 decay_steps=2",
]
MORE_CASES = [
    f"32; fully_connected unit=4 weight_dtype={kind}; fully_connected unit=2"
    for kind in ["fp16", "bf16", "q8_0", "q4_0"]
]


def ini_models() -> Seeds:
    cases = [case for case in CASES if not re.search(r"=log\b|; divide|; pow", case)]
    for number, case in enumerate(cases + MORE_CASES):
        shapes, *sections = re.sub(r"<\d+", "", case).split(";")
        names = ",".join(f"x{k}" for k in range(len(shapes.split())))
        words = f"[model] batch_size=2 loss=mse {TRAININGS[number % len(TRAININGS)]}"
        for k, shape in enumerate(shapes.split()):
            words += f" [x{k}] type=input input_shape={shape}"
        for k, section in enumerate(sections):
            words += f" [l{k}] type={section.strip()}"
            if k == 0 and "input_layers" not in section:
                words += f" input_layers={names}"
        yield "\n".join(words.split()) + "\n"


def ini() -> Seeds:
    yield from ini_models()
    yield (
        b"\xef\xbb\xbf# comment\r\n[Model] ; too\r\nLoss = 'cross' | Batch_Size = \\\r\n 3\r\n"
        b'[train_set]\npath = "a\\x0a\\"b"\n[Optimizer]\ntype = adam\n[in]\ntype = input\n'
        b"input_shape = 4\n[a]\nbackbone = part.ini\n[b]\nbackbone = part.ini\ntrainable = false\n"
        b"[out]\ntype = activation\nactivation = softmax\n"
    ) + file("part.ini", "[fc]\ntype = fully_connected\nunit = 4\n")


def language_models() -> Iterator[tuple[dict, dict]]:
    """The config.json and the safetensors header of each fixture, and of its variants."""
    for weights in sorted(FIXTURES.glob("llm/*/model.safetensors")):
        content = weights.read_bytes()
        header = json.loads(content[8 : 8 + struct.unpack_from("<Q", content)[0]])
        header.pop("__metadata__", None)
        config = json.loads(weights.with_name("config.json").read_text())
        variants = weights.with_name("variants.json")
        for changes in [
            {},
            *(json.loads(variants.read_text()).values() if variants.exists() else []),
        ]:
            yield config | changes, header


def safetensors() -> Seeds:
    settings = file("generation_config.json", '{"eos_token_id":[2,3],"top_k":5,"top_p":0.9}')
    settings += file(
        "tokenizer_config.json", '{"chat_template":[{"name":"default","template":"a"}]}'
    )
    for number, (config, header) in enumerate(language_models()):
        size = max(entry["data_offsets"][1] for entry in header.values())
        name = "model.safetensors" if number > 0 else "shard.safetensors"
        index = file("model.safetensors.index.json", compact({"weight_map": {"any": name}}))
        yield (
            file("config.json", compact(config))
            + file(name, compact(header), size)
            + index
            + settings
        )


def weights_bin() -> Seeds:
    for kind, layout, size, tag in [
        ("q4_0", "q4_0x4", 8 * 8 * 18, b""),
        ("q4_k", "q4_0x8", 8 * 144, b"\3\0"),
        ("q6_k", "q4_0x8", 8 * 210, b""),
    ]:
        words = f"[model] bin_layout={layout} [fc] type=fully_connected input_shape=256 unit=8"
        words += f" disable_bias=true weight_dtype={kind}"
        yield file("model.bin", tag, size) + file("model.ini", "\n".join(words.split()))
    for config, header in language_models():
        if config["model_type"] not in ("llama", "qwen3", "qwen3_moe"):
            continue
        size = sum(4 * int(np.prod(entry["shape"])) for entry in header.values())
        types = {"model_tensor_type": "FP32-FP32", "embedding_dtype": "FP32", "fsu": False}
        yield (
            file("config.json", compact(config))
            + file("nntr_config.json", compact(types | {"model_file_name": "model.bin"}))
            + file("model.bin", filling=size)
        )


def arrays(extension: str, encode: Callable[[np.ndarray], bytes], types: list[str]) -> Seeds:
    """Inputs and labels for each of the uses in data.cpp."""
    for kind in types:
        for inputs, labels in [((3, 4), (3,)), ((2, 2, 2, 3), (2, 1)), ((2, 5, 4, 3), (2, 2))]:
            if inputs[1] == 5 and kind != "u1":
                continue
            x, y = (np.arange(np.prod(s)).reshape(s) % 2 for s in (inputs, labels))
            yield encode(x.astype(kind)) + file(f"y.{extension}", encode(y.astype(kind)))


def idx() -> Seeds:
    codes = {"u1": 8, "i1": 9, ">i2": 11, ">i4": 12, ">f4": 13, ">f8": 14}

    def encode(array: np.ndarray) -> bytes:
        code = codes[array.dtype.str.lstrip("|")]
        return struct.pack(f">2xBB{array.ndim}I", code, array.ndim, *array.shape) + array.tobytes()

    yield from arrays("idx", encode, list(codes))
    yield from arrays("idx", lambda array: gzip.compress(encode(array), mtime=0), ["u1"])


def npy() -> Seeds:
    def encode(array: np.ndarray, version: int = 1) -> bytes:
        out = io.BytesIO()
        np.lib.format.write_array(out, array, (version, 0))
        return out.getvalue()

    yield from arrays("npy", encode, ["u1", "?", "<f2", "<f4", ">f8", ">i2", "<u4", "<i8"])
    yield from arrays("npy", lambda array: encode(np.asfortranarray(array), 2), ["u1", "<f4"])


def csv() -> Seeds:
    yield "1,2,3,4,0\n5,6.5,-7e1,8,2\n"
    yield '\ufeffTitle\r\n\r\na;b;c;d;y\r\n1,5;"2";3;1.000,5;cat\r\n1;2;3;4;Dog\r\n1;2;3;4;é\r\n'
    yield 'sep=|\n|0|1|2|3|4\n0|1.5|2|3|4|1\n1|1.5|"2 000"|\u22123|4|0\n'
    yield "label\tu\tv\tkind\na\t1\t2\tb\nc\t0\t1\ta\n"
    yield "label,b,A,d,c,id\n1,2,3,4,5,6\n"
    yield "kind,a,label,a\nTRUE,5%,$1,-2 €\n"
    yield b"1,2,3,4\n1,2,3,4\n1,2,3,4\n" + file("y.csv", "name\nx\ny\nz\n")
    yield gzip.compress(b"1,2,3,4,0\n", mtime=0)


def jsonl() -> Seeds:
    turns = [{"role": role, "content": "a é"} for role in ["system", "User", "assistant"]]
    records = [
        {"text": "a b\n"},
        {"Prompt": "a", "completion": "b", "n": None},
        {"messages": turns},
    ]
    yield from (json.dumps(record) for record in records)
    yield "\ufeff" + "\r\n\r\n".join(map(compact, records))
    yield json.dumps(records, indent=1)
    yield file("samples.txt", compact(records))
    yield file("samples.txt", "Plain text <|im_end|>.\n")


def gguf_vocabulary(model: str, tokens: list[str], **keys: str | int | list) -> bytes:
    def encode(value: str | int | float | list) -> tuple[int, bytes]:
        if isinstance(value, list):
            items = [encode(item) for item in value]
            return 9, struct.pack("<IQ", items[0][0], len(items)) + b"".join(i[1] for i in items)
        if isinstance(value, str):
            return 8, struct.pack("<Q", len(value.encode())) + value.encode()
        code, form = {bool: (7, "<?"), int: (5, "<i"), float: (6, "<f")}[type(value)]
        return code, struct.pack(form, value)

    entries = {"model": model, "tokens": tokens, **keys}
    content = b"GGUF" + struct.pack("<IQQ", 3, 0, len(entries))
    for key, value in entries.items():
        code, encoded = encode(value)
        content += encode(f"tokenizer.ggml.{key}")[1] + struct.pack("<I", code) + encoded
    return file("tokenizer.gguf", content)


def tokenizer() -> Seeds:
    tokens = ["<unk>", "<s>", "</s>", "a", "b", "ab", "▁", "▁a", "Ġ", "<0x20>"]
    merges = [("a", "b"), ("▁", "a")]
    text = file("text", "a ab</s>")
    settings = '{"bos_token":"<s>","added_tokens_decoder":{"12":{"content":"<t>","special":true}}}'
    for kind in tokenizer_kinds.KINDS.values():
        vocabulary = {token: number for number, token in enumerate(tokens)}
        model = tokenizer_kinds.models.BPE(
            vocabulary, merges, unk_token="<unk>", byte_fallback=kind.get("fallback", False)
        )
        built = tokenizer_kinds.Tokenizer(model)
        built.normalizer, built.pre_tokenizer = kind.get("normalizer"), kind.get("steps")
        built.add_special_tokens(["<s>"])
        built.add_tokens(kind.get("added", []))
        description = json.loads(built.to_str())
        description["post_processor"] = {
            "processors": [
                {
                    "single": [{"SpecialToken": {"id": "s"}}],
                    "special_tokens": {"s": {"tokens": ["<s>"]}},
                }
            ]
        }
        yield compact(description).encode() + file("tokenizer_config.json", settings) + text

    types = [2, 3, 4, 1, 1, 1, 1, 1, 1, 6]
    pairs = [" ".join(pair) for pair in merges]
    scores = [-float(number) for number in range(len(tokens))]
    yield gguf_vocabulary("llama", tokens, token_type=types, scores=scores, eos_token_id=2) + text
    yield gguf_vocabulary("gemma4", tokens, merges=pairs, add_space_prefix=True) + text
    yield gguf_vocabulary("gpt2", tokens, token_type=types, merges=pairs, pre="qwen2") + text


def template() -> Seeds:
    """The cases that are compared with Python's Jinja, each with the variables that it reads."""
    values = {"s": "'añb€c😀'", "xs": "[3, 1, 2]", "nil": "none", "evil": "messages[1].content"}
    values["d"] = "{'b': 1, 'A': [1.5, none, true], 'c': {'q': 'é'}}"
    expressions = (f"{{{{ [{expression}] }}}}" for expression in test_jinja.EXPRESSIONS)
    for text in filter(str.strip, [*expressions, *test_jinja.TEMPLATES]):
        used = (name for name in values if re.search(rf"\b{name}\b", text))
        yield "".join(f"{{% set {name} = {values[name]} %}}" for name in used) + text
    yield (FIXTURES / "llm/llama/chat_template.jinja").read_bytes() + file("question", "Why?")


# For each parser its seeds, and the sources whose short strings are its words.
PARSERS: dict[str, tuple[Callable[[], Seeds], list[str]]] = {
    "ini": (ini, ["layers/**/*", "optimizers/*", "graph/layer_section*", "models/settings*"]),
    "gguf": (lambda: iter(()), ["models/pretrained/gguf*", "models/model_file*"]),
    "safetensors": (safetensors, ["formats/safetensors*", "models/pretrained/config_json*"]),
    "bin": (weights_bin, ["graph/tensor_types*", "models/pretrained/causal_lm*"]),
    "idx": (idx, ["data/stored_array*"]),
    "npy": (npy, ["formats/npy*"]),
    "csv": (csv, ["data/csv*"]),
    "jsonl": (jsonl, ["models/finetune/text_samples*"]),
    "tokenizer": (tokenizer, ["text/tokenizer/*"]),
    "template": (template, ["text/jinja/*"]),
    "onnx": (onnx_models, ["formats/onnx/operators/*"]),
}


def dictionary(parser: str, patterns: list[str]) -> str:
    sources = (path for pattern in patterns for path in (ROOT / "nntrainer").glob(pattern))
    text = "".join(path.read_text() for path in sources if path.suffix in (".h", ".cpp"))
    words = set(re.findall(r'"([\w.<>|%{}()?:=;*+-]{1,40})"', text, re.ASCII))
    words.add("\\x00")  # libFuzzer refuses an empty dictionary
    if parser == "ini":
        keys = re.findall(r'Property\{\s*"(\w+)"', text)
        words |= {f"\\x0a{key}={value}\\x0a" for key in keys for value in ["2", "true"]}
    return "".join(f'"{word}"\n' for word in sorted(words))


def write_all(folder: Path, program: Path) -> None:
    """Makes `<parser>/` with the seeds, and `<parser>.dict`."""
    for parser, (seeds, patterns) in PARSERS.items():
        (folder / parser).mkdir(parents=True)
        (folder / f"{parser}.dict").write_text(dictionary(parser, patterns))
        for number, seed in enumerate(seeds()):
            # The program makes seeds of other formats from each plain .ini.
            suffix = ".ini" if parser == "ini" and isinstance(seed, str) else ""
            content = seed.encode() if isinstance(seed, str) else seed
            (folder / parser / f"{number}{suffix}").write_bytes(content)
    subprocess.run([program, f"--add-seeds={folder}"], check=True)
