"""The GIL, Ctrl-C, threads and callbacks."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import TIMEOUT, blobs

import nntrainer

X, Y = blobs(30)

# A sample is one number, but takes milliseconds: each call below would run for hours.
SLOW = """
[Model]
loss = mse
[Optimizer]
type = sgd
[in]
type = fully_connected
input_shape = 1
unit = 2000
[wide]
type = fully_connected
unit = 2000
[out]
type = fully_connected
unit = 1
"""
MANY = np.zeros(10_000_000, np.float32)


def expect_interruption(call):
    """The signal comes from a Python thread, which can run only if the call lets go of the GIL."""
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    # A process that was started in the background ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize(("method", "arrays"), [("fit", 2), ("evaluate", 2), ("predict", 1)])
def test_ctrl_c_stops_a_long_call(method, arrays):
    model = nntrainer.from_ini(SLOW)
    model.fit([0], [0])
    expect_interruption(lambda: getattr(model, method)(*[MANY] * arrays))
    assert model.evaluate([0, 0], [0, 0]).samples == 2


def test_ctrl_c_saves_the_run():
    model = nntrainer.from_ini(SLOW)
    model.fit([0], [0])
    expect_interruption(lambda: model.fit(MANY, MANY, out="stopped.gguf"))
    np.testing.assert_array_equal(nntrainer.load("stopped.gguf").predict([1]), model.predict([1]))


def test_ctrl_c_keeps_and_saves_the_adapter(llm, llm_path):
    before = llm.predict([1, 2])
    expect_interruption(lambda: llm.finetune(["one two three"], steps=10**9, out="adapter.gguf"))
    saved = nntrainer.load(llm_path, adapter="adapter.gguf")
    np.testing.assert_array_equal(saved.predict([1, 2]), llm.predict([1, 2]))
    assert not np.array_equal(before, llm.predict([1, 2]))


def test_threads_take_turns(model):
    expected = model.predict(X), model.evaluate(X, Y)
    weights = dict(model.weights)

    def work(_):
        model.weights.update(weights)
        return model.predict(X), model.evaluate(X, Y)

    with ThreadPoolExecutor(4) as pool:
        for predictions, metrics in pool.map(work, range(200)):
            np.testing.assert_array_equal(predictions, expected[0])
            assert metrics == expected[1]


def test_two_fits_at_once_are_one_after_the_other():
    shared, serial = nntrainer.load("model.ini"), nntrainer.load("model.ini")
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: shared.fit(X, Y, epochs=50), range(2)))
    for _ in range(2):
        serial.fit(X, Y, epochs=50)
    np.testing.assert_array_equal(shared.predict(X), serial.predict(X))


def test_a_callback_may_use_the_model(model):
    scores = []
    history = model.fit(X, Y, valid=(X, Y), on_epoch=lambda _: scores.append(model.evaluate(X, Y)))
    assert scores == [epoch.valid for epoch in history]
    with pytest.raises(nntrainer.Error, match="within one of its own callbacks"):
        model.fit(X, Y, on_epoch=lambda _: model.fit(X, Y))


def test_the_exception_of_a_callback_ends_the_call(model):
    with pytest.raises(ZeroDivisionError):
        model.fit(X, Y, epochs=10**9, on_epoch=lambda epoch: 1 / (epoch.epoch - 2))
    assert len(model.fit(X, Y, epochs=1)) == 1


def test_python_exits_with_a_stream_open(llm_path):
    code = "import nntrainer, sys; s = nntrainer.load(sys.argv[1]).chat('a', stream=True); next(s)"
    result = subprocess.run(
        [sys.executable, "-c", code, llm_path], capture_output=True, timeout=TIMEOUT
    )
    assert (result.returncode, result.stderr) == (0, b"")


def test_a_forked_child_neither_hangs_nor_crashes():
    code = """if True:
        import nntrainer, os, signal, sys, threading
        idle, busy, threaded = (nntrainer.load("model.ini", threads=n) for n in (1, 1, 2))
        threaded.fit("data.csv")
        started, forked = threading.Event(), threading.Event()
        options = {"x": "data.csv", "on_epoch": lambda _: (started.set(), forked.wait())}
        threading.Thread(target=busy.fit, kwargs=options).start()
        started.wait()
        if os.fork():
            forked.set()
            sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
        signal.alarm(60)
        for model in (idle, busy, threaded, nntrainer.load("model.ini", threads=2)):
            try:
                print(len(model.fit("data.csv", batch_size=5)))
            except nntrainer.Error as error:
                print("fork" in str(error))
    """
    command = [sys.executable, "-W", "ignore::DeprecationWarning", "-c", code]
    result = subprocess.run(command, capture_output=True, timeout=TIMEOUT)
    assert (result.returncode, result.stderr) == (0, b"")
    assert result.stdout.split() == [b"3", b"True", b"True", b"3"]


def test_python_exits_while_a_daemon_thread_trains():
    code = """if True:
        import nntrainer, threading
        started = threading.Event()
        options = {"x": "data.csv", "epochs": 10**9, "on_epoch": lambda _: started.set()}
        model = nntrainer.load("model.ini")
        threading.Thread(target=model.fit, kwargs=options, daemon=True).start()
        started.wait()
    """
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=TIMEOUT)
    assert (result.returncode, result.stderr) == (0, b"")
