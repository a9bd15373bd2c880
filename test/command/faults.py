"""Running the command on a machine that lets it down."""

import os
import resource
import subprocess

import pytest
from support import TIMEOUT, command


def run_with_fault(line: str, variables: dict) -> subprocess.CompletedProcess[str] | None:
    """See fault_injector.cpp. None if the run succeeded before the fault's moment came."""
    if not (injector := os.environ.get("NNTR_FAULT_INJECTOR")):
        pytest.skip("this build has no fault injector")
    variables = {name: str(value) for name, value in variables.items()}
    result = subprocess.run(
        command(line),
        env=os.environ | variables | {"LD_PRELOAD": injector},
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    if "[fault]" in result.stderr:
        return result
    assert result.returncode == 0, result.stderr
    return None


def limited(limits: dict[int, int]):
    """For `preexec_fn`."""
    if resource.RLIMIT_AS in limits and not os.environ.get("NNTR_FAULT_INJECTOR"):
        pytest.skip("a sanitizer needs all of the address space")

    def apply():
        for kind, most in limits.items():
            resource.setrlimit(kind, (most, most))

    return apply
