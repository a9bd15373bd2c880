"""Loading a model, and what it can do."""

import dataclasses
import tempfile
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NoReturn, TypedDict, Unpack, overload

import numpy as np

from ._data import (
    Data,
    FilePath,
    Floats,
    NativeData,
    Shape,
    Texts,
    as_floats,
    as_numbers,
    native_data,
    optional_path,
    path_bytes,
    paths_in,
    texts_file,
)
from ._engine import Engine
from ._native import Error
from ._reports import Epoch, Generation, Metrics, Step
from ._stream import stream_of
from ._weights import Weights

Stream = Generator[str, None, None]


class LoadOptions(TypedDict, total=False):
    weights: FilePath | None
    overrides: Mapping[str, object] | None
    threads: int | None
    seed: int | None
    type: str | None
    memory_limit: int | None
    context: int | None
    adapter: FilePath | None


class GenerateOptions(TypedDict, total=False):
    max_tokens: int | None
    temperature: float | None
    top_k: int | None
    top_p: float | None
    min_p: float | None
    repetition_penalty: float | None
    seed: int | None
    stop: str | Sequence[str] | None
    thinking: bool | None


def load(path: FilePath, **options: Unpack[LoadOptions]) -> "Model":
    """Opens an `.ini`, `.gguf` or `.onnx` file, or a language model's folder.

    weights: a `.gguf`, `.safetensors` or `.bin` file for an INI model.
    overrides: settings in place of the description's, such as {"optimizer.learning_rate": 0.01}.
    threads: by default, every core that the process may use.
    seed: fixes the initial weights, the shuffling and dropout; by default 0.
    type: converts the weights, such as to "q4_0".
    memory_limit: in bytes.
    context, adapter: a language model's most tokens, and its LoRA adapter.
    """
    return Model(Engine(path_bytes(path), False, _for_loading(options)))


def from_ini(text: str, **options: Unpack[LoadOptions]) -> "Model":
    """Makes a model of an INI description. The options are those of `load`."""
    return Model(Engine(_utf8(text, "the description"), True, _for_loading(options)))


