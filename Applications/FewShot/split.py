"""Split Fashion-MNIST into IDX files: known classes, five shots of new ones, and their test."""

import gzip
import struct
import sys
from collections.abc import Sequence
from pathlib import Path

PIXELS = 28 * 28
KNOWN = range(5)
NEW = range(5, 10)  # sandal, shirt, sneaker, bag and ankle boot
SHOTS = 5


def read(stem: Path, classes: Sequence[int], most: int | None = None) -> list[tuple[bytes, int]]:
    """Up to `most` images of each class, with the class's position in `classes`."""
    images = gzip.decompress(Path(f"{stem}-images-idx3-ubyte.gz").read_bytes())[16:]
    labels = gzip.decompress(Path(f"{stem}-labels-idx1-ubyte.gz").read_bytes())[8:]
    return [
        (images[index * PIXELS : (index + 1) * PIXELS], number)
        for number, wanted in enumerate(classes)
        for index in [i for i, label in enumerate(labels) if label == wanted][:most]
    ]


def write(stem: Path, samples: list[tuple[bytes, int]]) -> None:
    images, labels = zip(*samples, strict=True)
    header = struct.pack(">4I", 0x803, len(samples), 28, 28)
    Path(f"{stem}-images").write_bytes(header + b"".join(images))
    Path(f"{stem}-labels").write_bytes(struct.pack(">2I", 0x801, len(samples)) + bytes(labels))


def main(source: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    write(folder / "known", read(source / "train", KNOWN, 2000))
    write(folder / "shots", read(source / "train", NEW, SHOTS))
    write(folder / "test", read(source / "t10k", NEW))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
