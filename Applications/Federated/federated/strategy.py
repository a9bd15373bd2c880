"""Federated averaging that leaves out the updates it cannot use."""

import math
import random
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from flwr.app import (
    Array,
    ArrayRecord,
    ConfigRecord,
    Message,
    MessageType,
    MetricRecord,
    RecordDict,
)
from flwr.serverapp import Grid
from flwr.serverapp.strategy import FedAvg

from .models import ARRAYS, CONFIG, EXAMPLES, METRICS


@dataclass
class Round:
    """What became of the clients that a round asked."""

    updates: int = 0
    left_out: dict[int, str] = field(default_factory=dict)  # the reason for each node
    train_loss: float | None = None


class CheckedAverage(FedAvg):
    """A round goes on with those who answer. Its learning rate falls linearly over the run."""

    def __init__(self, rounds: int, learning_rate: float, clients: int, timeout: float) -> None:
        super().__init__(min_train_nodes=1, min_available_nodes=1)
        self.clients = clients
        self.timeout = timeout
        self.rounds = rounds
        self.learning_rate = learning_rate
        self.sent = ArrayRecord()
        self.last_round = Round()

    def configure_train(
        self, server_round: int, arrays: ArrayRecord, config: ConfigRecord, grid: Grid
    ) -> Iterable[Message]:
        config["learning-rate"] = self.learning_rate * (1 - (server_round - 1) / self.rounds)
        config["server-round"] = server_round
        # Flower's own sampling waits without end for a node that it has counted and then lost.
        nodes = wait_for_nodes(grid, self.clients if server_round == 1 else 1, self.timeout)
        asked = random.sample(nodes, max(1, int(len(nodes) * self.fraction_train)))
        self.sent = arrays
        self.last_round = Round(left_out=dict.fromkeys(asked, "no update came in time"))
        task = RecordDict({ARRAYS: arrays, CONFIG: config})
        return [Message(task, node, MessageType.TRAIN) for node in asked]

    def aggregate_train(
        self, server_round: int, replies: Iterable[Message]
    ) -> tuple[ArrayRecord | None, MetricRecord | None]:
        usable = []
        for reply in replies:
            node = reply.metadata.src_node_id
            fault = reply.error.reason if reply.has_error() else fault_of(reply.content, self.sent)
            if not fault and reply.has_content():
                usable.append(reply)
                self.last_round.left_out.pop(node, None)
            elif fault and node in self.last_round.left_out:  # and not Flower, speaking for it
                self.last_round.left_out[node] = fault

        # Rounding must not depend on who answered first.
        usable.sort(key=lambda reply: str(reply.content[METRICS]))
        arrays, metrics = super().aggregate_train(server_round, usable)
        self.last_round.updates = len(usable)
        if metrics and isinstance(loss := metrics["loss"], float):
            self.last_round.train_loss = loss
        return arrays, metrics

    def configure_evaluate(
        self, server_round: int, arrays: ArrayRecord, config: ConfigRecord, grid: Grid
    ) -> Iterable[Message]:
        """The server scores the model itself, which spares the clients a second download."""
        return []


def wait_for_nodes(grid: Grid, count: int, seconds: float) -> list[int]:
    """After that time, fewer will do."""
    deadline = time.monotonic() + seconds
    while len(nodes := list(grid.get_node_ids())) < max(count, 1) and time.monotonic() < deadline:
        time.sleep(0.5)
    if not nodes:
        raise TimeoutError(f"no client has connected in {seconds} s")
    return nodes


def fault_of(update: RecordDict, sent: ArrayRecord) -> str | None:
    if list(update.array_records) != [ARRAYS] or list(update.metric_records) != [METRICS]:
        return f"it holds {sorted(update)}, not {ARRAYS} and {METRICS}"
    arrays, metrics = update.array_records[ARRAYS], update.metric_records[METRICS]

    if set(metrics) != {EXAMPLES, "loss"}:
        return f"its metrics are {sorted(metrics)}, not loss and {EXAMPLES}"
    examples, loss = metrics[EXAMPLES], metrics["loss"]
    if not isinstance(examples, int) or examples < 1:
        return f"it counts {examples} examples"
    if isinstance(loss, list) or not math.isfinite(loss):
        return f"its loss is {loss}"

    if odd := sorted(set(arrays) ^ set(sent)):
        return f"it lacks {odd[0]}" if odd[0] in sent else f"the model has no {odd[0]}"
    for name, array in arrays.items():
        if fault := fault_of_array(array, tuple(sent[name].shape)):
            return f"{name} {fault}"
    return None


def fault_of_array(array: Array, shape: tuple[int, ...]) -> str | None:
    try:
        values = np.asarray(array.numpy())
    except (EOFError, MemoryError, TypeError, ValueError) as error:
        return f"cannot be read: {error}"
    if values.shape != shape:
        return f"has the shape {values.shape}, not {shape}"
    if values.dtype != np.float32:
        return f"holds {values.dtype}, not float32"
    return None if np.isfinite(values).all() else "holds NaN or infinity"
