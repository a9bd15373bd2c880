import pytest

pytest.register_assert_rewrite("support", "onnx_support")

from support import CLASSIFIER, run, write, write_blobs  # noqa: E402


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, which holds model.ini and 30 samples."""
    monkeypatch.chdir(tmp_path)
    write("model.ini", CLASSIFIER)
    write_blobs(30)
    return tmp_path


@pytest.fixture
def trained():
    """Adds model.gguf, which gets every sample right."""
    run("train model.ini --train data.csv --epochs 5 --out model.gguf")
