import pytest

pytest.register_assert_rewrite("support", "onnx_support")

from support import folder, run  # noqa: E402, F401


@pytest.fixture
def trained():
    """Adds model.gguf, which gets every sample right."""
    run("train model.ini --train data.csv --epochs 5 --out model.gguf")
