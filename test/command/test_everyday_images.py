"""Images as cameras and editors save them are read as Pillow shows them."""

from pathlib import Path

import numpy as np
import pytest
from support import CLASSIFIER, expect_failure, read, run, values_read, write

Image = pytest.importorskip("PIL.Image")
ImageOps = pytest.importorskip("PIL.ImageOps")

ORIENTATION = 0x112
MODES = {1: "L", 3: "RGB", 4: "RGBA"}


def picture():
    """No turn or mirror leaves it as it is."""
    y, x = np.mgrid[:16, :24]
    return Image.fromarray(np.dstack([10 * x, 15 * y, 255 - 5 * x - 5 * y]).astype(np.uint8))


def check(path, expected, channels=3, shape=None):
    """Two JPEG decoders, or two formulas for grey, differ by a few levels."""
    levels = np.atleast_3d(expected.convert(MODES[channels])).transpose(2, 0, 1)
    values, warnings = values_read(path, shape or ":".join(map(str, levels.shape)))
    np.testing.assert_allclose(values * 255, levels.ravel(), atol=3.01)
    assert not warnings


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        *(("a.PNG", mode, {}) for mode in ["1", "L", "LA", "P", "RGBA"]),
        *(("a.JPG", mode, {}) for mode in ["L", "RGB", "CMYK"]),
        *(("a.bmp", mode, {}) for mode in ["1", "P", "RGB"]),
        ("a.jfif", "RGB", {"progressive": True}),
        ("a.gif", "P", {}),
        ("a.tga", "RGBA", {"rle": True}),
    ],
)
def test_kinds_of_pixels(name, mode, options):
    picture().convert(mode).save(name, **options)
    for channels in MODES:
        check(name, Image.open(name), channels)


def test_grey_of_other_depths():
    grey = picture().convert("L")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save("deep.png")
    check("deep.png", grey)
    thirds = (np.asarray(grey) // 3).tobytes()
    Path("shallow.pgm").write_bytes(b"P5\n# 7 by 9\n24 16\n85\n" + thirds)
    check("shallow.pgm", grey)


@pytest.mark.parametrize("name", ["photo.jpg", "photo.png"])
@pytest.mark.parametrize("orientation", range(10))  # 0 and 9 mean nothing
def test_photos_are_turned_upright(name, orientation):
    exif = Image.Exif()
    exif.endian = "<>"[orientation % 2]
    exif[ORIENTATION] = orientation
    picture().save(name, exif=exif)
    upright = ImageOps.exif_transpose(Image.open(name))
    check(name, upright)
    check(name, upright, shape=f"1:1:{3 * 16 * 24}")


@pytest.mark.parametrize("keys", ["", "| crop = 0.8"])
def test_a_photo_is_turned_before_it_is_resized(keys):
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    picture().save("turned.png")
    picture().rotate(90, expand=True).save("photo.png", exif=exif)
    photo, turned = (values_read(name, f"3:8:6 {keys}")[0] for name in ["photo.png", "turned.png"])
    np.testing.assert_array_equal(photo, turned)


def test_a_drawing_without_a_background_is_pointed_out():
    drawing = Image.new("RGBA", (4, 4))
    drawing.putpixel((1, 1), (0, 0, 0, 255))
    drawing.save("drawing.png")
    assert "drawing.png: transparent pixels" in values_read("drawing.png", "1:4:4")[1]
    check("drawing.png", drawing, channels=4)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.bmp", "a.gif", "a.tga", "a.ppm"])
def test_an_unfinished_download_is_refused(name):
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64, 3), np.uint8)).save(name)
    Path(name).write_bytes(read(name)[:-1000])
    write("image.ini", "[Model]\n[image]\ntype = input\ninput_shape = 3:8:8\n")
    expect_failure(f"predict image.ini --data {name}", name, "cut short")


def test_folders_of_the_system_or_without_images_are_no_classes():
    write("image.ini", CLASSIFIER.replace("1:1:4", f"1:1:{3 * 16 * 24}"))
    for name in ["ant", "bee", "cat", "$RECYCLE.BIN", "@eaDir"]:
        Path("photos", name).mkdir(parents=True)
        picture().save(f"photos/{name}/a.png")
    Path("photos/runs/logs").mkdir(parents=True)
    assert "such as photos/runs" in run("eval image.ini --data photos").stderr
    picture().save("photos/runs/logs/a.png")
    result = run("eval image.ini --data photos", status=1)
    assert "photos/runs: this class has folders but no images" in result.stderr
