"""`finetune` and adapters. PEFT's results come from scripts/make_lora_fixtures.py."""

import json
import shutil
import signal
import subprocess
from pathlib import Path

import gguf
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file
from support import (
    NNTR,
    ROOT,
    TIMEOUT,
    command,
    expect_failure,
    json_lines,
    json_result,
    parse_json,
    read,
    run,
    write,
)

FIXTURES = ROOT / "test/fixtures"
MODELS = sorted(path.name for path in (FIXTURES / "lora").iterdir() if path.is_dir())
WEIGHTS = "adapter_model.safetensors"
TUNE = "finetune llm --train samples.jsonl --context 64"
SGD = "--learning-rate 1 --set optimizer.type=sgd --set model.clip_grad_by_norm=1e9"
TEXT = "the rain in the north ends in an hour, and then the sun is out. " * 5


def copy_model(name):
    """Makes llm/, peft/, samples.jsonl and ids.npy, and returns PEFT's results."""
    shutil.copytree(FIXTURES / "llm" / name, "llm")
    shutil.copytree(FIXTURES / "lora" / name, "peft")
    shutil.copy(FIXTURES / "lora/samples.jsonl", ".")
    np.save("ids.npy", np.load("llm/expected.npz")["ids"][None])
    return np.load("peft/expected.npz")


def write_samples(*samples):
    write("samples.jsonl", "".join(json.dumps(sample) + "\n" for sample in samples))


def logits(model, options=""):
    run(f"predict {model} --data ids.npy --out logits.npy {options}")
    return np.load("logits.npy")[0, -4:]


def error(ours, theirs):
    return np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)


def losses(line):
    return [step["loss"] for step in json_lines(line)]


def gradients(options="--steps 1", line=TUNE):
    run(f"{line} --adapter peft --out after {SGD} {options}")
    start, end = load_file(f"peft/{WEIGHTS}"), load_file(f"after/{WEIGHTS}")
    assert start.keys() == end.keys()
    return {name: start[name] - end[name] for name in sorted(start)}


def joined(tensors):
    return np.concatenate([tensor.ravel() for tensor in tensors.values()])


@pytest.mark.parametrize("name", MODELS)
def test_gradients_and_losses_are_those_of_peft(name):
    expected = copy_model(name)
    for key, gradient in gradients().items():
        assert error(gradient, expected[key]) < 1e-3, key
    options = "--steps 20 --learning-rate 0.003"
    ours = losses(f"{TUNE} --adapter peft --out tuned {options}")
    assert ours == pytest.approx(expected["losses"], rel=1e-3)
    ours = losses(f"{TUNE} --full --out full.gguf {options}")
    assert ours == pytest.approx(expected["full_losses"], rel=2e-3)
    [next_loss] = losses(f"{TUNE.replace('llm', 'full.gguf')} --steps 1 --out next")
    assert next_loss < ours[-1]


@pytest.mark.parametrize("name", MODELS)
def test_adapters_travel_between_formats_and_bases(name):
    expected = copy_model(name)["logits"]
    run("convert llm llm.gguf")
    for base, start, out in [("llm", "peft", "a.gguf"), ("llm.gguf", "a.gguf", "again")]:
        line = TUNE.replace("llm", base)
        run(f"{line} --adapter {start} --out {out} --steps 1 --learning-rate 0")
    for base in ["llm", "llm.gguf"]:
        for adapter in ["peft", "a.gguf", "again"]:
            assert error(logits(base, f"--adapter {adapter}"), expected) < 0.005
    assert error(logits("llm"), expected) > 0.05
    run("convert llm.gguf merged.gguf --adapter peft --type f32")
    assert error(logits("merged.gguf"), expected) < 0.005


def test_gguf_adapters_have_llama_cpps_names_and_order():
    copy_model("llama")
    run(f"{TUNE} --adapter peft --out a.gguf --steps 1 --learning-rate 0")
    reader = gguf.GGUFReader("a.gguf")
    assert reader.fields["adapter.lora.alpha"].contents() == 3
    pairs = next(t.data for t in reader.tensors if t.name == "blk.1.attn_k.weight.lora_b")
    name = "base_model.model.model.layers.1.self_attn.k_proj.lora_B.weight"
    halves = load_file(f"peft/{WEIGHTS}")[name].reshape(2, 2, 8, 2)
    assert np.array_equal(pairs.reshape(2, 8, 2, 2), halves.transpose(0, 2, 1, 3))


