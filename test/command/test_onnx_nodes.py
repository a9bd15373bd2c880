"""ONNX's own node tests pass, or are refused for the reasons that docs/onnx.md gives.

NNTR_UPDATE_DOCS=1 writes that table anew.
"""

import json
import os
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest
from support import ROOT, command, run

onnx = pytest.importorskip("onnx")

CASES = Path("/usr/share/libonnx-testdata/data/node")
PAGE = ROOT / "docs/onnx.md"
HEADER = "| Operator | Cases passed | Cases refused, and why |\n|---|---|---|\n"


def claimed_operators():
    sources = (ROOT / "nntrainer/formats/onnx/operators").glob("*.cpp")
    tables = [
        re.search(r"Operator operators\[\].*?\n};", path.read_text(), re.S) for path in sources
    ]
    return sorted(
        name for table in tables if table for name in re.findall(r'^    \{"(\w+)"', table[0], re.M)
    )


class Case:
    def __init__(self, folder):
        self.folder, self.model = folder, onnx.load(folder / "model.onnx")
        self.operator = self.model.graph.node[0].op_type

    def counts(self):
        """It is about one node, and about floats, in tensors of up to four axes."""
        graph = self.model.graph
        kinds = [port.type.tensor_type for port in [*graph.input, *graph.output]]
        types = {kind.elem_type for kind in kinds}
        plain = {onnx.TensorProto.INT32, onnx.TensorProto.INT64, onnx.TensorProto.BOOL}
        is_flat = all(len(kind.shape.dim) <= 4 for kind in kinds)
        return len(graph.node) == 1 and is_flat and types - plain == {onnx.TensorProto.FLOAT}

    def arrays(self, kind):
        paths = sorted(self.folder.glob(f"test_data_set_0/{kind}_*.pb"))
        return [onnx.numpy_helper.to_array(onnx.load_tensor(path)) for path in paths]

    def write(self, free_inputs):
        """The cases give even weights and axes as inputs. Exports have them as initializers."""
        model = onnx.load(self.folder / "model.onnx")
        for k, values in enumerate(self.arrays("input")):
            if k not in free_inputs:
                name = model.graph.input[k].name
                model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
        if not free_inputs:
            model.graph.input.append(onnx.helper.make_tensor_value_info("unused", 1, [1]))
        onnx.save(model, "case.onnx")

    def variants(self):
        """The sets of inputs that stay inputs: all floats, the first one, and none."""
        floats = [k for k, x in enumerate(self.arrays("input")) if x.dtype == np.float32]
        return list(dict.fromkeys([tuple(floats), tuple(floats[:1]), ()]))


def with_samples_first(x, samples, preferred):
    fits = [axis for axis in [preferred, *range(x.ndim)] if x.shape[axis:][:1] == (samples,)]
    return (np.moveaxis(x, fits[0], 0) if samples > 1 else x).reshape(samples, -1)


def check_outputs(case, free_inputs, inspection):
    description = json.loads(inspection.stdout)
    shapes = {layer["name"]: layer["output_shapes"][0] for layer in description["layers"]}
    names = [port.name.lower() for port in case.model.graph.input]
    given = [(names[k], case.arrays("input")[k]) for k in free_inputs if names[k] in shapes]
    given = given or [("unused", np.zeros(1, np.float32))]
    samples = given[0][1].size // np.prod(shapes[given[0][0]])
    for name, values in given:
        axis = 1 if "batch is axis 1" in inspection.stderr else 0
        np.save(f"{name}.npy", with_samples_first(values, samples, axis))
    run(
        "predict case.onnx --out y.npy --set model.batch_size=2 --data",
        *(f"{n}.npy" for n, _ in given),
    )

    rest = np.load("y.npy").reshape(samples, -1)
    for expected in case.arrays("output"):
        if case.operator in ("Shape", "Size"):  # a constant is given for each sample
            expected = np.tile(expected, (samples, 1))
        actual, rest = np.hsplit(rest, [expected.size // samples])
        # The batch may have moved. These are the tolerances of ONNX's own runner, but for zeros.
        orders = [
            expected,
            *(
                np.moveaxis(expected, k, 0)
                for k in range(expected.ndim)
                if expected.shape[k] == samples > 1
            ),
        ]
        assert any(
            np.allclose(actual, y.reshape(samples, -1), 1e-3, 1e-5, equal_nan=True) for y in orders
        ), f"{case.folder.name} with the inputs {free_inputs}"
    assert rest.size == 0


def refusal_of(case):
    """None if it runs with an input, or has none; and it must be right whenever it runs."""
    reasons = {}
    for free_inputs in case.variants():
        case.write(free_inputs)
        result = subprocess.run(command("inspect case.onnx --json"), capture_output=True, text=True)
        assert result.returncode in (0, 1), case.folder.name
        if result.returncode == 0:
            check_outputs(case, free_inputs, result)
        else:
            reasons[free_inputs] = re.sub(
                r'.*(onnx|"\)?): ', "", result.stderr.partition("\nnote:")[0].splitlines()[-1]
            )
    judged = [inputs for inputs in case.variants() if inputs] or [()]
    return reasons[judged[-1]] if all(inputs in reasons for inputs in judged) else None


@pytest.mark.skipif(not CASES.exists(), reason="Debian's libonnx-testdata is not installed")
def test_the_documented_table():
    operators = claimed_operators()
    outcomes = defaultdict(Counter)
    for case in map(Case, sorted(CASES.iterdir())):
        if case.operator in operators and case.counts():
            outcomes[case.operator][refusal_of(case)] += 1
    passed = sum(counts[None] for counts in outcomes.values())
    refused = sum(counts.total() for counts in outcomes.values()) - passed

    table = HEADER
    for operator in operators:
        counts = outcomes[operator]
        reasons = "<br>".join(f"{n}: {reason}" for reason, n in counts.items() if reason)
        table += f"| {operator} | {counts[None] if counts else 'has none'} | {reasons} |\n"
    table += f"| All | {passed} | {refused} |\n"
    page = PAGE.read_text()
    documented = re.search(re.escape(HEADER) + r"(\|.*\n)*", page)[0]
    if os.environ.get("NNTR_UPDATE_DOCS"):
        PAGE.write_text(page.replace(documented, table))
    else:
        assert table == documented
