"""The server's part: it averages the clients' updates, and saves and scores each round's model."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from flwr.app import ArrayRecord, ConfigRecord, Context, MetricRecord
from flwr.serverapp import Grid, ServerApp

import nntrainer

from .models import add_adapter, adopt, data_files, required, shared_weights
from .strategy import CheckedAverage

app = ServerApp()


@app.main()
def main(grid: Grid, context: Context) -> None:
    config: dict[str, Any] = context.run_config
    model = nntrainer.load(required(config, "model", "--run-config"))
    if model.is_pretrained:
        add_adapter(model, config["rank"])
    test = data_files(config["test"], config["test-labels"])
    out = Path(required(config, "out", "--run-config"))
    out.mkdir(parents=True, exist_ok=True)
    if any(out.glob("round-*.gguf")):
        raise FileExistsError(f"{out} holds the models of another run; name a new folder")
    strategy = CheckedAverage(
        config["rounds"], config["learning-rate"], config["clients"], config["timeout"]
    )

    def close_round(number: int, arrays: ArrayRecord) -> MetricRecord:
        adopt(model, arrays)
        if number == 0:  # finds a bad test file before anyone trains
            return MetricRecord({**score(model, test)})
        save = model.save_adapter if model.is_pretrained else model.save
        save(out / f"round-{number}.gguf")
        scores = score(model, test)
        # JSON has no NaN, which finite but huge weights can score.
        finite = {name: value if math.isfinite(value) else None for name, value in scores.items()}
        report = {"round": number, **asdict(strategy.last_round), **finite}
        with (out / "rounds.jsonl").open("a") as file:
            print(json.dumps(report), file=file)
        for node, reason in strategy.last_round.left_out.items():
            print(f"round {number}: node {node} was left out: {reason!r}", flush=True)
        return MetricRecord({**scores})

    result = strategy.start(
        grid,
        shared_weights(model),
        num_rounds=config["rounds"],
        timeout=config["timeout"],
        train_config=ConfigRecord({key: config[key] for key in ("epochs", "rank")}),
        evaluate_fn=close_round,
    )
    if not result.train_metrics_clientapp:
        raise RuntimeError("no round had an update that could be used")


def score(model: nntrainer.Model, test: list[str]) -> dict[str, float]:
    if not test:
        return {}
    if model.is_pretrained:
        return {"perplexity": model.perplexity(Path(test[0]).read_text(encoding="utf-8-sig"))}
    metrics = model.evaluate(test)
    accuracy = {} if metrics.accuracy is None else {"accuracy": metrics.accuracy}
    return {"loss": metrics.loss, **accuracy}
