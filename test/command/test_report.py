"""`nntr train --report`."""

import os
import re
import signal
from dataclasses import dataclass, field
from html.parser import HTMLParser

import numpy as np
import pytest
from support import (
    CLASSES,
    CLASSIFIER,
    REGRESSOR,
    STATEFUL,
    TIMEOUT,
    expect_failure,
    json_lines,
    json_result,
    read,
    run,
    running,
    write,
    write_blobs,
)

TRAIN = "train model.ini --train data.csv"
REPORT = "--report run.html"


@dataclass
class Element:
    tag: str
    attributes: dict = field(default_factory=dict)
    children: list = field(default_factory=list)

    def all(self, tag=None, **wanted):
        """`kind` stands for the attribute `class`."""
        found = []
        for child in self.children:
            if isinstance(child, Element):
                attributes = child.attributes | {"kind": child.attributes.get("class")}
                if tag in (None, child.tag) and wanted.items() <= attributes.items():
                    found.append(child)
                found += child.all(tag, **wanted)
        return found

    def one(self, tag=None, **wanted):
        [element] = self.all(tag, **wanted)
        return element

    @property
    def text(self):
        return "".join(part if isinstance(part, str) else part.text for part in self.children)

    @property
    def rows(self):
        return [[cell.text for cell in row.children] for row in self.all("tr")]

    def curve(self, kind):
        points = self.one("g", kind=kind).one("polyline").attributes["points"]
        return np.array([point.split(",") for point in points.split()], float)


class Parser(HTMLParser):
    """Stricter than a browser: each element must be closed, in order."""

    def __init__(self):
        super().__init__()
        self.open = [Element("")]

    def handle_starttag(self, tag, attributes):
        element = Element(tag, dict(attributes))
        self.open[-1].children.append(element)
        if tag not in ("meta", "br"):
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, text):
        self.open[-1].children.append(text)


def page():
    """Parses run.html, and checks what holds for every report."""
    text = read("run.html").decode()
    parser = Parser()
    parser.feed(text)
    [root] = parser.open
    for element in root.all():
        assert element.tag not in ("script", "img", "link")
        assert not {"src", "href", "onerror"} & element.attributes.keys()
        assert not re.search(r"\b(nan|inf)\b", str(element.attributes))
    assert not re.search(r"url\(|@import", root.one("style").text)
    for svg in root.all("svg"):
        size = [float(number) for number in svg.attributes["viewbox"].split()[2:]]
        for group in svg.all("g"):
            points = svg.curve(group.attributes["class"])
            assert ((points >= 0) & (points <= size)).all()
    assert not [name for name in os.listdir() if name.endswith(".partial")]
    return root


def matrix_of(root):
    return [[int(count) for count in row[1:-1]] for row in root.one(kind="matrix").rows[1:-1]]


def test_the_curves_are_the_printed_figures_at_the_axes_scale():
    epochs = json_lines(f"{TRAIN} --valid data.csv --set optimizer.learning_rate=0.01 {REPORT}")
    for measure, factor in [("loss", 1), ("accuracy", 100)]:
        chart = page().one(id=measure)
        ticks = chart.all("text", **{"text-anchor": "end"})
        heights = [float(tick.attributes["y"]) for tick in ticks]
        values = [float(tick.text.rstrip("%")) for tick in ticks]
        for kind, prefix in [("train", ""), ("valid", "valid_")]:
            drawn = np.interp(-chart.curve(kind)[:, 1], np.negative(heights), values)
            printed = [factor * epoch[prefix + measure] for epoch in epochs]
            # Coordinates are rounded to a tenth of a pixel.
            assert drawn == pytest.approx(printed, abs=np.ptp(values) / 1000)


def test_the_steps_of_an_epoch_average_to_its_loss():
    run(f"{TRAIN} --set model.batch_size=5 --set optimizer.learning_rate=0.01 {REPORT}")
    chart = page().one(id="loss")
    means = chart.curve("steps")[:, 1].reshape(3, 6).mean(axis=1)
    assert means == pytest.approx(chart.curve("train")[:, 1], abs=0.1)


