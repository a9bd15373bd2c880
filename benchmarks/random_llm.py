"""GGUF files with random weights, in the shapes of published language models."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import gguf
import numpy as np
import numpy.typing as npt

WEIGHT_DEVIATION = 0.02


@dataclass(frozen=True)
class Sizes:
    architecture: str
    blocks: int
    width: int
    feed_forward: int
    heads: int
    kv_heads: int
    head_size: int
    vocabulary: int
    experts: int = 0
    experts_per_token: int = 0

    def tensors(self) -> Iterator[tuple[str, tuple[int, ...]]]:
        """The output matrix is tied to the embedding."""
        queries, keys = self.heads * self.head_size, self.kv_heads * self.head_size
        block: dict[str, tuple[int, ...]] = {
            "attn_norm": (self.width,),
            "attn_q": (queries, self.width),
            "attn_k": (keys, self.width),
            "attn_v": (keys, self.width),
            "attn_output": (self.width, queries),
            "ffn_norm": (self.width,),
        }
        if self.architecture != "llama":
            block |= {"attn_q_norm": (self.head_size,), "attn_k_norm": (self.head_size,)}
        up, down = (self.feed_forward, self.width), (self.width, self.feed_forward)
        mlp = {"ffn_gate": up, "ffn_up": up, "ffn_down": down}
        if self.experts:
            block["ffn_gate_inp"] = (self.experts, self.width)
            block |= {f"{name}_exps": (self.experts, *shape) for name, shape in mlp.items()}
        else:
            block |= mlp

        yield "token_embd.weight", (self.vocabulary, self.width)
        for index, (name, shape) in itertools.product(range(self.blocks), block.items()):
            yield f"blk.{index}.{name}.weight", shape
        yield "output_norm.weight", (self.width,)


MODELS = {
    "smollm2-135m": Sizes("llama", 30, 576, 1536, 9, 3, 64, 49152),
    "qwen3-0.6b": Sizes("qwen3", 28, 1024, 3072, 16, 8, 128, 151936),
    "moe-0.7b": Sizes("qwen3moe", 12, 1024, 512, 16, 4, 128, 49152, 32, 4),
    # A quarter of the blocks of Qwen3-30B-A3B.
    "moe-8b": Sizes("qwen3moe", 12, 2048, 768, 32, 4, 128, 151936, 128, 8),
}


def describe(writer: gguf.GGUFWriter, sizes: Sizes) -> None:
    writer.add_block_count(sizes.blocks)
    writer.add_context_length(8192)
    writer.add_embedding_length(sizes.width)
    writer.add_feed_forward_length(sizes.feed_forward)
    writer.add_head_count(sizes.heads)
    writer.add_head_count_kv(sizes.kv_heads)
    writer.add_key_length(sizes.head_size)
    writer.add_value_length(sizes.head_size)
    writer.add_layer_norm_rms_eps(1e-6)
    writer.add_rope_freq_base(1e6)
    if sizes.experts:
        writer.add_expert_count(sizes.experts)
        writer.add_expert_used_count(sizes.experts_per_token)
        writer.add_expert_feed_forward_length(sizes.feed_forward)


def add_tokenizer(writer: gguf.GGUFWriter, size: int) -> None:
    """Byte-level BPE with a merge for every token, so that it loads as slowly as a real one."""
    visible = [code for code in range(33, 256) if not 127 <= code <= 160 and code != 173]
    tokens = [chr(code) for code in [*visible, *range(256, 512 - len(visible))]]
    letters = "abcdefghijklmnopqrstuvwxyz"
    words = ("".join(word) for n in (2, 3, 4) for word in itertools.product(letters, repeat=n))
    merged = list(itertools.islice(words, size - len(tokens) - 1))
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("qwen2")
    writer.add_token_list([*tokens, *merged, "<|endoftext|>"])
    writer.add_token_types([gguf.TokenType.NORMAL] * (size - 1) + [gguf.TokenType.CONTROL])
    writer.add_token_merges([f"{word[:-1]} {word[-1]}" for word in merged])
    writer.add_bos_token_id(size - 1)
    writer.add_eos_token_id(size - 1)


def random_q4_0(random: np.random.Generator, elements: int) -> npt.NDArray[np.uint8]:
    """Levels are uniform, with a deviation of 4.6; the scale's sign cancels their mean."""
    blocks = np.frombuffer(random.bytes(elements // 32 * 18), np.uint16).reshape(-1, 9).copy()
    blocks[:, 0] = blocks[:, 0] & 0x8000 | np.float16(WEIGHT_DEVIATION / 4.6).view(np.uint16)
    return blocks.view(np.uint8)


def write_model(path: Path, sizes: Sizes, as_q4_0: bool = False) -> None:
    """Matrices are F16, or Q4_0 blocks that were never floats, which is quicker for large files."""
    types = gguf.GGMLQuantizationType
    matrix_type = types.Q4_0 if as_q4_0 else types.F16
    tensors = [
        (name, shape, types.F32 if len(shape) == 1 or "gate_inp" in name else matrix_type)
        for name, shape in sizes.tensors()
    ]
    writer = gguf.GGUFWriter(path, sizes.architecture)
    describe(writer, sizes)
    add_tokenizer(writer, sizes.vocabulary)
    for name, shape, kind in tensors:
        size = int(np.prod(gguf.quant_shape_to_byte_shape(shape, kind)))
        writer.add_tensor_info(name, shape, np.dtype(np.float32), size, kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()

    random = np.random.default_rng(0)
    for _, shape, kind in tensors:
        if len(shape) == 1:
            writer.write_tensor_data(np.ones(shape, np.float32))
        elif kind == types.Q4_0:
            writer.write_tensor_data(random_q4_0(random, int(np.prod(shape))))
        else:
            values = random.standard_normal(shape, np.float32) * WEIGHT_DEVIATION
            writer.write_tensor_data(values.astype(np.float16 if kind == types.F16 else np.float32))
    writer.close()
