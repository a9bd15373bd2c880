"""Trains and runs neural networks and language models on the CPU. Start with `load`."""

from . import _native
from ._model import Model, from_ini, load
from ._native import Error
from ._reports import Epoch, Generation, Metrics, Step
from ._weights import Weights

__all__ = [
    "Epoch",
    "Error",
    "Generation",
    "Metrics",
    "Model",
    "Step",
    "Weights",
    "from_ini",
    "load",
]
__version__ = _native.version