@pytest.mark.parametrize(
    ("flags", "role"),
    [
        ("", "training"),
        ("--valid few.csv", "validation"),
        ("--valid data.csv --test few.csv", "test"),
    ],
)
def test_the_confusion_is_evals_on_the_data_that_is_most_held_out(flags, role):
    write("few.csv", "\n".join(read("data.csv").decode().splitlines()[:9]))
    run(f"{TRAIN} --epochs 1 --set optimizer.learning_rate=0.001 --out m.gguf {flags} {REPORT}")
    counted = json_result("eval m.gguf --confusion --data", "few.csv" if flags else "data.csv")
    card = page().one(id="confusion")
    assert counted["accuracy"] < 1
    assert matrix_of(card) == counted["confusion"]
    assert card.one(kind="matrix").rows[0][1:-1] == CLASSES
    assert f"on the {role} data" in card.text


@pytest.mark.parametrize(
    "section",
    [
        "[valid_set]\ntype = file\npath = data.csv\n",
        "[DataSet]\nTrainData = data.dat\nValidData = data.csv\n",
    ],
)
def test_the_descriptions_data_counts_too(section):
    write("model.ini", CLASSIFIER + section)
    run(f"{TRAIN} {REPORT}")
    assert "on the validation data" in page().one(id="confusion").text


def test_each_layer_has_its_time_and_memory():
    write("model.ini", CLASSIFIER.replace("[hidden]", "[block.dense]"))
    table = run(f"{TRAIN} {REPORT} --profile trace.json").stderr
    assert re.findall(r"^(block[.\w]*) ", table, re.M) == ["block.dense"]
    rows = page().one(id="layers").rows[1:]
    layers = json_result("inspect model.ini")["layers"]
    assert [row[0] for row in rows] == [layer["name"] for layer in layers]
    assert sum(float(row[5].rstrip("%") or 0) for row in rows) == pytest.approx(100, abs=0.5)
    assert rows[1][3] == "40"
    assert rows[1][7:9] == ["160 B", "128 B"]


@pytest.mark.parametrize("flags", ["", "--memory-limit 4M"])
def test_it_changes_neither_the_weights_nor_the_output(flags):
    write("model.ini", STATEFUL)
    line = f"{TRAIN} --valid data.csv {flags} --out"
    runs = [json_lines(f"{line} plain.gguf"), json_lines(f"{line} watched.gguf {REPORT}")]
    assert read("plain.gguf") == read("watched.gguf")
    plain, watched = ([epoch | {"seconds": 0} for epoch in epochs] for epochs in runs)
    assert plain == watched


def test_a_regression_has_only_its_loss():
    write("model.ini", REGRESSOR)
    run(f"train model.ini --train x.npy y.npy {REPORT}")
    root = page()
    assert len(root.one(id="loss").curve("train")) == 3
    assert "accuracy" not in root.one("body").text.lower()
    assert not root.all(id="confusion")


@pytest.mark.parametrize("rate", [0, 0.05])
def test_one_step_is_enough(rate):
    flags = f"--epochs 1 --set model.batch_size=64 --set optimizer.learning_rate={rate}"
    run(f"{TRAIN} {flags} {REPORT}")
    assert len(page().one(id="accuracy").all("circle")) == 1


def test_a_long_run_gives_a_small_page():
    run(f"{TRAIN} --epochs 5000 {REPORT}")
    assert 200 <= len(page().one(id="loss").curve("steps")) <= 400
    assert len(read("run.html")) < 300_000


def test_a_thousand_classes_are_all_listed():
    write("data.csv", "".join(f"{k % 7},{k % 11},{k % 13},0,kind{k}\n" for k in range(1000)))
    run(f"{TRAIN} --epochs 1 --set out.unit=1000 {REPORT}")
    card = page().one(id="confusion")
    assert {row[0] for row in card.one("details").rows[1:]} == {f"kind{k}" for k in range(1000)}
    tiles = card.one("svg").all("title")
    assert sum(int(tile.text.split(": ")[-1]) for tile in tiles) == 1000


