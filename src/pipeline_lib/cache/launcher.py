"""Starts a run's jobs as forks of one process, which imports their libraries once.

Importing takes a job longer than its work does on a small corpus. Each job is still a process of
its own, whose memory is freed when it ends and whose death harms no other.
"""

import ast
import contextlib
import gc
import importlib
import multiprocessing
import os
import runpy
import select
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable
from multiprocessing.connection import Connection
from pathlib import Path

from pipeline_lib.cache.process import end_on_interrupt
from pipeline_lib.startup import tune_process


def imports_of(script: Path) -> list[str]:
    nodes = ast.walk(ast.parse(script.read_bytes()))
    return [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]


class Launcher:
    def __init__(self, modules: Iterable[str]) -> None:
        """It imports `modules`, in their order, whenever no job waits to start."""
        self._requests, theirs = socket.socketpair()
        self._sending = threading.Lock()
        with theirs:
            # With -P, no file in the user's folder stands in for a library.
            command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno()), *modules]
            self._process = subprocess.Popen(command, pass_fds=[theirs.fileno()])

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def run(self, script: str, modules: list[str], environment: dict[str, str]) -> bool:
        """Runs a script that imports `modules`, and says whether it succeeded."""
        ours, theirs = multiprocessing.Pipe()
        try:
            with ours:
                with theirs, self._sending:
                    socket.send_fds(self._requests, [b"."], [theirs.fileno()])
                ours.send((script, modules, environment))
                return bool(ours.recv())
        # A job that fails or is killed closes its end without a word.
        except (EOFError, OSError):
            return False

    def close(self) -> None:
        self._requests.close()
        self._process.wait()


def _serve(requests: socket.socket, ahead: deque[str]) -> None:
    while True:
        while ahead and not select.select([requests], [], [], 0)[0]:
            _load(ahead.popleft())
        descriptors = socket.recv_fds(requests, 1, 1)[1]
        if not descriptors:
            return
        with Connection(descriptors[0]) as caller:
            script, modules, environment = caller.recv()
            for module in modules:
                _load(module)
            gc.freeze()
            arguments = (requests, caller, script, environment)
            multiprocessing.get_context("fork").Process(target=_run, args=arguments).start()


def _load(module: str) -> None:
    # The job that needs a broken module reports it.
    with contextlib.suppress(Exception):
        importlib.import_module(module)


def _run(
    requests: socket.socket, caller: Connection, script: str, environment: dict[str, str]
) -> None:
    requests.close()
    os.environ.update(environment)
    runpy.run_path(script, run_name="__main__")
    caller.send(True)


if __name__ == "__main__":
    end_on_interrupt()
    tune_process(1)
    # A run that is killed may leave half a request.
    with contextlib.suppress(EOFError, ConnectionError):
        _serve(socket.socket(fileno=int(sys.argv[1])), deque(sys.argv[2:]))
    # Collects the jobs that have ended. Any other sees its parent go, and stops.
    multiprocessing.active_children()
    os._exit(0)
