"""A model's weights as a mapping."""

from collections.abc import Iterator, Mapping

from numpy.typing import ArrayLike

from ._data import Floats, as_floats, as_numbers, without_ones
from ._engine import Engine


class Weights(Mapping[str, Floats]):
    """The weights by name, such as "hidden.bias".

    Each lookup gives a float32 copy. It is read-only, since writing to it would not change the
    model: assign to the name, or call `update`. `dict(weights)` keeps the present values.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @property
    def trainable(self) -> list[str]:
        """The names of those that learn. Of a pretrained language model, they are its adapter's."""
        return list(self._engine.layout.trainable)

    def __iter__(self) -> Iterator[str]:
        return iter(self._engine.layout.weights)

    def __len__(self) -> int:
        return len(self._engine.layout.weights)

    def __contains__(self, name: object) -> bool:
        return name in self._engine.layout.weights

    def __repr__(self) -> str:
        return f"<Weights {self._engine.layout.weights}>"

    def __reduce__(self) -> tuple[type, tuple[dict[str, Floats]]]:
        """A copy or a pickle is a dict of the present values, and does not follow the model."""
        return dict, (dict(self),)

    def __getitem__(self, name: str) -> Floats:
        with self._engine.turn() as model:
            shape = self._engine.layout.weights[name]
            values = model.weight(name).reshape(shape)
        values.flags.writeable = False
        return values

    def __setitem__(self, name: str, values: ArrayLike) -> None:
        self.update({name: values})

    def update(self, weights: Mapping[str, ArrayLike]) -> None:
        """Sets all of these, or on an error none."""
        arrays = {name: as_numbers(given, name) for name, given in dict(weights).items()}
        with self._engine.turn() as model:
            for name, array in arrays.items():
                shape = self._engine.layout.weights[name]
                if without_ones(array.shape) != without_ones(shape):
                    raise ValueError(f"{name} has the shape {shape}, but got {array.shape}")
            model.set_weights({name: as_floats(array) for name, array in arrays.items()})