class Model:
    """Made by `load` or `from_ini`. Threads may share it; their calls take turns."""

    def __init__(self, engine: Engine) -> None:
        if not isinstance(engine, Engine):
            raise TypeError("a Model is made by nntrainer.load or nntrainer.from_ini")
        self._engine = engine

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Model cannot be copied or pickled; save it, and load that file")

    @property
    def inputs(self) -> dict[str, Shape]:
        """The shape of one sample of each input, in the order in which a list gives them."""
        return {port.name: port.sample for port in self._engine.layout.inputs}

    @property
    def labels(self) -> dict[str, Shape]:
        """As `inputs`. It is empty for a model without a loss."""
        return {port.name: port.sample for port in self._engine.layout.labels}

    @property
    def class_names(self) -> list[str]:
        """Learned from the training files, if those name their classes."""
        with self._engine.turn() as model:
            return model.class_names()

    @property
    def is_pretrained(self) -> bool:
        """Whether it came from a language model's files, and so has `finetune`, not `fit`."""
        return self._engine.is_pretrained

    @property
    def weights(self) -> Weights:
        """The weights by name, to read and to set."""
        return Weights(self._engine)

    def fit(
        self,
        x: Data | None = None,
        y: Data | None = None,
        *,
        epochs: int | None = None,
        batch_size: int | None = None,
        valid: tuple[Data, Data] | FilePath | Sequence[FilePath] | None = None,
        label: str | None = None,
        out: FilePath | None = None,
        resume: bool = False,
        on_epoch: Callable[[Epoch], object] | None = None,
    ) -> list[Epoch]:
        """Trains from the present weights, and returns a report of each epoch.

        x, y: arrays with a sample in each row, lists or dicts of them, or data files.
        epochs: the number of the last epoch; by default the description's.
        batch_size: takes the place of the description's, also for later calls.
        valid: (x, y) or files, scored after each epoch.
        label: the CSV column that holds the label; by default the last.
        out: saved after each epoch, and on Ctrl-C.
        resume: goes on with the epoch and the optimizer of `out`, or else of the last run.
        """
        if self.is_pretrained:
            raise Error("a pretrained language model cannot train on samples; use finetune")
        valid_x, valid_y = _pair(valid)
        # `label` is for whichever of the two are files.
        valid_has_files = bool(paths_in(valid_x))
        takes_label = x is None or paths_in(x) or not valid_has_files
        data = self._given_or_described(x, y, label if takes_label else None)
        valid_data = self._given_or_described(valid_x, valid_y, label if valid_has_files else None)
        history: list[Epoch] = []

        def note(number: int, train: Any, valid: Any, seconds: float) -> None:
            history.append(Epoch(number, Metrics(**train), valid and Metrics(**valid), seconds))
            self._engine.pass_on_warnings()
            if on_epoch is not None:
                on_epoch(history[-1])

        with self._engine.turn() as model:
            if batch_size is not None:
                model.set_batch_size(str(batch_size))
            model.train(
                data, valid_data, note, epochs=epochs, out=optional_path(out), resume=resume
            )
        return history

    def evaluate(self, x: Data, y: Data | None = None, *, label: str | None = None) -> Metrics:
        """Scores the model on data, which is given as to `fit`."""
        if self.is_pretrained:
            raise Error("a pretrained language model cannot be scored on samples; use perplexity")
        data = self._labelled(x, y, label)
        with self._engine.turn() as model:
            return Metrics(**model.evaluate(data))

    def predict(self, x: Data, *, label: str | None = None) -> Floats:
        """The first output, with a row for each sample.

        A pretrained language model takes an array of token ids, and gives the logits after each.
        """
        return self.predict_all(x, label=label)[0]

    def predict_all(self, x: Data, *, label: str | None = None) -> list[Floats]:
        """As `predict`, with an array for each of the model's outputs."""
        if self.is_pretrained:
            return [self._logits(x)]
        layout = self._engine.layout
        data = native_data(x, None, label, layout.inputs, [])
        with self._engine.turn() as model:
            outputs, samples = model.predict(data)
        ports = zip(outputs, layout.outputs, strict=True)
        return [values.reshape(samples, *port.sample) for values, port in ports]

    def save(self, path: FilePath, *, type: str | None = None, weights_only: bool = False) -> None:
        """Writes `.gguf`, or another format that the extension names. An adapter is merged in.

        type: quantises the file, such as to "q4_0".
        weights_only: leaves out what only resuming needs.
        """
        with self._engine.turn() as model:
            model.save(path_bytes(path), type=type, weights_only=weights_only)

    @overload
    def generate(
        self, prompt: str, *, stream: Literal[False] = False, **options: Unpack[GenerateOptions]
    ) -> Generation: ...
    @overload
    def generate(
        self, prompt: str, *, stream: Literal[True], **options: Unpack[GenerateOptions]
    ) -> Stream: ...
    def generate(
        self, prompt: str, *, stream: bool = False, **options: Unpack[GenerateOptions]
    ) -> Generation | Stream:
        """Continues a text. With `stream` it yields the text in pieces, as they come.

        max_tokens: by default, until the model ends its text or the context is full.
        temperature, top_k, top_p, min_p, repetition_penalty: by default what the model's files say.
        seed: fixes the sampling; by default 0.
        stop: the text ends before the first of these.
        thinking: for chat templates that know `enable_thinking`.
        """
        return self._write(_utf8(prompt, "the prompt"), stream, options)

    @overload
    def chat(
        self,
        messages: str | Iterable[Mapping[str, str]],
        *,
        stream: Literal[False] = False,
        **options: Unpack[GenerateOptions],
    ) -> Generation: ...
    @overload
    def chat(
        self,
        messages: str | Iterable[Mapping[str, str]],
        *,
        stream: Literal[True],
        **options: Unpack[GenerateOptions],
    ) -> Stream: ...
    def chat(
        self,
        messages: str | Iterable[Mapping[str, str]],
        *,
        stream: bool = False,
        **options: Unpack[GenerateOptions],
    ) -> Generation | Stream:
        """Answers a question, or a list of {"role": ..., "content": ...}, as `generate` does."""
        if isinstance(messages, str):
            messages = [{"role": "user", "content": messages}]
        if isinstance(messages, Mapping):
            raise TypeError("messages are a question or a list of dicts, not a single dict")
        return self._write([_turn_of(message) for message in messages], stream, options)

    def perplexity(self, text: str) -> float:
        """How much a language model is surprised by a text; less is better."""
        with self._engine.turn() as model:
            return model.perplexity(_utf8(text, "the text"))

    def finetune(
        self,
        train: Texts,
        *,
        valid: Texts | None = None,
        epochs: int | None = None,
        steps: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
        rank: int | None = None,
        alpha: float | None = None,
        projections: str | Sequence[str] | None = None,
        dropout: float = 0,
        full: bool = False,
        out: FilePath | None = None,
        resume: bool = False,
        on_step: Callable[[Step], object] | None = None,
    ) -> list[Step]:
        """Trains a pretrained model's LoRA adapter, or a new one, and reports each step.

        train, valid: a text or JSON Lines file, or a list of strings or of such a file's objects.
        epochs, steps: one or the other; by default 3 epochs.
        rank, alpha, projections: of a new adapter; by default 8, twice the rank, and all.
        full: trains all weights of a float model, and no adapter.
        out: a `.gguf` file or a PEFT folder, written at the end and on Ctrl-C.
        resume: goes on from the state that is kept beside `out`.
        on_step: cannot use the model. It comes before validation, so it sees no `valid_loss`.
        """
        if epochs is not None and steps is not None:
            raise TypeError("give epochs or steps, not both")
        history: list[Step] = []

        def note_step(step: int, loss: float, tokens_per_second: float) -> None:
            history.append(Step(step, loss, tokens_per_second))
            self._engine.pass_on_warnings()
            if on_step is not None:
                on_step(history[-1])

        def note_validation(_step: int, loss: float) -> None:
            if history:
                history[-1] = dataclasses.replace(history[-1], valid_loss=loss)

        with tempfile.TemporaryDirectory() as spare:
            train_file = texts_file(train, Path(spare, "train.jsonl"))
            valid_file = None if valid is None else texts_file(valid, Path(spare, "valid.jsonl"))
            with self._engine.turn(changes_adapter=True) as model:
                model.finetune(
                    note_step,
                    note_validation,
                    train=train_file,
                    valid=valid_file,
                    epochs=epochs,
                    steps=steps,
                    batch_size=batch_size,
                    learning_rate=learning_rate,
                    rank=rank,
                    alpha=alpha,
                    projections=[projections] if isinstance(projections, str) else projections,
                    dropout=dropout,
                    full=full,
                    out=optional_path(out),
                    resume=resume,
                )
        return history

    def use_adapter(self, path: FilePath | None) -> None:
        """Switches to a LoRA adapter, a `.gguf` file or a PEFT folder, or with None to none."""
        with self._engine.turn(changes_adapter=True) as model:
            model.use_adapter(optional_path(path) or b"")

    def save_adapter(self, path: FilePath) -> None:
        """Writes the adapter alone, as a `.gguf` file or a PEFT folder."""
        with self._engine.turn() as model:
            model.save_adapter(path_bytes(path))

    def _labelled(self, x: Data | None, y: Data | None, label: str | None) -> NativeData:
        layout = self._engine.layout
        return native_data(x, y, label, layout.inputs, layout.labels)

    def _given_or_described(self, x: Data | None, y: Data | None, label: str | None) -> NativeData:
        """Without data, the engine reads the files that the description names."""
        return ([], label or "", []) if x is None and y is None else self._labelled(x, y, label)

    def _logits(self, x: Data) -> Floats:
        ids = as_floats(as_numbers(x, "a language model's predict"))
        if ids.ndim not in (1, 2) or ids.size == 0:
            raise ValueError(f"token ids are (tokens,) or (samples, tokens), but got {ids.shape}")
        with self._engine.turn() as model:
            rows = [model.predict(([], "", [row]))[0][0] for row in np.atleast_2d(ids)]
        return (rows[0] if len(rows) == 1 else np.stack(rows)).reshape(*ids.shape, -1)

    def _write(
        self, prompt: bytes | list[tuple[bytes, bytes]], stream: bool, given: GenerateOptions
    ) -> Generation | Stream:
        options = _known(given, GenerateOptions.__optional_keys__)
        if isinstance(options.get("stop"), str):
            options["stop"] = [options["stop"]]

        def write(
            on_text: Callable[[str], None] | None, should_stop: Callable[[], bool] | None
        ) -> Generation:
            with self._engine.turn() as model:
                return Generation(**model.generate(prompt, on_text, should_stop, **options))

        def refuse_in_callback() -> None:
            # A stream's thread would wait for the callback's turn to end.
            if self._engine.is_in_callback():
                raise Error("a model cannot generate within one of its own callbacks")

        return stream_of(write, refuse_in_callback) if stream else write(None, None)


