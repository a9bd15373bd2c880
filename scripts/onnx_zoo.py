"""Ordinary PyTorch models for scripts/check_onnx.py. All but the first are small, and untrained."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import timm
import torch
import torchvision
import transformers
from torch import nn
from torch.nn import functional


@dataclass
class Case:
    build: Callable[[], Any]
    #: The inputs for a batch of the given size.
    inputs: Callable[[int], list[Any]]
    #: Where each input has its batch, and where the output has; by default first.
    input_axes: tuple[int, ...] = (0, 0, 0)
    output_axis: int = 0


class Net(nn.Module):
    """Named parts, and a function of this module and the inputs."""

    def __init__(self, function: Callable[..., Any], **parts: Any) -> None:
        super().__init__()
        self.function = function
        for name, part in parts.items():
            setattr(self, name, part)

    def forward(self, *inputs: Any) -> Any:
        return self.function(self, *inputs)


def floats(*shape: int) -> Callable[[int], list[Any]]:
    return lambda batch: [torch.randn(batch, *shape)]


def tokens(batch: int) -> list[Any]:
    lengths = torch.randint(4, 11, (batch, 1))
    return [torch.randint(3, 50, (batch, 11)), (torch.arange(11) < lengths).long()]


def image_model(name: str, size: int = 64, **options: Any) -> Case:
    return Case(lambda: timm.create_model(name, num_classes=10, **options), floats(3, size, size))


def text_model(kind: str, attention: str = "sdpa", **sizes: Any) -> Case:
    def build() -> Any:
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=50, hidden_size=32, num_hidden_layers=2, num_attention_heads=4, **sizes
        )
        config.use_cache = False
        config.initializer_range = 0.2
        body = transformers.AutoModel.from_config(config, attn_implementation=attention)
        return Net(lambda m, ids, mask: m.body(input_ids=ids, attention_mask=mask)[0], body=body)

    return Case(build, tokens)


def sequential(shape: tuple[int, ...], build: Callable[[], list[Any]]) -> Case:
    return Case(lambda: nn.Sequential(*build()), floats(*shape))


def unet(m: Any, x: Any) -> Any:
    top = m.down(x)
    low = m.middle(functional.max_pool2d(top, 2))
    smooth = functional.interpolate(low, scale_factor=2, mode="bilinear", align_corners=True)
    return m.out(torch.cat([top, m.up(low), smooth, functional.interpolate(low, size=12)], 1))


def sentence_vector(m: Any, ids: Any, mask: Any) -> Any:
    rows = m.encoder(m.embedding(ids) + m.places, src_key_padding_mask=mask == 0)
    weights = mask.unsqueeze(-1).float()
    return functional.normalize((rows * weights).sum(1) / weights.sum(1).clamp(min=1e-9))


def hand_written_attention(m: Any, x: Any) -> Any:
    batch, length, width = x.shape
    q, k, v = (part.view(batch, length, 2, -1).transpose(1, 2) for part in m.qkv(x).chunk(3, -1))
    scores = (q @ k.transpose(-2, -1)) * k.size(-1) ** -0.5
    scores = scores.masked_fill(torch.ones(length, length).tril() == 0, float("-inf"))
    mixed = (scores.softmax(-1) @ v).transpose(1, 2).reshape(batch, length, width)
    mixed = torch.einsum("bij,bjd->bid", torch.einsum("bid,bjd->bij", x, mixed).tanh(), x)
    return m.norm(mixed).log_softmax(-1)


def encoder(**options: Any) -> Any:
    layer = nn.TransformerEncoderLayer(16, 4, 32, dropout=0, **options)
    return nn.TransformerEncoder(layer, 2, enable_nested_tensor=False)


def time_major(batch: int) -> list[Any]:
    return [torch.randn(7, batch, 16)]


CASES = {
    "resnet18": Case(
        lambda: timm.create_model("resnet18.a1_in1k", pretrained=True), floats(3, 224, 224)
    ),
    "regnet": image_model("regnety_002"),
    "squeezenet": Case(lambda: torchvision.models.squeezenet1_1(num_classes=10), floats(3, 64, 64)),
    "shufflenet": Case(
        lambda: torchvision.models.shufflenet_v2_x0_5(num_classes=10), floats(3, 64, 64)
    ),
    "torchvision_vit": Case(
        lambda: torchvision.models.VisionTransformer(32, 8, 2, 2, 16, 32, num_classes=10),
        floats(3, 32, 32),
    ),
    "mobilenet_v2": image_model("mobilenetv2_035"),
    "mobilenet_v3": image_model("mobilenetv3_small_050"),
    "efficientnet": image_model("efficientnet_b0"),
    "tf_efficientnet": image_model("tf_efficientnet_lite0"),
    "convnext": image_model("convnextv2_atto", depths=(1, 1, 1, 1), dims=(8, 16, 24, 32)),
    "densenet": image_model("densenet121", growth_rate=8, block_config=(2, 2, 2, 2)),
    "vit": image_model("vit_tiny_patch16_224", img_size=64, depth=2, embed_dim=48),
    "swin": image_model(
        "swin_tiny_patch4_window7_224",
        32,
        img_size=32,
        window_size=4,
        embed_dim=12,
        depths=(2, 2),
        num_heads=(2, 3),
    ),
    "mixer": Case(
        lambda: timm.models.MlpMixer(10, 32, num_blocks=2, embed_dim=16, patch_size=8),
        floats(3, 32, 32),
    ),
    "bert": text_model("bert", intermediate_size=64),
    "bert_eager": text_model("bert", "eager", intermediate_size=64),
    "distilbert": text_model("distilbert", hidden_dim=64),
    "roberta": text_model("roberta", intermediate_size=64),
    "albert": text_model("albert", intermediate_size=64, embedding_size=16),
    "gpt2": text_model("gpt2", bos_token_id=0, eos_token_id=0),
    "llama": text_model("llama", intermediate_size=64, num_key_value_heads=2),
    "windows": sequential(
        (3, 29, 26),
        lambda: [
            nn.Conv2d(3, 8, (3, 4), padding="same"),
            nn.PReLU(8),
            nn.MaxPool2d(3, 2, ceil_mode=True),
            nn.Conv2d(8, 8, 3, padding=1, groups=2, dilation=(2, 1), padding_mode="reflect"),
            nn.GroupNorm(2, 8),
            nn.AvgPool2d(3, 2, 1, ceil_mode=True),
            nn.ConvTranspose2d(8, 8, 3, 2, 1, output_padding=1, groups=2),
            nn.InstanceNorm2d(8, affine=True),
            nn.LeakyReLU(0.2),
            nn.MaxPool2d(2, 1, 1, dilation=2),
            nn.AvgPool2d(3, 2, 1, count_include_pad=False),
            nn.PixelShuffle(2),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(2, 4),
        ],
    ),
    "conv1d": sequential(
        (4, 40),
        lambda: [
            nn.Conv1d(4, 8, 5, 2, 2),
            nn.Mish(),
            nn.BatchNorm1d(8),
            nn.MaxPool1d(3, 2, 1),
            nn.Conv1d(8, 8, 3, padding=2, dilation=2, groups=8, padding_mode="circular"),
            nn.GELU("tanh"),
            nn.AvgPool1d(2),
            nn.ConvTranspose1d(8, 8, 4, 2),
            nn.GLU(1),
            nn.AdaptiveMaxPool1d(1),
            nn.Flatten(),
            nn.Linear(4, 6),
            nn.ELU(),
            nn.BatchNorm1d(6),
            nn.Hardtanh(),
            nn.Softmax(1),
        ],
    ),
    "unet": Case(
        lambda: Net(
            unet,
            down=nn.Sequential(nn.Conv2d(2, 4, 3, padding=1), nn.BatchNorm2d(4), nn.ReLU()),
            middle=nn.Conv2d(4, 6, 3, padding=1),
            up=nn.ConvTranspose2d(6, 4, 2, 2),
            out=nn.Conv2d(20, 3, 1),
        ),
        floats(2, 12, 12),
    ),
    "sentence": Case(
        lambda: Net(
            sentence_vector,
            embedding=nn.Embedding(50, 16),
            places=nn.Parameter(torch.randn(1, 11, 16)),
            encoder=encoder(batch_first=True, activation="gelu"),
        ),
        tokens,
    ),
    "encoder_time_major": Case(lambda: encoder(norm_first=True), time_major, (1,), 1),
    "cross_attention": Case(
        lambda: Net(
            lambda m, x: m.attention(m.queries.expand(x.size(0), -1, -1), x, x)[0],
            queries=nn.Parameter(torch.randn(1, 4, 16)),
            attention=nn.MultiheadAttention(16, 4, batch_first=True),
        ),
        floats(7, 16),
    ),
    "hand_written_attention": Case(
        lambda: Net(hand_written_attention, qkv=nn.Linear(8, 24), norm=nn.LayerNorm(8)),
        floats(5, 8),
    ),
    "lstm": Case(
        lambda: Net(
            lambda m, x: m.out(m.lstm(x)[0][:, -1]),
            lstm=nn.LSTM(6, 5, 2, batch_first=True, bidirectional=True),
            out=nn.Linear(10, 4),
        ),
        floats(7, 6),
    ),
    "lstm_states": Case(
        lambda: Net(
            lambda m, x, h, c: torch.cat(m.lstm(x, (h, c))[1]), lstm=nn.LSTM(16, 5, 4, bias=False)
        ),
        lambda batch: [*time_major(batch), torch.randn(4, batch, 5), torch.randn(4, batch, 5)],
        (1, 1, 1),
        1,
    ),
    "gru": Case(
        lambda: Net(
            lambda m, ids: m.out(torch.cat(list(m.gru(m.embedding(ids))[1][-2:]), 1)),
            embedding=nn.Embedding(50, 6),
            gru=nn.GRU(6, 5, 2, batch_first=True, bidirectional=True),
            out=nn.Linear(10, 4),
        ),
        lambda batch: tokens(batch)[:1],
    ),
    "gru_time_major": Case(
        lambda: Net(lambda m, x: m.rnn(m.gru(x)[0])[0], gru=nn.GRU(16, 5), rnn=nn.RNN(5, 4)),
        time_major,
        (1,),
        1,
    ),
}
