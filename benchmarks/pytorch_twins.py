"""The models of this folder's INI files, as a PyTorch user would write them.

Each ends in logits: `cross_entropy` holds the softmax, as our loss does.
"""

from collections.abc import Callable

from torch import Tensor, nn

VOCABULARY = 5000


def conv_norm(inputs: int, outputs: int, size: int, stride: int = 1, groups: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False),
        nn.BatchNorm2d(outputs),
    )


def relu() -> nn.Module:
    return nn.ReLU(inplace=True)


def pooled_classifier(channels: int) -> nn.Module:
    return nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(channels, 10))


def mlp() -> nn.Module:
    return nn.Sequential(
        nn.Flatten(), nn.Linear(784, 512), relu(), nn.Linear(512, 256), relu(), nn.Linear(256, 10)
    )


def cnn() -> nn.Module:
    return nn.Sequential(
        *(conv_norm(1, 32, 3), relu(), nn.MaxPool2d(2)),
        *(conv_norm(32, 64, 3), relu(), nn.MaxPool2d(2)),
        *(nn.Flatten(), nn.Linear(64 * 7 * 7, 128), relu(), nn.Linear(128, 10)),
    )


class Lstm(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(VOCABULARY, 128)
        self.lstm = nn.LSTM(128, 256, num_layers=2, batch_first=True)
        self.out = nn.Linear(256, 10)

    def forward(self, tokens: Tensor) -> Tensor:
        states, _ = self.lstm(self.embed(tokens.flatten(1)))
        return self.out(states[:, -1])


class Transformer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        blocks = (
            nn.TransformerEncoderLayer(
                256, 4, 1024, dropout=0, activation="gelu", batch_first=True, norm_first=True
            )
            for _ in range(4)
        )
        self.blocks = nn.Sequential(*blocks)
        self.out = nn.Linear(256, 10)

    def forward(self, x: Tensor) -> Tensor:
        return self.out(self.blocks(x.squeeze(1)).mean(1))


def mobilenet() -> nn.Module:
    layers = [conv_norm(3, 32, 3, stride=2), relu()]
    inputs = 32
    widths = (64, 128, 128, 256, 256, 512, 512, 512)
    for outputs, stride in zip(widths, (1, 2, 1, 2, 1, 2, 1, 1), strict=True):
        layers += [conv_norm(inputs, inputs, 3, stride, groups=inputs), relu()]
        layers += [conv_norm(inputs, outputs, 1), relu()]
        inputs = outputs
    return nn.Sequential(*layers, pooled_classifier(inputs))


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.main = nn.Sequential(
            conv_norm(inputs, outputs, 3, stride), relu(), conv_norm(outputs, outputs, 3)
        )
        self.shortcut = nn.Identity() if stride == 1 else conv_norm(inputs, outputs, 1, stride)

    def forward(self, x: Tensor) -> Tensor:
        return self.main(x).add_(self.shortcut(x)).relu_()


def resnet18() -> nn.Module:
    widths = (64, 64, 64, 128, 128, 256, 256, 512, 512)
    blocks = map(ResidualBlock, widths, widths[1:])
    return nn.Sequential(conv_norm(3, 64, 3), relu(), *blocks, pooled_classifier(512))


TWINS: dict[str, Callable[[], nn.Module]] = {
    "mlp": mlp,
    "cnn": cnn,
    "lstm": Lstm,
    "transformer": Transformer,
    "mobilenet": mobilenet,
    "resnet18": resnet18,
}
