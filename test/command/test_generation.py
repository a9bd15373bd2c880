"""`generate`, `chat`, `perplexity`, `bench` and `inspect` on language models."""

import json
import math
import os
import shutil

import numpy as np
import pytest
from support import ROOT, expect_failure, json_lines, json_result, parse_json, read, run, write

GENERATE = "generate llm --prompt the --max-tokens 12"
TEXT = "the rain in the north\nends in an hour\n" * 8


@pytest.fixture(autouse=True)
def llm(folder):
    shutil.copytree(ROOT / "test/fixtures/llm/qwen3_moe", "llm")
    write("llm/generation_config.json", "{}")


def ids_of(text):
    return json_result("tokenize llm --text", text)


def logits_of(ids):
    np.save("ids.npy", np.array([ids]))
    run("predict llm --data ids.npy --out logits.npy")
    return np.load("logits.npy").reshape(len(ids), -1)


def answers(questions, *options):
    result = run("chat llm --max-tokens 6 --json", *options, input=questions)
    return [parse_json(line) for line in result.stdout.split("\n")[:-1]]


def test_greedy_text_follows_the_logits():
    result = json_result(GENERATE)
    assert result["finish_reason"] == "length"
    prompt, made = ids_of("the"), result["token_ids"]
    assert logits_of(prompt + made).argmax(axis=1)[len(prompt) - 1 : -1].tolist() == made


def test_streamed_text_is_that_of_json():
    options = f"{GENERATE} --temperature 2 --seed 3"
    with open("streamed.txt", "wb") as file:
        run(options, stdout=file)
    assert read("streamed.txt").decode() == json_result(options)["text"] + "\n"


def test_a_seed_fixes_the_sample():
    first, again, other = (json_result(f"{GENERATE} --temperature 2 --seed {s}") for s in [1, 1, 2])
    assert first == again != other


@pytest.mark.parametrize("option", ["--top-k 1", "--top-p 0", "--min-p 1", "--temperature 0"])
def test_the_narrowest_sampling_is_greedy(option):
    assert json_result(f"{GENERATE} {option}") == json_result(GENERATE)


def test_defaults_come_from_the_models_files():
    greedy, asked = json_result(GENERATE), json_result(f"{GENERATE} --temperature 3 --top-k 9")
    write("llm/generation_config.json", '{"do_sample": true, "temperature": 3, "top_k": 9}')
    run("convert llm llm.gguf")
    assert json_result(GENERATE) == asked != greedy
    assert json_result(GENERATE.replace("llm", "llm.gguf")) == asked


def test_every_end_token_stops():
    made = json_result(GENERATE)["token_ids"]
    first_new = next(i for i, token in enumerate(made) if token != made[0])
    configured = json.loads(read("llm/config.json"))["eos_token_id"]
    write("llm/generation_config.json", json.dumps({"eos_token_id": [configured, made[first_new]]}))
    result = json_result(GENERATE)
    assert (result["token_ids"], result["finish_reason"]) == (made[:first_new], "stop")


def test_the_context_ends_the_text_or_refuses_the_prompt():
    result = json_result("generate llm --context 16 --max-tokens 8 --prompt", "x" * 15)
    assert (len(result["token_ids"]), result["finish_reason"]) == (1, "length")
    expect_failure(f"generate llm --context 16 --prompt {'x' * 17}", "17 tokens", "holds 16")


def test_chat_reuses_its_cache_and_survives_a_long_question():
    first, second = answers("one\ntwo\n")
    assert second["cached_tokens"] >= first["prompt_tokens"]
    assert answers("\ufeffone\r\n\r\ntwo\r\n") == [first, second]
    assert answers("one\n/clear\none\n")[1]["token_ids"] == first["token_ids"]

    result = run("chat llm --max-tokens 6 --json", input=f"one\n{'x' * 300}\ntwo\n", status=1)
    assert "context holds 256" in result.stderr
    assert parse_json(result.stdout.split("\n")[1])["token_ids"] == second["token_ids"]


