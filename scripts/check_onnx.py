#!/usr/bin/env python3
"""Exports PyTorch models in several ways, and compares the imported models' outputs with ONNX
Runtime's, and their gradients with PyTorch's. It needs torch, onnx, onnxscript, onnxruntime,
safetensors, timm, torchvision and transformers."""

import argparse
import json
import logging
import subprocess
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx_zoo import CASES, Case
from safetensors.numpy import load_file
from torch import nn

ROOT = Path(__file__).resolve().parents[1]
SAMPLES = 3
#: Of the largest output, or of 1 if that is more.
OUTPUT_TOLERANCE = 1e-4
#: Of the length of the whole gradient, which PyTorch computes in FP64. In a large model, rounding
#: moves some value across a ReLU's kink; twice the error of PyTorch's own FP32 is then allowed.
GRADIENT_TOLERANCE = 1e-4


@dataclass
class Export:
    dynamo: bool
    opset: int
    #: None leaves it free.
    batch: int | None


EXPORTS = {
    "script": Export(False, 17, None),
    "script_1": Export(False, 14, 1),
    "script_4": Export(False, 20, 4),
    "dynamo": Export(True, 18, None),
    "dynamo_1": Export(True, 20, 1),
}


def fold_batch_norms(model: Any, inputs: list[Any]) -> None:
    """Both exporters would fold them into the convolutions, whose gradients then differ."""
    made_by: dict[int, tuple[Any, Any]] = {}

    def note(conv: Any, _: Any, output: Any) -> None:
        made_by[id(output)] = (conv, output)

    def fold(norm: Any, given: Any) -> None:
        if id(given[0]) in made_by:
            conv = made_by[id(given[0])][0]
            statistics = norm.running_mean, norm.running_var, norm.eps, norm.weight, norm.bias
            conv.weight, conv.bias = nn.utils.fuse_conv_bn_weights(
                conv.weight, conv.bias, *statistics
            )
            norm.forward = getattr(norm, "act", nn.Identity()).forward

    hooks = [m.register_forward_hook(note) for m in model.modules() if isinstance(m, nn.Conv2d)]
    hooks += [
        m.register_forward_pre_hook(fold) for m in model.modules() if isinstance(m, nn.BatchNorm2d)
    ]
    model(*inputs)
    for hook in hooks:
        hook.remove()


def prepare(case: Case) -> Any:
    """No two weights of the model are equal, except by chance."""
    torch.manual_seed(1)
    model = case.build()
    for parameter in model.parameters():
        is_untouched = parameter.unique().numel() == 1
        parameter.data += torch.randn_like(parameter) * (0.1 if is_untouched else 1e-3)
    # Statistics that fit the weights keep the signal alive through a deep model.
    for norm in model.modules():
        if hasattr(norm, "momentum"):
            norm.momentum = 1.0
    model.train()(*case.inputs(8))
    fold_batch_norms(model.eval(), case.inputs(2))
    return model


def write_export(model: Any, case: Case, export: Export, path: Path) -> None:
    inputs = tuple(case.inputs(export.batch or 2))
    names = [f"input{k}" for k in range(len(inputs))]
    free = {name: {axis: "batch"} for name, axis in zip(names, case.input_axes, strict=False)}
    options: dict[str, Any] = {}
    if not export.batch and export.dynamo:
        shapes = torch.export.ShapesCollection()
        for tensor, axis in zip(inputs, case.input_axes, strict=False):
            shapes[tensor] = {axis: torch.export.Dim.AUTO}
        options["dynamic_shapes"] = shapes.dynamic_shapes(model, inputs)
    elif not export.batch:
        options["dynamic_axes"] = free
    torch.onnx.export(
        model,
        inputs,
        path,
        dynamo=export.dynamo,
        opset_version=export.opset,
        input_names=names,
        verbose=False,
        **options,
    )


