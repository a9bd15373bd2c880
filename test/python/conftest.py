import pytest
from support import CLASSIFIER, ROOT, write, write_blobs

import nntrainer


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::UserWarning")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Each test runs in a folder of its own, which holds model.ini and 30 samples."""
    monkeypatch.chdir(tmp_path)
    write("model.ini", CLASSIFIER)
    write_blobs(30)
    return tmp_path


@pytest.fixture
def model():
    trained = nntrainer.load("model.ini")
    trained.fit("data.csv", epochs=5)
    return trained


@pytest.fixture
def llm_path():
    return ROOT / "test/fixtures/llm/qwen3"


@pytest.fixture
def llm(llm_path):
    return nntrainer.load(llm_path)
