"""Train and quantise a small model on this CPU, and compare its predictions on emulated Arm."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

TYPES = ["f32", "f16", "bf16", "q8_0", "q6_k", "q4_k", "q4_0"]
CPUS = ["cortex-a53", "neoverse-n1", "max"]
CLASSES = 10

# Sums in another order differ by a few ulps. Where that moves an input across a rounding border,
# it changes by one of its 127 levels, so a few samples of a quantised model differ by more.
TYPICAL_LIMIT = 1e-6
WORST_LIMITS = {"float": 1e-5, "quantised": 2e-3}

# Rows of 1,024 and 256 weights are whole blocks of every type. Batches of 7 have tiles and rests.
MODEL = f"""\
[Model]
loss = cross
batch_size = 7
epochs = 2

[Optimizer]
type = adam
learning_rate = 0.0002

[in]
type = input
input_shape = 1:16:16

[conv]
type = conv2d
filters = 16
kernel_size = 3,3
padding = same
activation = relu

[pool]
type = pooling2d
pooling = max
pool_size = 2,2
stride = 2,2

[flat]
type = flatten

[hidden]
type = fully_connected
unit = 256
activation = gelu

[out]
type = fully_connected
unit = {CLASSES}
activation = softmax
"""


def write_samples(folder: Path, count: int) -> None:
    """A pattern for each class, under so much noise that the model stays unsure."""
    random = np.random.default_rng(1)
    labels = np.arange(count) % CLASSES
    images = random.normal(0, 0.3, (CLASSES, 1, 16, 16))[labels]
    np.save(folder / "x.npy", random.normal(images, 1).astype(np.float32))
    np.save(folder / "y.npy", labels)


def run(folder: Path, program: list[str], arguments: str) -> None:
    subprocess.run(program + arguments.split(), cwd=folder, check=True, stdout=subprocess.DEVNULL)


def predict(folder: Path, program: list[str], kind: str) -> NDArray[np.float32]:
    run(folder, program, f"predict {kind}.gguf --data x.npy --out predictions.npy")
    return np.asarray(np.load(folder / "predictions.npy"))


def compare(folder: Path, native: list[str], arm: str) -> bool:
    (folder / "model.ini").write_text(MODEL)
    write_samples(folder, 210)
    run(folder, native, "train model.ini --train x.npy y.npy --seed 1 --out trained.gguf")
    unquantised = predict(folder, native, "trained")

    print("Each sample's largest difference in probability")
    print(f"{'type':6}{'CPU':13}{'median':>9}{'worst':>9}{'median from f32':>17}")
    all_agree = True
    for kind in TYPES:
        run(folder, native, f"convert trained.gguf {kind}.gguf --type {kind}")
        expected = predict(folder, native, kind)
        rounding = np.median(np.abs(expected - unquantised).max(axis=1))
        worst_limit = WORST_LIMITS["quantised" if kind.startswith("q") else "float"]
        for cpu in CPUS:
            found = predict(folder, ["qemu-aarch64", "-cpu", cpu, arm], kind)
            differences = np.abs(found - expected).max(axis=1)
            typical, worst = np.median(differences), differences.max()
            agrees = bool(typical <= TYPICAL_LIMIT and worst <= worst_limit)
            all_agree &= agrees
            verdict = "" if agrees else "  FAILED"
            print(f"{kind:6}{cpu:13}{typical:9.1e}{worst:9.1e}{rounding:17.1e}{verdict}")
    return all_agree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("native", type=Path, help="nntr for this CPU")
    parser.add_argument("arm", type=Path, help="nntr for Arm")
    arguments = parser.parse_args()
    native, arm = str(arguments.native.resolve()), str(arguments.arm.resolve())
    with tempfile.TemporaryDirectory() as folder:
        return 0 if compare(Path(folder), [native], arm) else 1


if __name__ == "__main__":
    sys.exit(main())
