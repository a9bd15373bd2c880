"""nntrainer's recorded `conv2dtranspose` run in double precision, with or without its fault."""

from pathlib import Path

import numpy as np

SHAPES = [(3, 2, 3, 3), (3, 1, 1), (2, 3, 2, 2), (2, 1, 1)]
ENDS = np.cumsum([np.prod(shape) for shape in SHAPES])
LEARNING_RATE = 0.1
STEPS = 3


def forward(weights: np.ndarray, x: np.ndarray, faulty: bool) -> np.ndarray:
    up, up_bias, down, down_bias = map(np.reshape, np.split(weights, ENDS[:-1]), SHAPES)
    if faulty:
        # nntrainer checks a cell's position against the size of the kernel, not of the input.
        x = x * np.outer([1, 1, 1, 0], [1, 1, 1, 0])
    hidden = np.zeros((len(x), 3, 9, 9)) + up_bias
    for r, s in np.ndindex(3, 3):
        hidden[:, :, r : r + 7 : 2, s : s + 7 : 2] += np.einsum("bchw,fc->bfhw", x, up[:, :, r, s])
    windows = np.lib.stride_tricks.sliding_window_view(np.tanh(hidden), (2, 2), axis=(2, 3))
    return (np.einsum("bchwrs,fcrs->bfhw", windows, down) + down_bias).ravel()


def replay(folder: Path, faulty: bool) -> list[np.ndarray]:
    """The first outputs, the losses, and the last weights, by finite differences."""
    samples = np.fromfile(folder / "train.dat", np.float32).astype(float).reshape(2, -1)
    x, labels = samples[:, :32].reshape(2, 2, 4, 4), samples[:, 32:].ravel()
    weights = np.fromfile(folder / "initial.bin", np.float32, ENDS[-1]).astype(float)

    def loss(at: np.ndarray) -> float:
        return np.mean((forward(at, x, faulty) - labels) ** 2)

    outputs, losses, nudge = forward(weights, x, faulty), [], 1e-6
    for _ in range(STEPS):
        losses.append(loss(weights))
        changes = [loss(weights + d) - loss(weights - d) for d in nudge * np.eye(len(weights))]
        weights -= LEARNING_RATE * np.array(changes) / (2 * nudge)
    return [outputs, np.array(losses), weights]
