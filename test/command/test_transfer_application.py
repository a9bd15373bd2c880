"""Applications/TransferLearning, on a tenth of its images."""

import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, download, json_lines, json_result

APPLICATION = ROOT / "Applications/TransferLearning"
DATA = Path("/usr/share/datasets/fashion-mnist")


def run_script(name, *arguments):
    subprocess.run([sys.executable, APPLICATION / name, *arguments], check=True)


@pytest.mark.skipif(not DATA.exists(), reason="dataset-fashion-mnist is not installed")
def test_it_learns_from_ten_images_a_class():
    download("timm/resnet18.a1_in1k")
    run_script("make_backbone.py", "resnet18.onnx")
    run_script("make_folder.py", DATA, "few", "10")
    run_script("make_folder.py", DATA, "unseen", "40")
    for seen in Path("few").glob("*/*.png"):
        Path("unseen", *seen.parts[1:]).unlink()

    line = "train --train few --set resnet.backbone=resnet18.onnx --out clothes.gguf"
    assert len(json_lines(line, APPLICATION / "model.ini")) == 10
    Path("resnet18.onnx").unlink()
    score = json_result("eval clothes.gguf --data unseen")
    assert score["samples"] == 300
    assert score["accuracy"] > 0.6
