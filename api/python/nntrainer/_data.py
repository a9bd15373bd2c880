"""Turns what callers give as data into what the engine takes."""

import json
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

FilePath: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = ArrayLike | FilePath | Sequence[ArrayLike | FilePath] | Mapping[str, ArrayLike]
Texts: TypeAlias = FilePath | Iterable[str | Mapping[str, object]]
Floats: TypeAlias = NDArray[np.float32]
Shape: TypeAlias = tuple[int, ...]
NativeData: TypeAlias = tuple[list[bytes], str, list[Floats]]


@dataclass(frozen=True)
class Port:
    """An input, label or output."""

    name: str
    shape: list[int]
    holds_indices: bool

    @property
    def sample(self) -> Shape:
        """c, h, w without leading sizes of 1 in c and h, as in the command's `.npy` files."""
        shape = tuple(self.shape)
        while len(shape) > 1 and shape[0] == 1:
            shape = shape[1:]
        return shape


def path_bytes(path: FilePath) -> bytes:
    encoded = os.fsencode(path)
    if not encoded or b"\0" in encoded:
        raise ValueError(f"{path!r} is not a path")
    return encoded


def optional_path(path: FilePath | None) -> bytes | None:
    return None if path is None else path_bytes(path)


def as_numbers(given: object, what: str) -> NDArray[Any]:
    array = np.asarray(given)
    if not np.can_cast(array.dtype, np.float32, "same_kind"):
        raise TypeError(f"{what} takes real numbers, but the array holds {array.dtype}")
    return array


def as_floats(array: NDArray[Any]) -> Floats:
    """Copies only what is not contiguous, aligned float32 in this machine's byte order."""
    return np.require(array, np.float32, ["C_CONTIGUOUS", "ALIGNED"])


def without_ones(shape: Sequence[int]) -> Shape:
    return tuple(size for size in shape if size != 1)


def native_data(
    x: Data | None, y: Data | None, label: str | None, inputs: list[Port], labels: list[Port]
) -> NativeData:
    """`labels` is empty where none are needed."""
    if x is None and y is None:
        return [], label or "", []
    x_paths, y_paths = paths_in(x), paths_in(y)
    if x_paths and (y_paths or y is None):
        return x_paths + y_paths, label or "", []
    if x_paths or y_paths:
        raise TypeError("x and y are either both arrays or both files")
    if label is not None:
        raise TypeError("label names a column of a CSV file, but x is no file")

    arrays = [_input(array, port) for array, port in _by_port(x, inputs, "x")]
    if labels:
        arrays += [_label(array, port) for array, port in _by_port(y, labels, "y")]
    names = [f"the input {port.name}" for port in inputs]
    names += [f"the label of {port.name}" for port in labels]
    for name, array in zip(names, arrays, strict=True):
        if len(array) != len(arrays[0]):
            raise ValueError(
                f"{name} has {len(array)} samples, but {names[0]} has {len(arrays[0])}"
            )
    return [], "", arrays


def paths_in(given: object) -> list[bytes]:
    """Empty unless it is a path, or a list of them."""
    items = given if isinstance(given, list | tuple) else [given]
    paths = [item for item in items if isinstance(item, str | os.PathLike)]
    return [path_bytes(path) for path in paths] if len(paths) == len(items) else []


def _by_port(given: object, ports: list[Port], what: str) -> list[tuple[object, Port]]:
    names = [port.name for port in ports]
    if given is None:
        raise TypeError(f"{what} is missing; the model takes it for {', '.join(names)}")
    if isinstance(given, Mapping):
        if sorted(str(key).lower() for key in given) != sorted(name.lower() for name in names):
            raise ValueError(f"{what} has the keys {list(given)}, but the model takes {names}")
        by_name = {key.lower(): array for key, array in given.items()}
        return [(by_name[port.name.lower()], port) for port in ports]
    if len(ports) == 1:
        return [(given, ports[0])]
    if not isinstance(given, list | tuple) or len(given) != len(ports):
        raise ValueError(f"{what} must be a list or a dict with an array for each of {names}")
    return list(zip(given, ports, strict=True))


def _fits(sample: Shape, port: Port) -> bool:
    """Where one side is flat, the order of the values is not in doubt."""
    given, wanted = without_ones(sample), without_ones(port.sample)
    is_flat = len(given) <= 1 or len(wanted) <= 1
    return given == wanted or (is_flat and math.prod(given) == math.prod(wanted))


def _batch_text(sample: Shape) -> str:
    return f"(samples, {', '.join(map(str, sample))})" if sample else "(samples,)"


def _input(given: object, port: Port) -> Floats:
    what = f"the input {port.name}"
    array = as_numbers(given, what)
    channels, height, width = port.shape
    if not _fits(array.shape[1:], port) and array.shape[1:] == (height, width, channels):
        array = array.transpose(0, 3, 1, 2)
    if array.ndim == 0 or not _fits(array.shape[1:], port):
        raise ValueError(f"{what} takes {_batch_text(port.sample)}, but got {array.shape}")
    floats = as_floats(array)
    if array.dtype == np.uint8 and not port.holds_indices:
        floats /= np.float32(255)
    return floats


def _label(given: object, port: Port) -> Floats:
    what = f"the label of {port.name}"
    array = as_numbers(given, what)
    rows = without_ones(port.sample)[:-1] if port.sample[-1] > 1 else ()
    if array.ndim == 0 or not (
        _fits(array.shape[1:], port) or without_ones(array.shape[1:]) == rows
    ):
        classes = f" or class numbers as {_batch_text(rows)}" if math.prod(port.sample) > 1 else ""
        raise ValueError(f"{what} takes {_batch_text(port.sample)}{classes}, but got {array.shape}")
    return as_floats(array)


def texts_file(texts: Texts, spare: Path) -> bytes:
    """The path of a file with these texts. Those in memory are written to `spare`."""
    if isinstance(texts, str | os.PathLike):
        return path_bytes(texts)
    if isinstance(texts, Mapping):
        raise TypeError("texts are a file or a list of samples, not a single dict")
    with spare.open("w", encoding="utf-8") as file:
        for sample in texts:
            print(
                json.dumps({"text": sample} if isinstance(sample, str) else dict(sample)), file=file
            )
    return path_bytes(spare)
