"""What a model tells about its work."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Metrics:
    """The mean loss, and the fraction of right answers unless the output is a plain number."""

    loss: float
    accuracy: float | None
    samples: int


@dataclass(frozen=True)
class Epoch:
    """One pass of `fit`, counted from 1. `train` scores each batch before its update."""

    epoch: int
    train: Metrics
    valid: Metrics | None
    seconds: float


@dataclass(frozen=True)
class Step:
    """One step of `finetune`, counted from 1. `valid_loss` is set where validation followed it."""

    step: int
    loss: float
    tokens_per_second: float
    valid_loss: float | None = None


@dataclass(frozen=True)
class Generation:
    """What a language model wrote. It prints as its text."""

    text: str
    token_ids: list[int]
    finish_reason: Literal["stop", "length"]

    def __str__(self) -> str:
        return self.text
