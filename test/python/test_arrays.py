"""Types, strides and shapes of arrays."""

import re
import tracemalloc

import numpy as np
import pytest
from support import blobs

import nntrainer

X, Y = blobs(30)
WHOLE = np.rint(np.abs(X) * 3).astype(np.float32)


def identity(shape):
    return nntrainer.from_ini(f"[Model]\nloss = mse\n[in]\ntype = identity\ninput_shape = {shape}")


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize("dtype", ["i1", "i8", "u2", "u8", "f2", "f8", "g", ">f4", ">i2", "O"])
def test_every_numeric_type_gives_the_same(model, dtype):
    assert model.evaluate(WHOLE.astype(dtype), Y.astype(dtype)) == model.evaluate(WHOLE, Y)


@pytest.mark.parametrize(
    "view",
    [
        np.asfortranarray(X),
        X[::-1, ::-1],
        np.repeat(X, 2, axis=1)[:, ::2],
        np.broadcast_to(X[0], (5, 4)),
        unaligned(X),
        X > 1,
        X.tolist(),
        memoryview(X),
        np.ma.masked_invalid(X),
        np.array([[np.True_, False, 2, 0.5]], object),
    ],
)
def test_every_layout_gives_its_values(view):
    np.testing.assert_array_equal(identity("4").predict(view), np.array(view, np.float32))


def test_contiguous_floats_are_not_copied():
    x, y = np.ones((100_000, 4), np.float32), np.zeros(100_000, np.float32)
    x.flags.writeable = False
    model = nntrainer.load("model.ini")

    def peak_bytes(inputs):
        tracemalloc.start()
        model.fit(inputs, y, epochs=1, batch_size=1000)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert peak_bytes(x) < y.nbytes / 2
    assert peak_bytes(x[::-1]) >= x.nbytes

    # Nor does the native side copy them: it sees what changes between two epochs.
    history = model.fit(x, y, epochs=2, on_epoch=lambda _: y.__setitem__(slice(None, None, 2), 1))
    assert history[0].train.loss < 0.1 < history[1].train.loss


@pytest.mark.parametrize("shape", [(3, 4, 5), (4, 5, 3), (60,)])
def test_an_array_means_what_its_file_does(shape):
    pixels = np.arange(300).astype(np.uint8).reshape(5, *shape)
    np.save("pixels.npy", pixels)
    model = identity("3:4:5")
    np.testing.assert_array_equal(model.predict(pixels), model.predict("pixels.npy"))
    assert model.predict(pixels).max() == 1


@pytest.mark.parametrize(("takes", "shape"), [("3:4:5", (4, 5, 3)), ("3:1:4", (4, 3))])
def test_labels_are_transposed_as_inputs_and_files_are(takes, shape):
    values = np.random.default_rng(0).random((2, *shape), np.float32)
    np.save("values.npy", values)
    model = identity(takes)
    planar = model.predict("values.npy")
    assert model.evaluate(values, planar).loss == model.evaluate(planar, values).loss == 0


def test_token_ids_are_not_scaled_as_pixels():
    model = nntrainer.from_ini(
        "[Model]\n[table]\ntype = embedding\ninput_shape = 2\nin_dim = 9\nout_dim = 3"
    )
    [table] = model.weights.values()
    ids = np.array([[8, 1]], np.uint8)
    np.testing.assert_array_equal(model.predict(ids), table[ids])


def test_each_position_may_have_a_class_number():
    model = identity("1:2:3")
    assert model.evaluate(np.eye(3)[[[0, 2]]], [[0, 2]]).loss == 0


@pytest.mark.parametrize(
    ("takes", "wanted", "given"),
    [
        ("4", "(samples, 4)", (30, 5)),
        ("4", "(samples, 4)", (4, 30)),
        ("4", "(samples, 4)", (4,)),
        ("1", "(samples, 1)", ()),
        ("1:4:6", "(samples, 4, 6)", (2, 6, 4)),
        ("1:4:6", "(samples, 4, 6)", (2, 3, 8)),
        ("3:4:5", "(samples, 3, 4, 5)", (2, 5, 4, 3)),
    ],
)
def test_a_wrong_shape_names_both(takes, wanted, given):
    with pytest.raises(ValueError, match=re.escape(f"input in takes {wanted}, but got {given}")):
        identity(takes).predict(np.zeros(given))


@pytest.mark.parametrize(
    ("x", "y", "error", "message"),
    [
        (
            X,
            np.eye(3)[Y].T,
            ValueError,
            "(samples, 3) or class numbers as (samples,), but got (3, 30)",
        ),
        (X, Y[:29], ValueError, "has 29 samples, but the input in has 30"),
        (X[:10], Y, ValueError, "has 30 samples, but the input in has 10"),
        (X[:0], Y[:0], nntrainer.Error, "there are no samples"),
        (X, Y + 1, nntrainer.Error, "sample 2: the label 3 is out of range"),
        (np.where(Y[:, None] == 2, np.nan, X)[:3], Y[:3], nntrainer.Error, "sample 2"),
        (X.astype(complex), Y, TypeError, "takes real numbers, but the array holds complex128"),
        (X, Y.astype(str), TypeError, "takes real numbers"),
        (X, Y.astype(str).tolist(), TypeError, "arrays hold numbers"),
        (X, Y.astype(str).astype(object), TypeError, "the array holds str"),
        ([[1, 2, 3, None]], [0], TypeError, "the array holds NoneType"),
        (np.ma.masked_less(X, 0), Y, ValueError, "the input in has masked values"),
    ],
)
def test_bad_data_is_named(model, x, y, error, message):
    for call in (model.fit, model.evaluate):
        with pytest.raises(error, match=re.escape(message)):
            call(x, y)
