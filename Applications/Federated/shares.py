"""Splits the training images of Fashion-MNIST among four clients, unequally by class."""

import argparse
import gzip
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CLIENTS = 4
OWN_SHARE = 0.7


def read_idx(path: Path, header_bytes: int) -> NDArray[np.uint8]:
    return np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=header_bytes)


def owners_of(labels: NDArray[np.uint8]) -> NDArray[np.int64]:
    """Client c % 4 gets 70% of the class c, and each of the others 10%."""
    owners = np.empty(len(labels), np.int64)
    for label in map(int, np.unique(labels)):
        samples = np.flatnonzero(labels == label)
        own, rest = np.split(samples, [round(len(samples) * OWN_SHARE)])
        owners[own] = label % CLIENTS
        owners[rest] = (label + 1 + np.arange(len(rest)) % (CLIENTS - 1)) % CLIENTS
    return owners


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the folder with the IDX files")
    parser.add_argument("out", type=Path, help="gets images-N.npy and labels-N.npy")
    arguments = parser.parse_args()

    images = read_idx(arguments.source / "train-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28)
    labels = read_idx(arguments.source / "train-labels-idx1-ubyte.gz", 8)
    owners = owners_of(labels)
    arguments.out.mkdir(parents=True, exist_ok=True)
    for client in range(CLIENTS):
        share = owners == client
        np.save(arguments.out / f"images-{client}.npy", images[share])
        np.save(arguments.out / f"labels-{client}.npy", labels[share])
        print(f"client {client} has of each class: {np.bincount(labels[share])}")


if __name__ == "__main__":
    main()
