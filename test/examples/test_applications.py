"""Each example's one command, briefly where it would take long."""

import re
import subprocess
from pathlib import Path

import pytest
from support import ROOT, TIMEOUT, download

needs_fashion_mnist = pytest.mark.skipif(
    not Path("/usr/share/datasets/fashion-mnist").is_dir(),
    reason="dataset-fashion-mnist is not installed",
)


def output_of(script, *arguments, typed=""):
    result = subprocess.run(
        [ROOT / script, *arguments], input=typed, capture_output=True, text=True, timeout=TIMEOUT
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def number_after(words, text):
    return float(re.findall(rf"{words} ([\d.]*\d)", text)[-1])


@needs_fashion_mnist
def test_quickstart():
    assert number_after("accuracy", output_of("scripts/quickstart", "--epochs", "1")) > 85


@needs_fashion_mnist
def test_resnet():
    assert number_after("accuracy", output_of("Applications/ResNet/run", "2", "4000")) > 65


def test_product_ratings():
    text = output_of("Applications/ProductRatings/run")
    assert number_after("\nloss", text) < 1.5 * number_after("noise alone has", text)


def test_sensor():
    assert number_after("new windows", output_of("Applications/Sensor/run")) > 90


@needs_fashion_mnist
def test_few_shot():
    assert number_after("model.ini: accuracy", output_of("Applications/FewShot/run")) > 70


def test_cart_pole():
    # Random pushes last about 20 steps.
    assert number_after("episodes:", output_of("Applications/CartPole/run")) > 195


def test_causal_lm():
    download("HuggingFaceTB/SmolLM2-135M-Instruct")
    typed = "What is the capital of France?\nAnd of Italy?\n"
    assert re.search("Paris.*Rome", output_of("Applications/CausalLM/run", typed=typed), re.DOTALL)
