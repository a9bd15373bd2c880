"""Language models, held to what the command does."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import json_result, read, run, write

import nntrainer
from nntrainer._stream import stream_of

TEXTS = ["the cat sat on the mat", 'a "quoted" line\nand another, with a € sign']


def test_generate_gives_the_text_of_the_command(llm, llm_path):
    line = "generate --prompt hello --max-tokens 20 --temperature 0.9 --top-k 30 --seed 5"
    expected = json_result(line, llm_path)
    options = {"max_tokens": 20, "temperature": 0.9, "top_k": 30, "seed": 5}
    result = llm.generate("hello", **options)
    assert vars(result) == {key: expected[key] for key in ("text", "token_ids", "finish_reason")}

    pieces = list(llm.generate("hello", stream=True, **options))
    assert len(pieces) > 1
    assert "".join(pieces) == str(result)


def test_chat_applies_the_template(llm):
    prompt = "<|im_start|>user\nhi<|im_end|>\n<|im_start|>assistant\n"
    expected = llm.generate(prompt, max_tokens=9)
    assert llm.chat("hi", max_tokens=9).token_ids == expected.token_ids
    messages = [{"role": "user", "content": "hi"}]
    assert "".join(llm.chat(messages, stream=True, max_tokens=9)) == expected.text


def test_a_stop_string_is_one_string(llm):
    text = llm.generate("hello", max_tokens=60).text
    stop = re.findall(r"[!-~]{2}", text)[-1]
    result = llm.generate("hello", max_tokens=60, stop=stop)
    assert (result.text, result.finish_reason) == (text[: text.index(stop)], "stop")


def test_a_stream_that_is_left_unread_blocks_nothing(llm):
    expected = llm.generate("hello", max_tokens=40).text
    stream = llm.generate("hello", max_tokens=40, stream=True)
    first = next(stream)
    assert llm.generate("hello", max_tokens=40).text == expected
    assert first + "".join(stream) == expected


def test_a_dropped_stream_stops_its_writer():
    stopped = threading.Event()

    def write_without_end(on_text, should_stop):
        on_text("a")
        while not should_stop():
            stopped.wait(0.001)
        stopped.set()

    assert next(stream_of(write_without_end)) == "a"
    assert stopped.wait(60)


def test_threads_stream_from_one_model(llm):
    prompts = [f"number {n}" for n in range(12)]
    expected = [llm.generate(prompt, max_tokens=20).text for prompt in prompts]
    with ThreadPoolExecutor(4) as pool:
        texts = pool.map(lambda p: "".join(llm.generate(p, max_tokens=20, stream=True)), prompts)
        assert list(texts) == expected


def test_predict_gives_the_logits_of_the_command(llm, llm_path):
    ids = np.array([[1, 2, 3], [200, 5, 6]], np.uint8)
    np.save("ids.npy", ids)
    run("predict --data ids.npy --out logits.npy", llm_path)
    np.testing.assert_array_equal(llm.predict(ids), np.load("logits.npy"), strict=True)
    np.testing.assert_array_equal(llm.predict(ids[1]), np.load("logits.npy")[1], strict=True)


def test_finetune_gives_the_adapter_of_the_command(llm, llm_path):
    write("texts.jsonl", "\n".join(json.dumps({"text": text}) for text in TEXTS))
    line = "finetune --train texts.jsonl --steps 20 --rank 4 --learning-rate 0.01"
    run(line, llm_path, "--out=command.gguf")
    before, seen = llm.perplexity(TEXTS[0]), []
    history = llm.finetune(
        TEXTS, valid="texts.jsonl", steps=20, rank=4, learning_rate=0.01, on_step=seen.append
    )
    llm.save_adapter("python.gguf")

    assert read("python.gguf") == read("command.gguf")
    assert [step.step for step in seen] == list(range(1, 21))
    assert history[-1].valid_loss < history[0].loss
    assert llm.perplexity(TEXTS[0]) < before / 2
    llm.use_adapter(None)
    assert (llm.perplexity(TEXTS[0]), llm.weights.trainable) == (before, [])


def test_an_adapter_moves_by_its_weights(llm, llm_path):
    assert llm.weights.trainable == []
    llm.finetune(TEXTS, steps=5, learning_rate=0.01)
    other = nntrainer.load(llm_path, seed=1)
    assert other.finetune(TEXTS, steps=0) == []
    other.weights.update({name: llm.weights[name] for name in llm.weights.trainable})
    np.testing.assert_array_equal(other.predict([1, 2, 3]), llm.predict([1, 2, 3]))


def test_a_list_of_files_is_not_taken_for_texts(llm):
    write("texts.txt", TEXTS[0])
    with pytest.raises(ValueError, match="without a list"):
        llm.finetune(["texts.txt"])
    assert len(llm.finetune(["see texts.txt"], steps=1, projections="q")) == 1
    assert all("attn_q" in name for name in llm.weights.trainable)


def test_a_callback_cannot_save_the_adapter_from_before_the_run(llm):
    llm.finetune(TEXTS, steps=1)
    stream = llm.generate("a", stream=True)
    for use in (
        lambda _: llm.save_adapter("old.gguf"),
        lambda _: llm.save("old.gguf"),
        lambda _: dict(llm.weights),
        lambda _: next(stream),
    ):
        with pytest.raises(nntrainer.Error, match="within one of its own callbacks"):
            llm.finetune(TEXTS, steps=1, on_step=use)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: m.generate("a " * 999), nntrainer.Error, "context"),
        (lambda m: next(m.generate("a " * 999, stream=True)), nntrainer.Error, "context"),
        (lambda m: m.generate("a", temperature=-1), nntrainer.Error, "temperature"),
        (lambda m: m.generate("a", max_new_tokens=1, stream=True), TypeError, "max_tokens"),
        (lambda m: m.generate(["a"]), TypeError, "the prompt must be a str, not list"),
        (lambda m: m.chat(["hi"]), TypeError, "a message is"),
        (lambda m: m.chat({"role": "user", "content": "a"}), TypeError, "not a single dict"),
        (lambda m: m.chat([{"role": "user", "content": "", "images": [1]}]), ValueError, "images"),
        (lambda m: m.finetune(np.array([TEXTS])), TypeError, "a list of samples"),
        (lambda m: m.finetune([[{"role": "user", "content": "a"}]]), TypeError, "a str or a dict"),
        (lambda m: m.chat([]), nntrainer.Error, "at least one message"),
        (lambda m: m.fit([[1]], [[2]]), nntrainer.Error, "use finetune"),
        (lambda m: m.finetune([{"txet": "a"}]), nntrainer.Error, "train.jsonl:1"),
        (lambda m: m.finetune(TEXTS, dropout=2), nntrainer.Error, "dropout"),
        (lambda m: m.finetune(TEXTS, alpha=float("nan")), nntrainer.Error, "alpha"),
        (
            lambda m: m.finetune(TEXTS, on_step=lambda _: next(m.chat("a", stream=True))),
            nntrainer.Error,
            "within one of its own callbacks",
        ),
    ],
)
def test_errors_leave_the_model_usable(llm, call, error, message):
    expected = llm.generate("hello", max_tokens=5)
    with pytest.raises(error, match=re.escape(message)):
        call(llm)
    assert llm.generate("hello", max_tokens=5) == expected