def _known(options: Mapping[str, object], names: frozenset[str]) -> dict[str, object]:
    for name in options.keys() - names:
        raise TypeError(f"there is no option {name!r}; there are {', '.join(sorted(names))}")
    return dict(options)


def _for_loading(options: LoadOptions) -> dict[str, object]:
    overrides = options.get("overrides") or {}
    if not isinstance(overrides, Mapping):
        raise TypeError('overrides is a dict, such as {"model.batch_size": 32}')
    return _known(options, LoadOptions.__optional_keys__) | {
        "weights": optional_path(options.get("weights")),
        "adapter": optional_path(options.get("adapter")),
        "overrides": [f"{key}={_ini_text(value)}" for key, value in overrides.items()],
    }


def _ini_text(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _pair(valid: Any) -> tuple[Data | None, Data | None]:
    if valid is None or paths_in(valid):
        return valid, None
    if not isinstance(valid, list | tuple) or len(valid) != 2:
        raise TypeError("valid is a pair (x, y), or data files")
    return valid[0], valid[1]


def _utf8(text: object, what: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"{what} must be a str, not {type(text).__name__}")
    return text.encode()


def _turn_of(message: object) -> tuple[bytes, bytes]:
    if not isinstance(message, Mapping) or not {"role", "content"} <= message.keys():
        raise TypeError(f'a message is {{"role": ..., "content": ...}}, not {message!r:.80}')
    for key in message.keys() - {"role", "content"}:
        if message[key]:
            raise ValueError(f"a message has {key!r}, but only role and content reach the model")
    return _utf8(message["role"], "a role"), _utf8(message["content"], "a message's content")
