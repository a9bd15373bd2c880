"""A device's part: it trains the round's weights on its own data, and sends them back."""

from typing import Any

from flwr.app import Context, Message, MetricRecord, RecordDict
from flwr.clientapp import ClientApp

import nntrainer

from .models import (
    ARRAYS,
    CONFIG,
    EXAMPLES,
    METRICS,
    add_adapter,
    adopt,
    data_files,
    required,
    shared_weights,
)

app = ClientApp()


@app.train()
def train(message: Message, context: Context) -> Message:
    node: dict[str, Any] = context.node_config
    task: dict[str, Any] = dict(message.content.config_records[CONFIG])
    data = required(node, "data", "--node-config")
    model = nntrainer.load(
        required(node, "model", "--node-config"),
        overrides={"optimizer.learning_rate": task["learning-rate"]},
        seed=task["server-round"],
        threads=node.get("threads"),
        memory_limit=node.get("memory-limit"),
    )
    if model.is_pretrained:
        add_adapter(model, task["rank"])
    adopt(model, message.content.array_records[ARRAYS])

    if model.is_pretrained:
        steps = model.finetune(data, epochs=task["epochs"], learning_rate=task["learning-rate"])
        # Each step is one row of packed texts, so their number measures the data.
        examples, loss = len(steps), sum(step.loss for step in steps) / len(steps)
    else:
        score = fit(model, data_files(data, node.get("labels")), task["epochs"])
        examples, loss = score.samples, score.loss

    metrics = MetricRecord({EXAMPLES: examples, "loss": loss})
    return Message(RecordDict({ARRAYS: shared_weights(model), METRICS: metrics}), reply_to=message)


def fit(model: nntrainer.Model, files: list[str], epochs: int) -> nntrainer.Metrics:
    names_before = model.class_names
    score = model.fit(files, epochs=epochs)[-1].train
    names = model.class_names
    # Folders named 1 to C are numbers too, but are counted from 0 like words.
    are_own_numbers = all(name.isdecimal() and int(name) == n for n, name in enumerate(names))
    if names != names_before and not are_own_numbers:
        raise ValueError(
            "each client would number the class names in its own way; label by numbers from 0, "
            "or start from a .gguf model that has the names"
        )
    return score
