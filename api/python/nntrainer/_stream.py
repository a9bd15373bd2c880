"""Turns the engine's text callback into an iterator."""

import atexit
import queue
import threading
from collections.abc import Callable, Generator
from typing import TypeAlias

Writer: TypeAlias = Callable[[Callable[[str], None], Callable[[], bool]], object]

_running: dict[threading.Thread, threading.Event] = {}


def stream_of(
    write: Writer, check: Callable[[], None] = lambda: None
) -> Generator[str, None, None]:
    """Runs `write(on_text, should_stop)` on a thread of its own, from the first `next` on.

    That thread never waits for the reader, so a stream that is left unread blocks nobody for good.
    `check` runs before it, on the reader's thread.
    """
    check()
    pieces: queue.SimpleQueue[str | BaseException | None] = queue.SimpleQueue()
    stop = threading.Event()

    def work() -> None:
        try:
            write(pieces.put, stop.is_set)
        except BaseException as error:
            pieces.put(error)
        finally:
            pieces.put(None)
            del _running[worker]

    worker = threading.Thread(target=work, name="nntrainer stream", daemon=True)
    _running[worker] = stop
    try:
        worker.start()
        while (piece := pieces.get()) is not None:
            if isinstance(piece, BaseException):
                raise piece
            yield piece
    finally:
        stop.set()


@atexit.register
def _stop_all() -> None:
    running = _running.copy()
    for stop in running.values():
        stop.set()
    for worker in running:
        if worker.is_alive():
            worker.join()
