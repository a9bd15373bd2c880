"""Seeded texts in many scripts, and small Hugging Face tokenizers trained on such texts."""

import json
import random
from functools import cache

from tokenizers import AddedToken, Regex, Tokenizer, models, trainers
from tokenizers import normalizers as norm
from tokenizers import pre_tokenizers as pre

SPECIALS = ["<unk>", "<s>", "</s>", "<|im_end|>"]

# The first and last code points of blocks, unassigned ones included.
BLOCKS = """20-7E 41-5A 61-7A 30-39 0-1F 80-FF 100-24F 2B0-2FF 300-36F 370-3FF 400-4FF 530-5FF
    600-6FF 780-8FF 900-9FF B80-D7F E00-EFF F00-10FF 1100-11FF 1200-137F 1780-18AF 1AB0-1DFF
    1E00-1FFF 2000-218F 2190-2E7F 3000-33FF 4E00-4EFF 4E00-9FFF A640-ABFF AC00-D7FF F900-FDFF
    FE00-FFFF 10000-11FFF 16000-16FEF 1D100-1EFFF 1F000-1FBFF 2EB00-323AF E0000-E01EF"""
WORDS = """the The THE of and in is ing er HelloWorld camelCase naïve résumé straße İstanbul
    привет Ελλάδα ΟΔΟΣ שלום مرحبا नमस्ते สวัสดี 你好 世界 こんにちは 안녕하세요 Việt
    's 'S 't 're 'VE 'm 'll 'd '\u017f 1 12 123 1234567 3.14 ½ ² ... !? // /* == -> <| |> <s
    \u180e \ufeff \u200d ▁ _ \u0323\u0301 e\u0301 \uac00\u11a7 \u1100\u1161\u11a8 👩\u200d🔬 🇰🇷
    <think> [MASK] <|endoftext|>"""
GAPS = [*"    \t\n\x0b\x1c\x85\xa0\u2028\u3000", "  ", "   ", "\n\n", "\r\n", " \n "]
FRAGMENTS = [*WORDS.split(), *GAPS, *SPECIALS]


@cache
def texts(count: int, seed: int) -> list[str]:
    rng = random.Random(seed)
    blocks = [[int(end, 16) for end in block.split("-")] for block in BLOCKS.split()]

    def part() -> str:
        if rng.random() < 0.7:
            return rng.choice(FRAGMENTS) * rng.choice([1, 1, 1, 1, 2, 5])
        first, last = rng.choice(blocks)
        return "".join(chr(rng.randint(first, last)) for _ in range(rng.randint(1, 5)))

    return ["".join(part() for _ in range(rng.randint(0, 12))) for _ in range(count)]


def byte_level(*steps, use_regex: bool = False):
    splits = [pre.Split(Regex(s), "isolated") if isinstance(s, str) else s for s in steps]
    return pre.Sequence([*splits, pre.ByteLevel(add_prefix_space=False, use_regex=use_regex)])


GPT2 = pre.ByteLevel(add_prefix_space=False)
CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
LLAMA3 = CONTRACTION + r"|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|" + SPACES
GPT4O = "|".join(
    [
        r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+@",
        r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*@",
        r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*",
        SPACES,
    ]
)
DEEPSEEK3 = (
    "[!\"#$%&'()*+,\\-./:;<=>?@\\[\\\\\\]^_`{|}~][A-Za-z]+|[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+|"
    " ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|\\s+(?!\\S)|\\s+"
)
MARKS = norm.Replace(" ", "▁")