def test_rank_stabilised_scaling():
    expected = copy_model("qwen3")["logits"]
    config = json.loads(read("peft/adapter_config.json"))
    write(
        "peft/adapter_config.json",
        json.dumps(config | {"use_rslora": True, "lora_alpha": 4.5**0.5}),
    )
    assert error(logits("llm", "--adapter peft"), expected) < 0.005


@pytest.mark.parametrize("kind", ["q8_0", "q4_0", "bf16"])
@pytest.mark.parametrize("name", ["llama", "qwen3", "gpt2"])
def test_gradients_through_a_narrow_base_are_those_of_its_values(name, kind):
    copy_model(name)
    run(f"convert llm narrow.gguf --type {kind}")
    run("convert narrow.gguf wide.gguf --type f32")
    on_narrow = TUNE.replace("llm", "narrow.gguf")
    narrow, wide = (
        joined(gradients(line=on_narrow.replace("narrow", n))) for n in ["narrow", "wide"]
    )
    assert narrow @ wide / np.linalg.norm(narrow) / np.linalg.norm(wide) > 0.999
    exact = gradients("--steps 1 --set model.mixed_precision=false", on_narrow)
    assert error(joined(exact), wide) < 1e-4


def test_the_defaults_teach_a_quantised_model_its_answers():
    copy_model("qwen3")
    chat = [{"role": "user", "content": "hi"}, {"role": "assistant", "content": "the end"}]
    write_samples({"messages": chat})
    run(f"{TUNE} --type q4_0 --out a.gguf --steps 150 --learning-rate 0.01 --dropout 0.05")
    result = json_result("generate llm --type q4_0 --adapter a.gguf --chat --prompt hi")
    assert (result["text"], result["finish_reason"]) == ("the end", "stop")


def test_rank_and_projections():
    copy_model("llama")
    run(f"{TUNE} --out tuned --steps 1 --rank 3 --alpha 5 --projections Q,v_proj")
    shapes = {name: tensor.shape for name, tensor in load_file(f"tuned/{WEIGHTS}").items()}
    assert len(shapes) == 2 * 2 * 2
    assert shapes["base_model.model.model.layers.0.self_attn.q_proj.lora_B.weight"] == (64, 3)
    assert json.loads(read("tuned/adapter_config.json"))["lora_alpha"] == 5
    expect_failure(f"{TUNE} --out tuned --projections qkv", '"qkv"', "q, k, v, o, gate, up, down")
    expect_failure(f"{TUNE} --out tuned --adapter peft --rank 4", "its own rank")


def test_accumulation_weighs_tokens_alike_and_applies_the_last_window():
    copy_model("qwen3")
    # Rows of 16 hold one of these each: one target token, and nine.
    write_samples({"prompt": "x" * 12, "completion": ""}, {"prompt": "zzz", "completion": "y" * 8})
    short = TUNE.replace("64", "16")
    whole = joined(gradients())
    assert error(joined(gradients("--steps 1 --accumulate 2", short)), whole) < 1e-4
    assert error(joined(gradients("--steps 1 --batch 2", short)), whole) < 1e-4

    write_samples(*[{"text": "x" * 12}] * 5)
    steps = json_lines(f"{short} --epochs 1 --accumulate 2 --out tuned")
    assert [step["step"] for step in steps] == [1, 2, 3]


def test_plain_text_is_scored_as_perplexity_scores_it():
    copy_model("gpt2")
    write("text.txt", TEXT[:50])
    [loss] = losses("finetune llm --train text.txt --context 64 --steps 1 --out tuned")
    perplexity = json_result("perplexity llm --file text.txt")["perplexity"]
    assert loss == pytest.approx(np.log(perplexity), rel=1e-3)


def test_samples_without_room_for_an_answer_are_reported_and_skipped():
    copy_model("qwen3")
    fitting = {"prompt": "a", "completion": "b"}
    write_samples(fitting)
    expected = losses("finetune llm --train samples.jsonl --context 32 --steps 2 --out tuned")
    write_samples(fitting, {"prompt": "x" * 40, "completion": "y"})
    result = run("finetune llm --train samples.jsonl --context 32 --steps 2 --out tuned --json")
    assert "samples.jsonl:2: skipped" in result.stderr
    assert [parse_json(line)["loss"] for line in result.stdout.splitlines()] == expected

    write_samples({"prompt": "x" * 30, "completion": "y" * 50})
    assert "samples.jsonl:1: cut short" in run(f"{TUNE} --steps 1 --out tuned").stderr