def runtime_outputs(path: Path, case: Case, inputs: list[Any], batch: int) -> Any:
    """Sample by sample, each repeated to fill the export's batch."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(path, options)
    rows = []
    for sample in range(SAMPLES):
        feed = {
            port.name: np.take(x.numpy(), [sample] * batch, axis)
            for port, x, axis in zip(session.get_inputs(), inputs, case.input_axes, strict=False)
        }
        rows.append(np.take(session.run(None, feed)[0], 0, case.output_axis))
    return np.stack(rows)


class Check:
    """One model, with a batch of samples and PyTorch's gradients for it, in a folder."""

    def __init__(self, name: str, folder: Path, program: Path) -> None:
        self.case, self.folder, self.program = CASES[name], folder, program
        folder.mkdir(parents=True, exist_ok=True)
        self.model = prepare(self.case)
        self.inputs = self.case.inputs(SAMPLES)
        self.files = [f"input{k}.npy" for k in range(len(self.inputs))]
        for file, x, axis in zip(self.files, self.inputs, self.case.input_axes, strict=False):
            np.save(folder / file, x.movedim(axis, 0).flatten(1).numpy())

        target = torch.randn_like(self.outputs(self.inputs))
        np.save(folder / "target.npy", target.numpy())
        self.weights, rounded = self.backward(torch.float32, target)
        _, self.gradients = self.backward(torch.float64, target)
        self.own_error = float(
            np.linalg.norm(rounded - self.gradients) / np.linalg.norm(self.gradients)
        )
        self.model.float()

    def outputs(self, inputs: list[Any]) -> Any:
        return self.model(*inputs).movedim(self.case.output_axis, 0).flatten(1)

    def backward(self, precision: Any, target: Any) -> tuple[Any, Any]:
        """All weights that have a gradient, and their gradients."""
        self.model.to(precision).zero_grad()
        inputs = [x.to(precision) if x.is_floating_point() else x for x in self.inputs]
        nn.functional.mse_loss(self.outputs(inputs), target.to(precision)).backward()
        trained = [p for p in self.model.parameters() if p.grad is not None]
        weights = torch.cat([p.detach().flatten() for p in trained])
        return weights.numpy(), torch.cat([p.grad.flatten() for p in trained]).numpy()

    def nntr(self, *arguments: str) -> str:
        result = subprocess.run(
            [self.program, *arguments], cwd=self.folder, capture_output=True, text=True
        )
        if result.returncode != 0:
            raise RuntimeError(result.stderr.strip())
        return result.stdout

    def output_error(self, file: str, export: Export) -> float:
        """By way of the printed description, so that this is known to read back."""
        (self.folder / "model.ini").write_text(self.nntr("inspect", file, "--ini"))
        self.nntr("convert", file, "before.safetensors")
        self.nntr(
            "predict",
            "model.ini",
            "--weights=before.safetensors",
            "--set=model.batch_size=2",
            "--out=output.npy",
            "--data",
            *self.files,
        )
        expected = runtime_outputs(self.folder / file, self.case, self.inputs, export.batch or 2)
        error = np.load(self.folder / "output.npy").reshape(expected.shape) - expected
        return float(abs(error).max() / max(1, abs(expected).max()))

    def gradient_error(self, file: str) -> tuple[float, float]:
        """And the share of PyTorch's weights that was compared. Exporters rename and rearrange
        weights, so each is found by its value. One step of SGD reveals our gradients."""
        rate = 1000
        settings = [
            "model.loss=mse",
            f"model.batch_size={SAMPLES}",
            "optimizer.type=sgd",
            f"optimizer.learning_rate={rate}",
        ]
        layers = json.loads(self.nntr("inspect", file, "--json"))["layers"]
        # In training they would take the batch's statistics, and PyTorch's model does not.
        frozen = [layer["name"] for layer in layers if layer["type"] == "batch_normalization"]
        settings += [f"{name}.frozen=true" for name in frozen]
        flags = [f"--set={setting}" for setting in settings]
        self.nntr(
            "train",
            file,
            *flags,
            "--epochs=1",
            "--out=after.safetensors",
            "--train",
            *self.files,
            "target.npy",
        )
        before, after = (load_file(self.folder / f"{n}.safetensors") for n in ("before", "after"))
        names = [name for name in before if name.rpartition(".")[0] not in frozen]
        weights = np.concatenate([before[name].ravel() for name in names])
        gradients = (weights - np.concatenate([after[name].ravel() for name in names])) / rate

        # Weights that have one value by chance are compared by the sum of their gradients.
        values, places = np.unique(np.concatenate([weights, self.weights]), return_inverse=True)
        ours, theirs = np.split(places, [weights.size])
        shared = np.bincount(ours, minlength=values.size) == np.bincount(
            theirs, minlength=values.size
        )
        expected = np.bincount(theirs, self.gradients, values.size)[shared]
        error = np.bincount(ours, gradients, values.size)[shared] - expected
        return float(np.linalg.norm(error) / np.linalg.norm(expected)), float(shared[theirs].mean())

    def run(self, kind: str) -> bool | None:
        """None if there is no such export to check."""
        file, export = f"{kind}.onnx", EXPORTS[kind]
        print(f"{self.folder.name:24}{kind:10}", end="", flush=True)
        try:
            if not (self.folder / file).exists():
                write_export(self.model, self.case, export, self.folder / file)
        except Exception as error:
            print("PyTorch cannot export it:", str(error).splitlines()[0])
            return None
        try:
            output, (gradient, share) = self.output_error(file, export), self.gradient_error(file)
        except RuntimeError as error:
            print("FAILED", error)
            return False
        holds = output <= OUTPUT_TOLERANCE and gradient <= max(
            GRADIENT_TOLERANCE, 2 * self.own_error
        )
        print(
            f"outputs {output:.0e}  gradients {gradient:.0e} of {share:4.0%}",
            f"(PyTorch's FP32: {self.own_error:.0e})",
            "" if holds else "FAILED",
        )
        return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--exports", nargs="+", choices=list(EXPORTS), default=list(EXPORTS))
    parser.add_argument("--nntr", type=Path, default=ROOT / "build/nntr")
    parser.add_argument(
        "--folder", type=Path, default=ROOT / "build/onnx", help="keeps the exports"
    )
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)

    results = []
    for name in arguments.models:
        check = Check(name, arguments.folder / name, arguments.nntr.absolute())
        results += [check.run(kind) for kind in arguments.exports]
    passed, failed, skipped = (results.count(outcome) for outcome in (True, False, None))
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
