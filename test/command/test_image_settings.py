"""An input's resize, crop, mean and deviation prepare images as torchvision does with Pillow."""

import numpy as np
import pytest
from support import expect_failure, run, write

Image = pytest.importorskip("PIL.Image")

SIDE = 16
ONE_LEVEL = 1.01 / 255  # Pillow's filter has fixed-point weights, and so may round the other way


def prepared(keys, data, shape=f"3:{SIDE}:{SIDE}"):
    """Through a saved model, which must keep the settings."""
    write("input.ini", "\n".join(f"[Model] [image] type=input input_shape={shape} {keys}".split()))
    run("convert input.ini input.gguf")
    run(f"predict input.gguf --data {data} --out prepared.npy")
    return np.load("prepared.npy")[0]


def noise(*shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def planes(image):
    return np.asarray(image.convert("RGB")).transpose(2, 0, 1) / 255


@pytest.mark.parametrize(
    ("keys", "size", "scaled"),
    [
        ("resize=stretch", (50, 9), (16, 16)),
        ("resize=cover", (50, 30), (26, 16)),
        ("resize=cover", (7, 12), (16, 27)),
        ("crop=0.8", (41, 67), (20, 32)),
        ("resize=stretch crop=0.5", (41, 67), (32, 32)),
    ],
)
def test_images_are_resized_and_cropped(keys, size, scaled):
    image = Image.fromarray(noise(size[1], size[0], 3))
    image.save("image.png")
    left, top = (round((side - SIDE) / 2) for side in scaled)
    # Pillow rounds between its two passes, and may choose their order.
    narrowed = image.resize((scaled[0], size[1]), Image.BICUBIC)
    expected = narrowed.resize(scaled, Image.BICUBIC).crop((left, top, left + SIDE, top + SIDE))
    np.testing.assert_allclose(prepared(keys, "image.png"), planes(expected), atol=ONE_LEVEL)


@pytest.mark.parametrize(
    ("shape", "axes"), [((9, 7), (0, 1)), ((9, 7, 3), (0, 1, 2)), ((9, 7, 3), (2, 0, 1))]
)
def test_an_array_of_bytes_gives_what_its_image_file_does(shape, axes):
    pixels = noise(*shape)
    Image.fromarray(pixels).save("image.png")
    np.save("image.npy", pixels.transpose(axes)[None].copy())
    np.testing.assert_array_equal(
        prepared("crop=0.9", "image.npy"), prepared("crop=0.9", "image.png")
    )


def test_floats_of_the_inputs_shape_are_not_cropped_again():
    values = noise(1, 3, SIDE, SIDE).astype(np.float32)
    np.save("image.npy", values)
    np.testing.assert_array_equal(prepared("crop=0.5", "image.npy"), values[0])


def test_mean_and_deviation_go_by_channel():
    image = Image.fromarray(noise(SIDE, SIDE, 3))
    image.save("image.png")
    expected = (planes(image) - np.reshape([0.1, 0.2, 0.3], (3, 1, 1))) / 0.25
    actual = prepared("mean=0.1,0.2,0.3 deviation=0.25", "image.png")
    np.testing.assert_allclose(actual, expected, atol=1e-6)


def test_settings_that_do_not_fit_the_input_are_refused():
    expect_failure("inspect model.ini --set in.mean=1,2", "2 values", "1 channel")
    expect_failure("inspect model.ini --set in.crop=0.5", "flat")
    np.save("image.npy", noise(1, 5, 6, 7))
    write("input.ini", "[Model]\n[image]\ntype=input\ninput_shape=3:4:4\nresize=cover\n")
    expect_failure("predict input.ini --data image.npy", "5:6:7", "3 channels")