def test_everyday_files_give_the_same_losses():
    copy_model("qwen3")
    line, clean = f"{TUNE} --steps 2 --out tuned", read("samples.jsonl").decode()
    expected = losses(line)
    for text in [
        "\ufeff" + clean.replace("\n", "\r\n \r\n"),
        clean.replace("\n", "\r"),
        clean.replace('"prompt"', '"id": 1, "text": null, "Prompt"').rstrip(),
        json.dumps([json.loads(row) for row in clean.splitlines()], indent=2),
    ]:
        for name in ["samples.jsonl", "samples.txt"]:
            write(name, text)
            assert losses(line.replace("samples.jsonl", name)) == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('{"question": "a"}', "expected an object"),
        ('{"prompt": "a"}', '"completion" is missing'),
        ('{"text": 5}', "must be a string"),
        ('{"messages": "hi"}', "must be a list"),
        ('{"messages": [{"role": "user", "content": "hi"}]}', "nothing to learn"),
    ],
)
def test_a_bad_line_is_named_before_training(line, cause):
    copy_model("qwen3")
    write("samples.jsonl", f'{{"text": "fine"}}\n\n{line}\n')
    expect_failure(f"{TUNE} --out a.gguf", "samples.jsonl:3", cause)
    assert not list(Path().glob("a.gguf*"))


def test_bad_files_and_outputs():
    copy_model("qwen3")
    run("convert llm llm.gguf --type q8_0")
    on_file = TUNE.replace("llm", "llm.gguf")
    expect_failure(f"{on_file} --out llm.gguf", "the model itself")
    expect_failure(f"{on_file} --out full.gguf --full", "only a float model")
    expect_failure(f"{TUNE} --out full --full", "written as .gguf")
    expect_failure(f"{TUNE} --out a.safetensors", "as .gguf, or as a folder")
    expect_failure(f"{TUNE} --out missing/a.gguf", "missing/a.gguf")
    expect_failure(f"{TUNE.replace('llm', 'model.ini')} --out a.gguf", "lora_rank")
    expect_failure("finetune llm --train data.csv --out a.gguf", "not a table")
    Path("samples.jsonl").write_text('{"text": "a"}', encoding="utf-16")
    expect_failure(f"{TUNE} --out a.gguf", "not UTF-8")
    Path("samples.jsonl").write_text("tea\ncafé", encoding="latin-1")
    expect_failure(f"{TUNE} --out a.gguf", "samples.jsonl:2", "not UTF-8")
    write("samples.jsonl", "\n")
    expect_failure(f"{TUNE} --out a.gguf", "nothing to learn from")


def test_an_adapter_for_another_base_is_refused():
    copy_model("qwen3")
    run(f"{TUNE} --out a.gguf --steps 1")
    other = FIXTURES / "llm"
    expect_failure(f"inspect {other}/qwen2 --adapter a.gguf", "blk.0.attn_q.weight.lora_b", "64:8")
    expect_failure(f"inspect {other}/qwen2 --adapter peft", "layers.0.self_attn.q_proj.lora_B")
    expect_failure(f"inspect {other}/llama --adapter a.gguf", "its architecture is qwen3")
    expect_failure("inspect llm --adapter llm", "adapter_config.json")

    tensors = load_file(f"peft/{WEIGHTS}")
    save_file({name.replace(".1.", ".7."): t for name, t in tensors.items()}, f"peft/{WEIGHTS}")
    expect_failure("inspect llm --adapter peft", "no place for", "layers.7")
    write("peft/adapter_config.json", '{"peft_type": "LORA", "lora_alpha": -2}')
    expect_failure("inspect llm --adapter peft", "peft: the adapter's alpha is -2")
    write("peft/adapter_config.json", '{"peft_type": "LORA", "use_dora": true}')
    expect_failure("inspect llm --adapter peft", "use_dora")


