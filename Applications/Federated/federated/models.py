"""What the server and the clients do alike."""

from collections.abc import Mapping

from flwr.app import Array, ArrayRecord

import nntrainer

# The keys of a message, as Flower's strategies name them.
ARRAYS, CONFIG, METRICS, EXAMPLES = "arrays", "config", "metrics", "num-examples"


def required(config: Mapping[str, object], key: str, flag: str) -> str:
    if not config.get(key):
        raise ValueError(f'{flag} must give {key}, such as {key}="/a/path"')
    return str(config[key])


def data_files(*paths: object) -> list[str]:
    """A file with inputs and labels, or one of each."""
    return [str(path) for path in paths if path]


def add_adapter(model: nntrainer.Model, rank: int) -> None:
    """A run of no steps leaves a new adapter, which changes nothing yet."""
    model.finetune(["No step reads this text."], steps=0, rank=rank)


def shared_weights(model: nntrainer.Model) -> ArrayRecord:
    """All of a small model, moving averages included; of a language model, its adapter alone."""
    names = model.weights.trainable if model.is_pretrained else list(model.weights)
    return ArrayRecord({name: Array(model.weights[name]) for name in names})


def adopt(model: nntrainer.Model, arrays: ArrayRecord) -> None:
    model.weights.update({name: array.numpy() for name, array in arrays.items()})
