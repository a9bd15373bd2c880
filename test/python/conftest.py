import pytest
from support import ROOT, folder  # noqa: F401

import nntrainer


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::UserWarning")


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