# Those that llama.cpp has a name for, by that name.
FAMILIES = {
    "gpt-2": {"steps": GPT2},
    "olmo": {"steps": GPT2, "normalizer": norm.NFC()},
    "smollm": {"steps": byte_level(pre.Digits(individual_digits=True), use_regex=True)},
    "llama-bpe": {"steps": byte_level(LLAMA3), "ignore_merges": True},
    "qwen2": {"steps": byte_level(LLAMA3.replace("{1,3}", "")), "normalizer": norm.NFC()},
    "gpt-4o": {"steps": byte_level(GPT4O.replace("@", CONTRACTION + "?")), "ignore_merges": True},
    "tekken": {
        "steps": byte_level(GPT4O.replace("@", "").replace("{1,3}", "")),
        "ignore_merges": True,
    },
    "deepseek-v3": {
        "steps": byte_level(r"\p{N}{1,3}", r"[\u4E00-\u9FA5\u3040-\u309F\u30A0-\u30FF]+", DEEPSEEK3)
    },
    "falcon": {
        "steps": pre.Sequence(
            [
                pre.Punctuation("contiguous"),
                GPT2,
                pre.Digits(),
                pre.Split(Regex("[0-9][0-9][0-9]"), "isolated"),
            ]
        )
    },
}
SENTENCEPIECE = {
    "llama2": {"normalizer": norm.Sequence([norm.Prepend("▁"), MARKS]), "fallback": True},
    "mistral": {"steps": pre.Metaspace(prepend_scheme="first", split=False), "fallback": True},
    "metaspace": {"steps": pre.Metaspace(), "fallback": True},
    "gemma3": {
        "normalizer": MARKS,
        "steps": pre.Split(" ", "merged_with_previous"),
        "fallback": True,
    },
}
# Those that GGUF cannot hold.
OTHERS = {
    "prefix-space": {"steps": pre.ByteLevel(add_prefix_space=True), "normalizer": norm.NFD()},
    "unknown": {"steps": pre.Metaspace(), "normalizer": norm.NFKC(), "fallback": False},
    "rewrites": {
        "steps": GPT2,
        "normalizer": norm.Sequence(
            [norm.NFKD(), norm.Lowercase(), norm.Strip(), norm.Replace(Regex(r" {2,}|^\d"), "_")]
        ),
    },
    "behaviors": {
        "steps": byte_level(
            pre.Split(Regex(r"\n"), "removed"),
            pre.Split(Regex(r"\p{Lu}"), "merged_with_next"),
            pre.Punctuation("merged_with_previous"),
            pre.Split(Regex(r"\P{N}"), "contiguous", invert=True),
            pre.Split(Regex(r"(?=e)|\s*"), "merged_with_next", invert=True),
        )
    },
    "added-flags": {
        "normalizer": norm.Sequence([norm.NFC(), norm.Prepend("▁"), MARKS]),
        "fallback": True,
        "added": [
            AddedToken("[MASK]", lstrip=True, normalized=False),
            AddedToken("<|im_end|>", rstrip=True, normalized=False, special=True),
            AddedToken("</s>", normalized=True, special=True),
            AddedToken("the", single_word=True, normalized=False),
            AddedToken("résumé", normalized=True),
            AddedToken("<|", normalized=False),
        ],
    },
}
KINDS = FAMILIES | SENTENCEPIECE | OTHERS


# Steps whose effect on each character shows in the ids, as a split alone seldom does.
CHARACTER_RULES = {
    **{
        name: {"steps": byte_level(pre.Split(Regex(name + "+"), "removed"))}
        for name in [r"\s", r"\d", *(rf"\p{{{c}}}" for c in [*"LMNPS", "Lu", "Ll", "Lm", "Lo"])]
    },
    "Punctuation": {"steps": byte_level(pre.Punctuation("removed"))},
    "Digits": {"steps": pre.Sequence([pre.Digits(True), pre.ByteLevel(use_regex=False)])},
    **{
        name: {"steps": byte_level(), "normalizer": getattr(norm, name)()}
        for name in ["NFC", "NFKD", "Lowercase"]
    },
}


def without_merges(rule: dict) -> str:
    alphabet = sorted(pre.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({token: id for id, token in enumerate(alphabet)}, []))
    tokenizer.normalizer = rule.get("normalizer")
    tokenizer.pre_tokenizer = rule["steps"]
    return tokenizer.to_str()


@cache
def trained(name: str) -> str:
    """The text of a tokenizer.json. A kind without `fallback` is byte-level."""
    kind = KINDS[name]
    is_byte_level = "fallback" not in kind
    options = {} if is_byte_level else {"unk_token": "<unk>", "fuse_unk": True}
    tokenizer = Tokenizer(models.BPE(ignore_merges=kind.get("ignore_merges", False), **options))
    tokenizer.normalizer = kind.get("normalizer")
    tokenizer.pre_tokenizer = kind.get("steps")
    trainer = trainers.BpeTrainer(
        vocab_size=2500,
        special_tokens=SPECIALS,
        initial_alphabet=pre.ByteLevel.alphabet() if is_byte_level else [],
        limit_alphabet=400,
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts(1500, seed=0), trainer)

    description = json.loads(tokenizer.to_str())
    model = description["model"]
    # Trained merges must not build a special token, as no published tokenizer's do.
    model["merges"] = [pair for pair in model["merges"] if "".join(pair) not in SPECIALS]
    if kind.get("fallback"):
        model["byte_fallback"] = True
        for byte in range(256):
            model["vocab"][f"<0x{byte:02X}>"] = len(model["vocab"])
    if kind.get("ignore_merges"):
        model["merges"] = model["merges"][:-300]  # which leaves tokens that no merge builds
    tokenizer = Tokenizer.from_str(json.dumps(description))
    tokenizer.add_tokens(kind.get("added", [AddedToken("<think>", normalized=False)]))
    return tokenizer.to_str()
