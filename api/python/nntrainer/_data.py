"""Turns what callers give as data into what the engine takes."""

import json
import math
import numbers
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
    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        raise ValueError(f"{what} has masked values; fill them, or leave their samples out")
    array = np.asarray(given)
    if array.dtype == object:  # as from a table with columns of several types
        for kind in set(map(type, array.flat)):
            if not issubclass(kind, numbers.Real | np.bool_):
                raise TypeError(f"{what} takes real numbers, but the array holds {kind.__name__}")
        array = array.astype(np.float32)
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
    x_paths, y_paths = paths_in(x), paths_in(y)
    if x_paths and (y_paths or y is None):
        return x_paths + y_paths, label or "", []
    if x_paths or y_paths:
        raise TypeError("x and y are either both arrays or both files, and arrays hold numbers")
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
    # Of an ONNX input with more axes than c, h and w, the first ones are merged.
    if len(sample) > 3 and [math.prod(sample[:-2]), *sample[-2:]] == port.shape:
        return True
    given, wanted = without_ones(sample), without_ones(port.sample)
    is_flat = len(given) <= 1 or len(wanted) <= 1
    return given == wanted or (is_flat and math.prod(given) == math.prod(wanted))


def _batch_text(sample: Shape) -> str:
    return f"(samples, {', '.join(map(str, sample))})" if sample else "(samples,)"


def _with_channels_first(array: NDArray[Any], port: Port) -> NDArray[Any]:
    channels, height, width = port.shape
    given, interleaved = array.shape[1:], (height, width, channels)
    if _fits(given, port) or without_ones(given) != without_ones(interleaved):
        return array
    return array.reshape(len(array), *interleaved).transpose(0, 3, 1, 2)


def _input(given: object, port: Port) -> Floats:
    what = f"the input {port.name}"
    array = _with_channels_first(as_numbers(given, what), port)
    if array.ndim == 0 or not _fits(array.shape[1:], port):
        raise ValueError(f"{what} takes {_batch_text(port.sample)}, but got {array.shape}")
    floats = as_floats(array)
    if array.dtype == np.uint8 and not port.holds_indices:
        floats /= np.float32(255)
    return floats


def _label(given: object, port: Port) -> Floats:
    what = f"the label of {port.name}"
    array = _with_channels_first(as_numbers(given, what), port)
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
    # These would give the names of their keys or columns as the samples.
    if isinstance(texts, Mapping) or getattr(texts, "ndim", 1) != 1:
        raise TypeError(f"texts are a file or a list of samples, not a {type(texts).__name__}")
    with spare.open("w", encoding="utf-8") as file:
        for sample in texts:
            print(json.dumps(_text_sample(sample)), file=file)
    return path_bytes(spare)


def _text_sample(sample: object) -> dict[str, object]:
    if isinstance(sample, Mapping):
        return dict(sample)
    if not isinstance(sample, str):
        raise TypeError(f"a sample is a str or a dict, not {sample!r:.80}")
    # `fit` takes a list of paths, so one is easily given here too.
    if sample.lower().endswith((".txt", ".json", ".jsonl")) and os.path.isfile(sample):
        raise ValueError(f"a list holds the texts themselves; give {sample!r} without a list")
    return {"text": sample}