def test_more_classes_than_a_matrix_takes_leave_a_remark():
    run(f"train model.ini --train x.npy y.npy --set out.unit=5000 {REPORT}")
    assert "at most 4096 classes" in page().one(id="confusion").text


def test_hundreds_of_layers_are_folded_behind_the_costliest():
    more = "".join(f"[fc{k}]\ntype = fully_connected\nunit = 4\n" for k in range(300))
    write("model.ini", CLASSIFIER.replace("[out]", more + "[out]"))
    run(f"{TRAIN} --epochs 1 --set optimizer.learning_rate=0.001 {REPORT}")
    slowest, largest, everything = (table.rows for table in page().one(id="layers").all("table"))
    assert (len(slowest), len(largest)) == (16, 16)
    assert len(everything) > 300
    assert largest[1][0] == "hidden"


def test_names_stay_text():
    names = ['"><script>x</script>', "<img src=x onerror=y>", "ä &amp; {0} </pre>"]
    rows = read("data.csv").decode()
    for old, new in zip(CLASSES, names, strict=True):
        rows = rows.replace(old, '"' + new.replace('"', '""') + '"')
    write("<u>.csv", rows)
    write("<s>.ini", CLASSIFIER.replace("epochs", "save_path = <em>&lt.gguf\nepochs"))
    run(f"train <s>.ini --train <u>.csv --out <q>.gguf {REPORT}")
    root = page()
    assert not [tag for tag in ["u", "s", "em", "q"] if root.all(tag)]
    assert root.one(kind="matrix").rows[0][1:-1] == names
    assert "<em>&lt.gguf" in root.one("pre").text


def test_a_warning_is_given_once_and_shown():
    result = run(f"{TRAIN} --set out.unit=4 {REPORT}")
    [warning] = re.findall("nntr: warning: (.*)", result.stderr)
    assert warning in page().one(kind="notice").text


def test_an_interrupted_run_and_its_resumption_have_reports():
    write_blobs(20_000)
    line = f"{TRAIN} --out m.gguf {REPORT} --epochs"
    with running(line, 1_000_000) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        _, message = process.communicate(timeout=TIMEOUT)
    assert process.returncode == 130
    root = page()
    assert "Interrupted" in root.one("h1").text
    assert root.all(id="confusion")

    done = int(re.search(r"Interrupted with (\d+) epoch", message)[1])
    run(f"{line} {done + 2} --resume")
    assert [row[0] for row in page().one(id="details").rows[1:]] == [f"{done + 1}", f"{done + 2}"]


def test_a_run_with_nothing_left_to_do_has_a_report():
    run(f"{TRAIN} --out m.gguf")
    run(f"{TRAIN} --out m.gguf --resume {REPORT}")
    assert np.trace(matrix_of(page())) == 30


def test_a_run_that_diverges_shows_how():
    write("model.ini", REGRESSOR.replace("adam", "sgd").replace("0.05", "50"))
    message = run(f"train model.ini --train x.npy y.npy {REPORT}", status=1).stderr
    root = page()
    assert "Failed" in root.one("h1").text
    assert root.one(kind="notice").text in message
    assert len(root.one(id="loss").curve("steps")) > 1


def test_a_run_that_cannot_start_leaves_the_old_report():
    write("run.html", "old")
    expect_failure(f"train model.ini --train absent.csv {REPORT}", "absent.csv")
    assert read("run.html") == b"old"


def test_a_bad_path_is_found_before_training():
    os.mkdir("folder.html")
    expect_failure(f"{TRAIN} --report folder.html", "folder.html", "not a regular file")
    expect_failure(f"{TRAIN} --report absent/run.html", "absent/run.html", "No such file")
    expect_failure(f"{TRAIN} --report {'x' * 300}.html", "too long")
    expect_failure(f"{TRAIN} --report model.ini", ".html", status=2)
