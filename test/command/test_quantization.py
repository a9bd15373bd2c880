"""Files of `nntr convert --type`, as the gguf package reads them."""

import numpy as np
import pytest
from support import run, write

ROWS, WIDTH = 5, 512

TABLE = f"""\
[Model]
batch_size = 1

[ids]
type = input
input_shape = 1:1:{ROWS}

[table]
type = embedding
in_dim = {ROWS}
out_dim = {WIDTH}
"""

# A little above each type's relative error on normally distributed values.
ERRORS = {"f16": 3e-4, "bf16": 2e-3, "q8_0": 6e-3, "q6_k": 0.02, "q4_k": 0.08, "q4_0": 0.1}


@pytest.mark.parametrize(("kind", "error"), ERRORS.items())
def test_the_gguf_package_dequantises_our_blocks_to_our_values(kind, error):
    gguf = pytest.importorskip("gguf")
    save_file = pytest.importorskip("safetensors.numpy").save_file
    weight = np.random.default_rng(0).normal(size=(ROWS, WIDTH)).astype(np.float32)
    weight[1, :300] = 0
    weight[2] *= 0.01
    write("table.ini", TABLE)
    save_file({"table.Embedding": weight}, "table.safetensors")
    run("convert table.ini table.gguf --weights table.safetensors --type", kind)

    [tensor] = gguf.GGUFReader("table.gguf").tensors
    assert tensor.tensor_type.name.lower() == kind
    theirs = gguf.dequantize(tensor.data, tensor.tensor_type)

    np.save("ids.npy", np.arange(ROWS, dtype=np.float32)[None])
    run("predict table.gguf --data ids.npy --out rows.npy")
    np.testing.assert_array_equal(np.load("rows.npy").reshape(ROWS, WIDTH), theirs)
    assert 0 < np.linalg.norm(theirs - weight) / np.linalg.norm(weight) < error
