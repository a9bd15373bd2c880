"""Files as editors, Windows and spreadsheets save them give the result of a clean one, or a message
that names the cause."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import (
    CLASSIFIER,
    ROOT,
    expect_failure,
    json_lines,
    json_result,
    read,
    run,
    values_read,
    write,
)

FIXTURES = ROOT / "test/fixtures"
TEXT = "The first line.\nLe café est très bon.\n"
RECORDS = [{"text": TEXT}, {"prompt": "Un café?", "completion": "Oui."}]
TUNE = "finetune llm --context 32 --epochs 1 --threads 1 --out adapter.gguf --train"
BYTE_MODEL = """\
[Model]
loss = cross
[Optimizer]
type = sgd
learning_rate = 0.1
[bytes]
type = embedding | input_shape = 1:1:8 | in_dim = 256 | out_dim = 4
[next]
type = fully_connected | unit = 256 | activation = softmax
"""


@pytest.fixture
def llm():
    shutil.copytree(FIXTURES / "llm/llama", "llm")


def save(name, text, encoding="utf-8", newline="\n"):
    Path(name).write_text(text, encoding=encoding, newline=newline)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("savetxt.txt", "# a b c\n1.5e+00 1.0e+00 -3.0e+00\n4.0e+00 0.0e+00 6.0e+00\n"),
        (
            "aligned.txt",
            "Results of the first run\r\n  a   b   c\r\n1.5   1  -3\r\n  4   0   6 \r\n",
        ),
        ("commas.txt", "1,5 1 -3\n4 0 6\n"),
        ("table.dat", "1.5\t1\t-3\n4\t0\t6\n" + "\n" * 9),  # as long as two samples of floats
        ("dummies.csv", "a,b,c\n1.5,True,-3\n4,FALSE,6\n"),
        ("joined.csv", "\ufeff1.5,1,-3\r\n\ufeff4,0,6\r\n\x1a"),
        ("powershell.csv", '#TYPE Row\r\n"a","b","c"\r\n"1.5","1","-3"\r\n"4","0","6"\r\n'),
        ("excel.csv", "L\udce4nge;b;c\r\n1,5;1;-3\r\n4;0;6\r\n"),  # a header in Windows-1252
    ],
)
def test_tables(name, text):
    write(name, text)
    values, warnings = values_read(name, "1:1:3")
    assert values.tolist() == [1.5, 1, -3, 4, 0, 6]
    assert not warnings


def test_spaces_between_thousands_separate_no_columns():
    write("t.csv", "1 234\n12 345 678\n")
    assert values_read("t.csv", "1:1:1")[0].tolist() == [1234, 12345678]


@pytest.mark.parametrize("text", ["0,1,2\n7,5,9\n", "2021,2022,2023\n7.5,5,9\n"])
def test_a_row_that_may_be_the_header_is_pointed_out(text):
    write("t.csv", text)
    values, warnings = values_read("t.csv", "1:1:3")
    assert len(values) == 6
    assert "t.csv:1: this row is taken as a sample" in warnings


def test_names_with_accents_match_in_any_letter_case():
    table = "a,b,c,d,Espèce\n1,2,3,4,bête\n4,3,2,1,élan\n1,1,1,1,âne\n"
    write("lower.csv", table)
    write("upper.csv", table.upper().replace("É", "E\u0301"))
    run("train model.ini --train lower.csv --out model.gguf")
    score = "eval model.gguf --label espèce --data"
    assert json_result(f"{score} upper.csv") == json_result(f"{score} lower.csv")


@pytest.mark.parametrize(
    ("text", "flags", "place"),
    [
        ("1,2,3,4,a\n4,3,2,1,bête\n", "", "t.csv:2: column 5"),
        ("1;2;3;4;0\n4;3;2\xa0000;1;1\n", "", "t.csv:2: column 3"),
        ("a,b,c,d,espèce\n1,2,3,4,0\n", "--label espèce", "t.csv: the header"),
    ],
)
def test_excels_own_encoding_is_named_where_it_matters(text, flags, place):
    save("t.csv", text, "cp1252")
    expect_failure(f"eval model.ini --data t.csv {flags}", f"{place} is not UTF-8", "CSV UTF-8")


@pytest.mark.parametrize(
    ("name", "remedy"), [("a.HEIC", "PNG"), ("a.parquet", "CSV"), ("a.csv.xz", "unpack")]
)
def test_other_formats_are_not_taken_for_floats(name, remedy):
    shutil.copy("data.dat", name)
    expect_failure(f"eval model.ini --data {name}", name, remedy)


@pytest.mark.parametrize(
    "kind", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"]
)
def test_npy_of_every_type_and_order(kind):
    for byte_order, order in ["<C", "<F", ">C", ">F"]:
        array = np.arange(24).reshape(2, 3, 4).astype(byte_order + kind, order=order)
        np.save("a.npy", array)
        expected = array.astype(np.float32).ravel() / (255 if kind == "u1" else 1)
        np.testing.assert_array_equal(values_read("a.npy", "1:3:4")[0], expected)


@pytest.mark.parametrize("kind", ["c8", "U3"])
def test_npy_of_no_real_numbers_is_refused(kind):
    np.save("a.npy", np.ones((2, 4), kind))
    expect_failure("predict model.ini --data a.npy", f"<{kind}", "integers or floats")


def outcome(line):
    """What a command makes of text.txt, and its warnings."""
    result = run(line)
    return read("out.gguf") if "--out" in line else result.stdout, result.stderr


@pytest.mark.usefixtures("llm")
@pytest.mark.parametrize(
    "line",
    [
        "perplexity llm --file text.txt",
        "generate llm --max-tokens 8 --file text.txt",
        "train bytes.ini --out out.gguf --train text.txt",
    ],
)
def test_texts(line):
    write("bytes.ini", BYTE_MODEL)
    save("text.txt", TEXT)
    clean, warnings = outcome(line)
    assert "UTF-8" not in warnings
    for encoding, newline in [("utf-8-sig", "\r\n"), ("utf-8", "\r")]:
        save("text.txt", TEXT, encoding, newline)
        assert outcome(line)[0] == clean
    for encoding, number in [("cp1252", 2), ("utf-16", 1), ("utf-16-le", 1)]:
        save("text.txt", TEXT[:25], encoding)
        assert f"text.txt:{number}: this is not UTF-8 text" in outcome(line)[1]


@pytest.mark.usefixtures("llm")
def test_tokenize_says_what_other_commands_leave_out():
    save("text.txt", TEXT)
    assert not run("tokenize llm --file text.txt").stderr
    save("text.txt", TEXT, newline="\r\n")
    assert "carriage returns" in run("tokenize llm --file text.txt").stderr


@pytest.mark.usefixtures("llm")
def test_questions_from_a_file():
    chat = "chat llm --max-tokens 4"
    clean = run(chat, input="one\ntwo\n").stdout
    assert run(chat, input="\ufeffone\r\n\r\ntwo\r\n").stdout == clean
    assert "stdin:2: this is not UTF-8" in run(chat, input="one\ncaf\udce9\n").stderr


@pytest.mark.usefixtures("llm")
def test_records_in_any_layout_train_the_same_adapter():
    lines = [json.dumps(record, ensure_ascii=False) for record in RECORDS]
    indented = "\n".join(json.dumps(record, indent=2) for record in RECORDS)
    adapters = set()
    for text in [
        "\n".join(lines),
        "".join(lines),
        "".join(f"\ufeff{line}\r\n\r\n" for line in lines),
        indented,
        json.dumps(RECORDS, indent=2),
    ]:
        write("samples.json", text)
        run(f"{TUNE} samples.json")
        adapters.add(read("adapter.gguf"))
    assert len(adapters) == 1
    write("samples.json", indented + '\n{\n"text": 5}')
    expect_failure(f"{TUNE} samples.json", "samples.json:8:", "must be a string")


@pytest.mark.usefixtures("llm")
def test_json_that_is_read_as_plain_text_is_pointed_out():
    write("samples.txt", json.dumps(RECORDS[0], indent=2))
    assert "samples.txt: this is read as plain text" in run(f"{TUNE} samples.txt").stderr


@pytest.mark.usefixtures("llm")
@pytest.mark.parametrize(("role", "is_odd"), [("User ", False), ("human", True)])
def test_an_odd_role_is_pointed_out(role, is_odd):
    messages = [{"role": role, "content": "on"}, {"role": "assistant", "content": "off"}]
    write("chat.jsonl", json.dumps({"messages": messages}))
    warnings = run(f"{TUNE.replace('32', '64')} chat.jsonl").stderr
    assert ("chat.jsonl:1: the role" in warnings) == is_odd


def test_the_files_of_a_models_folder():
    shutil.copytree(FIXTURES / "llm/llama_biased", "llm")
    line = "generate llm --chat --prompt Hello --max-tokens 8"
    clean = run(line).stdout
    for path in sorted(Path("llm").glob("*.j*")):
        text = path.read_text(encoding="utf-8")
        save(path, text, "utf-16")
        expect_failure(line, path.stem.replace("_template", " template"), "not UTF-8")
        save(path, text, "utf-8-sig", "\r\n")
        assert run(line).stdout == clean


AWKWARD_NAMES = ["mes données (2)", "数据 #1; a=b", "[2024] it's 100% {new}, [raw]"]


@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_paths_of_every_command_for_networks(name):
    run("train model.ini --train data.csv --out model.gguf")
    clean = json_lines("predict model.gguf --data x.npy")
    write(f"{name}.INI", CLASSIFIER)
    shutil.copy("data.csv", name)
    model = f"{name}.GGUF"
    outputs = ["--out", model, "--report", f"{name}.html", "--profile", f"{name}.json"]
    run("train", f"{name}.INI", "--train", name, "--valid", name, *outputs)
    assert json_lines("predict --data", name, model) == clean
    assert json_result("eval", model, "--data", name) == json_result(
        "eval model.gguf --data data.csv"
    )
    run("predict", model, "--data", name, "--out", f"{name}.npy")
    run("convert", model, f"{name}.safetensors")
    weights = ["--weights", f"{name}.safetensors"]
    assert json_result("inspect", f"{name}.INI", *weights) == json_result("inspect model.ini")
    run("bench --threads 1", model)
    assert all(read(name + extension) for extension in [".html", ".json", ".npy"])


@pytest.mark.usefixtures("llm")
@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_paths_of_every_command_for_language_models(name):
    write("text.txt", TEXT)
    run(f"{TUNE} text.txt")
    shutil.copytree("llm", name)
    text, adapter = f"{name}/{name}", f"{name} adapter/"
    write(text, TEXT)
    run("finetune --context 32 --epochs 1 --threads 1", name, "--train", text, "--out", adapter)
    for verb in ["perplexity", "generate --max-tokens 4"]:
        clean = run(f"{verb} llm --adapter adapter.gguf --file text.txt").stdout
        assert run(verb, name, "--adapter", adapter, "--file", text).stdout == clean
    run("convert", f"{name}/", f"{name}.gguf")
    ids = json_result("tokenize llm --file text.txt")
    assert json_result("tokenize", f"{name}.gguf", "--file", text) == ids
