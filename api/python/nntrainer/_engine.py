"""The native model, and the turns that threads take with it."""

import contextlib
import ctypes
import os
import threading
import traceback
import warnings
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from . import _native
from ._data import Port


@dataclass(frozen=True)
class Layout:
    inputs: list[Port]
    labels: list[Port]
    outputs: list[Port]
    weights: dict[str, tuple[int, ...]]
    trainable: list[str]

    @staticmethod
    def of(summary: dict[str, list[dict[str, Any]]]) -> "Layout":
        inputs, labels, outputs = (
            [Port(**port) for port in summary[kind]] for kind in ("inputs", "labels", "outputs")
        )
        shapes = {weight["name"]: tuple(weight["shape"]) for weight in summary["weights"]}
        trainable = [weight["name"] for weight in summary["weights"] if weight["trainable"]]
        return Layout(inputs, labels, outputs, shapes, trainable)


class Engine:
    def __init__(self, source: bytes, is_text: bool, options: dict[str, object]) -> None:
        self._lock = threading.RLock()
        self._user: int | None = None
        self._is_changing = False
        self._has_workers = options.get("threads") != 1
        self._is_left_behind = False
        self._layout: Layout | None = None
        self._warnings = _native.Warnings()
        try:
            self._model = _native.Model(source, is_text, self._warnings, **options)
        finally:
            self.pass_on_warnings()
        self.is_pretrained = self._model.is_pretrained()
        _engines.add(self)

    @contextlib.contextmanager
    def turn(self, *, changes_adapter: bool = False) -> Iterator[_native.Model]:
        """Waits for other threads. A callback comes in again, as far as the engine allows."""
        if self._is_left_behind:
            raise _native.Error(
                "the model's threads did not survive the fork; "
                "load it in this process, or with threads=1 and fork while it is idle"
            )
        with self._lock:
            # Fine-tuning works on a copy, so its callback would read and save the old adapter.
            if self._is_changing:
                raise _native.Error(
                    "while it is fine-tuned, a model cannot be used within one of its own callbacks"
                )
            outer, self._user = self._user, threading.get_ident()
            self._is_changing = changes_adapter
            try:
                yield self._model
            finally:
                self._user = outer
                self._is_changing = False
                if changes_adapter:
                    self._layout = None
                self.pass_on_warnings()

    def note_fork(self) -> None:
        """Runs in the child, which has only the thread that forked."""
        if self._has_workers or self._user is not None or not self._lock.acquire(blocking=False):
            self._is_left_behind = True
            # It must never be freed: waiting for workers that are gone hangs, or crashes.
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._model))
        else:
            self._lock.release()

    def is_in_callback(self) -> bool:
        return self._user == threading.get_ident()

    @property
    def layout(self) -> Layout:
        """Kept, since a summary plans all memory, which takes longer than a small prediction."""
        if (layout := self._layout) is None:
            with self.turn() as model:
                layout = self._layout = Layout.of(model.summary())
        return layout

    def pass_on_warnings(self) -> None:
        for message in self._warnings.take():
            warnings.warn(message, stacklevel=_level_of_caller())


_engines: weakref.WeakSet[Engine] = weakref.WeakSet()


def _note_fork() -> None:
    for engine in _engines:
        engine.note_fork()


os.register_at_fork(after_in_child=_note_fork)


def _level_of_caller() -> int:
    """The `stacklevel` that points a warning at the program's own line."""
    ours = (os.path.dirname(__file__) + os.sep, contextlib.__file__)
    frames = list(reversed(traceback.extract_stack()))[1:]
    return next((n for n, frame in enumerate(frames, 1) if not frame.filename.startswith(ours)), 1)
