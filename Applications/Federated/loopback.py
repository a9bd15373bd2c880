"""Runs the app on this machine: Flower's server, and a client process for each --client."""

import argparse
import contextlib
import fcntl
import json
import os
import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

APP = Path(__file__).resolve().parent
HOST = "127.0.0.1"
OFFLINE = {
    "FLWR_TELEMETRY_ENABLED": "0",
    "FLWR_DISABLE_UPDATE_CHECK": "1",
    "FLWR_DISABLE_RUNTIME_DEPENDENCY_INSTALLATION": "1",
    "FLWR_TRACING_ENABLED": "0",
    "no_proxy": HOST,
}
SECONDS_TO_STOP = 10

Process = subprocess.Popen[bytes]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    files: dict[str, Any] = {"type": existing, "nargs": "+", "metavar": "FILE"}
    parser.add_argument("model", type=existing, help="a small model, or a language model")
    parser.add_argument("--client", action="append", required=True, help="its data", **files)
    parser.add_argument("--test", default=[], help="scored after each round", **files)
    parser.add_argument("--out", type=Path, required=True, help="a folder for models and logs")
    for flag in ("--rounds", "--epochs", "--rank", "--timeout"):
        parser.add_argument(flag, type=positive)
    parser.add_argument("--learning-rate", type=float)
    arguments = parser.parse_args()
    if any(len(data) > 2 for data in [arguments.test, *arguments.client]):
        parser.error("data is one file, or a file of inputs and a file of labels")
    if any(arguments.out.glob("round-*.gguf")):
        parser.error(f"{arguments.out} holds the models of another run; name a new folder")
    return arguments


def existing(path: str) -> str:
    if not os.path.exists(path):
        raise argparse.ArgumentTypeError(f"{path} does not exist")
    return os.path.abspath(path)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text} is less than 1")
    return int(text)


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


def write_toml(path: Path, values: Mapping[str, object]) -> Path:
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in values.items())
    path.write_text("".join(lines), encoding="utf-8")
    return path


def environment(home: Path) -> dict[str, str]:
    """Flower starts its other programs by name, and keeps its state in `home`."""
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    return os.environ | OFFLINE | {"PATH": path, "FLWR_HOME": str(home)}


@contextlib.contextmanager
def service(name: str, command: list[str], scratch: Path, logs: Path) -> Iterator[Process]:
    """Runs a program of Flower's, which ends with this process even if that is killed."""
    log_path = logs / f"{name}.log"
    with log_path.open("w") as log:
        # Every descendant inherits the log, so this lock lasts until the last of them has ended.
        fcntl.flock(log, fcntl.LOCK_EX)
        process = subprocess.Popen(
            ["setpriv", "--pdeathsig=TERM", *command],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=environment(scratch / name),
            start_new_session=True,
        )
    try:
        print(f"{name} is process {process.pid}, and writes to {log_path}", flush=True)
        yield process
    finally:
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, ending)
            if has_ended(process, log_path):
                break


def has_ended(process: Process, log_path: Path) -> bool:
    deadline = time.monotonic() + SECONDS_TO_STOP
    with log_path.open() as log:
        while time.monotonic() < deadline:
            with contextlib.suppress(BlockingIOError):
                if process.poll() is not None:
                    fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    return True
            time.sleep(0.1)
    return False


def wait_until_listening(server: Process, port: int) -> None:
    while server.poll() is None:
        with contextlib.suppress(ConnectionRefusedError), socket.create_connection((HOST, port)):
            return
        time.sleep(0.2)
    sys.exit("the server did not start; its log says why")


def run_config(arguments: argparse.Namespace) -> dict[str, object]:
    keys = ("model", "rounds", "epochs", "rank", "timeout", "learning-rate")
    given = {key: getattr(arguments, key.replace("-", "_")) for key in keys}
    return {
        **{key: value for key, value in given.items() if value is not None},
        **dict(zip(("test", "test-labels"), arguments.test, strict=False)),
        "out": str(arguments.out.resolve()),
        "clients": len(arguments.client),
    }


def submit(config: Path, port: int, server: Process, clients: list[Process]) -> None:
    """Starts the run, shows the server's log until it ends, and exits if it failed."""
    home = config.parent
    link = {"superlink.here.address": f"{HOST}:{port}", "superlink.here.insecure": True}
    write_toml(home / "config.toml", link)
    command = ["flwr", "run", str(APP), "here", "--stream", "--run-config", str(config)]
    with subprocess.Popen(["setpriv", "--pdeathsig=TERM", *command], env=environment(home)) as run:
        try:
            while run.poll() is None:
                if server.poll() is not None or all(each.poll() is not None for each in clients):
                    sys.exit("the server or every client has ended; their logs say why")
                time.sleep(0.2)
        finally:
            run.kill()
    listing = subprocess.check_output(
        ["flwr", "list", "here", "--format=json"], env=environment(home)
    )
    if [run["status"] for run in json.loads(listing)["runs"]] != ["finished:completed"]:
        sys.exit("the run failed")


def main() -> None:
    arguments = parse_arguments()
    for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, lambda number, _: sys.exit(128 + number))
    logs = arguments.out / "logs"
    logs.mkdir(parents=True, exist_ok=True)
    server_port, *client_ports = free_ports(1 + len(arguments.client))

    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        def start(name: str, program: str, port: int, *more: str) -> Process:
            command = [program, "--insecure", f"--host={HOST}", f"--port={port}", *more]
            return stack.enter_context(service(name, command, scratch, logs))

        server = start("server", "flower-superlink", server_port)
        wait_until_listening(server, server_port)
        clients = []
        for number, (data, port) in enumerate(zip(arguments.client, client_ports, strict=True)):
            node = {"model": arguments.model, "threads": 1}
            node |= zip(("data", "labels"), data, strict=False)
            config = write_toml(scratch / f"client-{number}.toml", node)
            flags = f"--superlink={HOST}:{server_port}", f"--node-config={config}"
            clients.append(start(f"client-{number}", "flower-supernode", port, *flags))
        submit(
            write_toml(scratch / "run.toml", run_config(arguments)), server_port, server, clients
        )


if __name__ == "__main__":
    main()
