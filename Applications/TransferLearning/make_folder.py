"""Writes the first training images of each class of Fashion-MNIST into a folder for that class."""

import argparse
import gzip
from pathlib import Path

import numpy as np
from PIL import Image

CLASSES = [
    "top",
    "trouser",
    "pullover",
    "dress",
    "coat",
    "sandal",
    "shirt",
    "sneaker",
    "bag",
    "boot",
]


def write_folder(source: Path, out: Path, count: int) -> None:
    def numbers(name: str, header: int) -> bytes:
        return gzip.decompress((source / name).read_bytes())[header:]

    images = np.frombuffer(numbers("train-images-idx3-ubyte.gz", 16), np.uint8).reshape(-1, 28, 28)
    labels = np.frombuffer(numbers("train-labels-idx1-ubyte.gz", 8), np.uint8)
    for label, name in enumerate(CLASSES):
        # Classes are numbered in the order of their names, which must be that of the test labels.
        folder = out / f"{label}-{name}"
        folder.mkdir(parents=True, exist_ok=True)
        for index in np.flatnonzero(labels == label)[:count]:
            Image.fromarray(images[index]).save(folder / f"{index}.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the folder of the data set's IDX files")
    parser.add_argument("out", type=Path)
    parser.add_argument("count", type=int, help="images of each class")
    write_folder(**vars(parser.parse_args()))
