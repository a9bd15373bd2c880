"""--memory-limit on models from INI, and what inspect tells of memory."""

import re

import pytest
from support import CLASSIFIER, expect_failure, json_lines, json_result, run, write, write_blobs

WIDE = CLASSIFIER.replace("batch_size = 4", "batch_size = 64").replace("unit = 8", "unit = 2048")
TRAIN = "train wide.ini --train x.npy y.npy --threads 2"
PARTS = ["weight_bytes", "optimizer_bytes", "activation_bytes", "buffer_bytes"]


@pytest.fixture(autouse=True)
def wide_model():
    write("wide.ini", WIDE.replace("learning_rate = 0.05", "learning_rate = 0.001"))
    write_blobs(100)


def least_kilobytes(line):
    message = run(line, "--memory-limit", "1K", status=1).stderr
    return int(re.search(r"at least (\d+)K", message)[1])


def test_the_limit_that_a_refusal_names_is_the_least_that_works():
    least = least_kilobytes(TRAIN)
    expect_failure(f"{TRAIN} --memory-limit {least - 1}K", "wide.ini", f"at least {least}K")
    losses = [epoch["loss"] for epoch in json_lines(TRAIN, f"--memory-limit={least}K")]
    assert losses == pytest.approx([epoch["loss"] for epoch in json_lines(TRAIN)], rel=1e-4)


def test_inspect_tells_what_a_run_under_a_limit_plans():
    least = least_kilobytes(TRAIN)
    assert least_kilobytes("inspect wide.ini --threads 2") == least
    flags = f"wide.ini --threads 2 --memory-limit {least + 100}K"
    summary = json_result(f"inspect {flags}")
    for kind, flag in [("training", ""), ("inference", "--infer")]:
        plan, total = summary[f"{kind}_memory"], summary[f"{kind}_bytes"]
        assert sum(plan[part] for part in PARTS) == total <= (least + 100) * 1024
        assert plan["samples_at_once"] < 64
        assert json_result(f"bench {flags} --seconds 0.01 {flag}")["planned_bytes"] == total


def test_inspect_warns_of_a_limit_that_only_predicting_meets():
    least = least_kilobytes("predict wide.ini --data x.npy --threads 2")
    result = run(f"inspect wide.ini --threads 2 --memory-limit {least}K")
    assert f"training this model needs a memory limit of at least {least_kilobytes(TRAIN)}K" in (
        result.stderr
    )


def test_a_quantised_run_resumes_under_the_limit_that_it_ran_with():
    wide = "[wide]\ntype = fully_connected\nunit = 512\n"
    frozen = wide.replace("wide", "frozen") + "weight_dtype = q4_0\ntrainable = false\n"
    write("model.ini", CLASSIFIER.replace("[out]", f"{wide}{frozen}[out]"))
    line = "train model.ini --train data.csv --threads 1 --out model.gguf"
    limit = json_result("inspect model.ini --threads 1")["training_bytes"]
    run(f"{line} --epochs 1 --memory-limit {limit}")
    assert len(json_lines(f"{line} --epochs 2 --memory-limit {limit} --resume")) == 1