def test_merging_into_four_bits_keeps_a_small_update_or_says_what_is_lost():
    copy_model("qwen3")
    run("convert llm q4.gguf --type q4_0")
    run(f"{TUNE.replace('llm', 'q4.gguf')} --out a.gguf --steps 3")
    run("convert q4.gguf merged.gguf --adapter a.gguf")
    base, apart = logits("q4.gguf", "--type f32"), logits("q4.gguf", "--type f32 --adapter a.gguf")
    assert error(logits("merged.gguf", "--type f32"), apart) < 0.1 * error(base, apart)
    assert "part of it is lost" in run("convert q4.gguf m.gguf --adapter a.gguf --type q4_0").stderr
    assert "lost" not in run("convert q4.gguf m.gguf --adapter a.gguf --type f32").stderr


def test_an_update_has_the_same_size_at_any_rank():
    copy_model("llama")
    name = "base_model.model.model.layers.0.self_attn.q_proj.lora_{}.weight"
    a, b = (load_file(f"peft/{WEIGHTS}")[name.format(factor)] for factor in "AB")

    def warning_at(rank):
        zeros = (0, rank - len(a))
        padded = {"A": np.pad(a, [zeros, (0, 0)]), "B": np.pad(b, [(0, 0), zeros])}
        save_file({name.format(key): value for key, value in padded.items()}, f"peft/{WEIGHTS}")
        config = {"peft_type": "LORA", "lora_alpha": rank / 16}
        write("peft/adapter_config.json", json.dumps(config))
        stderr = run("convert llm merged.gguf --adapter peft --type q4_0").stderr
        return [line for line in stderr.splitlines() if "part of it is lost" in line]

    assert warning_at(16384) == warning_at(2) != []


def test_a_stopped_run_resumes_to_the_same_bytes():
    copy_model("qwen3")
    write("text.txt", TEXT)
    line = "finetune llm --type q4_0 --train text.txt --context 16 --dropout 0.1 --accumulate 2"
    line += " --set LearningRateScheduler.type=exponential --valid samples.jsonl --json"
    for setting in ["learning_rate=0.01", "decay_rate=0.5", "decay_steps=20"]:
        line += f" --set LearningRateScheduler.{setting}"
    endless = command(f"{line} --steps 100000000 --out parts.gguf")
    with subprocess.Popen(endless, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        printed = process.stdout.readline()
        process.send_signal(signal.SIGINT)
        printed += process.stdout.read()
        assert process.wait(TIMEOUT) == 130

    steps = len(printed.splitlines()) + 11
    resumed = run(f"{line} --steps {steps} --out parts.gguf --resume")
    whole = run(f"{line} --steps {steps} --out whole.gguf")
    ours, theirs = (
        [parse_json(text)["loss"] for text in result.stdout.splitlines()]
        for result in (resumed, whole)
    )
    assert ours == theirs[-11:]
    assert read("parts.gguf") == read("whole.gguf")
    assert resumed.stderr.count(f"after step {steps}\n") == 1
    result = run(f"{line} --out parts.gguf --resume --rank 4", status=1)
    assert "repeat its options" in result.stderr
    tensors = load_file("llm/model.safetensors")
    save_file({name: -tensor for name, tensor in tensors.items()}, "llm/model.safetensors")
    assert "other weights" in run(f"{line} --out parts.gguf --resume", status=1).stderr


def test_a_memory_limit_keeps_the_losses_or_is_refused():
    copy_model("qwen3_moe")
    line = f"{TUNE} --steps 4 --batch 2 --out tuned"
    least = run(f"{line} --memory-limit 20M", status=1).stderr.split("at least ")[1].split(",")[0]
    assert losses(f"{line} --memory-limit {least}") == pytest.approx(losses(line), rel=1e-5)


def test_the_personalize_application_runs():
    copy_model("qwen3")
    program = Path(NNTR).resolve().parents[1] / "Personalize/personalize"
    result = subprocess.run([program, "llm", "home.gguf", "12"], capture_output=True, check=True)
    assert b"after: 0 of 3 held-out answers" in result.stdout
    chats = [json.loads(line)["messages"] for line in read("home.gguf.jsonl").splitlines()]
    assert len(chats) == 12
    assert all("to" in json.loads(chat[-1]["content"]) for chat in chats)
    assert error(logits("llm", "--adapter home.gguf"), logits("llm")) > 0.01