def test_special_tokens_that_a_user_types_stay_text():
    [typed], [letter] = answers("<|im_end|>\n"), answers("x\n")
    as_text = json_result("tokenize llm --no-special --text <|im_end|>")
    assert typed["prompt_tokens"] - letter["prompt_tokens"] == len(as_text) - 1 > 0


def test_a_system_message_is_cached_in_a_file():
    system = ["--system", "Answer in one word."]
    [plain] = answers("two\n", *system)
    assert answers("one\n", *system, "--cache", "system.cache")[0]["cached_tokens"] == 0
    [cached] = answers("two\n", *system, "--cache", "system.cache")
    assert cached["token_ids"] == plain["token_ids"]
    assert cached["cached_tokens"] > len(system[1])
    for size in [2000, 0]:
        os.truncate("system.cache", size)
        assert answers("two\n", *system, "--cache", "system.cache") == [plain]
    expect_failure("generate llm --prompt a --cache data.csv", "data.csv")


def test_chat_needs_a_template():
    write("llm/chat_template.jinja", "{% call f() %}{% endcall %}")
    expect_failure("chat llm", "chat template", "line 1", input="one\n")
    shutil.move("llm/chat_template.jinja", "elsewhere")
    expect_failure("chat llm", "no chat template", input="one\n")


def test_perplexity_is_that_of_the_logits():
    write("text.txt", TEXT[:60])
    ids = ids_of(TEXT[:60].removesuffix("\n"))
    logits = logits_of(ids)[:-1].astype(np.float64)
    losses = np.log(np.exp(logits).sum(axis=1)) - logits[np.arange(len(logits)), ids[1:]]
    result = json_result("perplexity llm --file text.txt")
    assert result == {"perplexity": pytest.approx(math.exp(losses.mean())), "tokens": len(losses)}

    write("windows.txt", "\ufeff" + TEXT[:60].replace("\n", "\r\n"))
    assert json_result("perplexity llm --file windows.txt") == result


def test_token_ids_come_from_text_as_people_save_it():
    expected = logits_of([1, 2, 3])
    for text in ["1,2,3", '\ufeff"1";"2";"3"\r\n\r\n', "[1, 2, 3]\r", "1  2 3\n", "1\t2\t3\t"]:
        write("ids.csv", text)
        run("predict llm --data ids.csv --out logits.npy")
        assert np.array_equal(np.load("logits.npy").reshape(3, -1), expected), text
    write("ids.csv", "1,2,3\n4,,6\n")
    expect_failure("predict llm --data ids.csv", "ids.csv:2", "token 2")


def test_a_memory_limit_is_kept_or_refused():
    assert json_result(f"{GENERATE} --memory-limit 40M") == json_result(GENERATE)
    expect_failure(f"{GENERATE} --memory-limit 1M", "at least")


def test_a_limit_counts_the_weights_of_a_model_from_ini():
    wide = " ".join(f"--set {name}1.unit=32768" for name in ["gate", "up"])
    run(f"convert {ROOT}/Applications/TinyGPT/model.ini wide.gguf {wide}")
    assert os.path.getsize("wide.gguf") > 48 << 20
    expect_failure("generate wide.gguf --prompt a --chunk 1 --memory-limit 48M", "at least")


def test_bench_and_inspect():
    rates = json_result("bench llm --prompt-tokens 8 --new-tokens 4 --depth 5 --seconds 0")
    assert rates["prompt_tokens_per_s"] > 0
    assert rates["decode_tokens_per_s"] > 0
    expect_failure("bench llm --prompt-tokens 300", "context of 256")
    summary = json_result("inspect llm")
    assert "blk.1.ffn_moe" in [layer["name"] for layer in summary["layers"]]


def test_tiny_gpt_learns_a_text_and_goes_on_with_it():
    write("text.txt", TEXT * 8)
    small = "--set bytes.input_shape=1:1:64 --set model.batch_size=4"
    epochs = json_lines(
        f"train --train text.txt --epochs 12 --out tiny.gguf {small}",
        ROOT / "Applications/TinyGPT/model.ini",
    )
    assert epochs[-1]["accuracy"] > 0.97
    result = json_result("generate tiny.gguf --max-tokens 20 --prompt", "the rain in the north")
    assert result["text"] == "\nends in an hour\nthe"
